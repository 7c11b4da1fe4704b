import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from handforest import Segmenter
from handforest.errors import ModelError
from handforest.model.archive import read_archive, write_archive
from handforest.model.file import read_model, write_model
from scenes import blob_scene

RGB = blob_scene(99)[0]


def test_a_model_is_saved_whole(blob_model, tmp_path):
    write_model(tmp_path / "copy", blob_model)
    assert read_model(tmp_path / "copy").digest == blob_model.digest


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("formats/*.hforest")), ids=lambda path: path.stem
)
def test_a_file_of_each_released_version_still_labels_as_it_did(path):
    expected = np.array(Image.open(path.with_suffix(".png")))
    assert expected.any() and (Segmenter(path)(RGB).parts == expected).mean() > 0.995


def with_header(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        header = json.loads(old.read("model.json"))
        change(header)
        for name in old.namelist():
            new.writestr(name, json.dumps(header) if name == "model.json" else old.read(name))
    return target


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda h: h.update(version=3), "upgrade handforest"),
        (lambda h: h.update(format="other"), "not a handforest model"),
        (lambda h: h["model"].update(method="new"), "upgrade handforest"),
        (lambda h: h["arrays"]["forest/marginals"].update(shape=[10**6] * 3), "past the limit"),
        (lambda h: h["arrays"]["forest/roots"].update(dtype="|O"), "dtype"),
        (lambda h: h["arrays"].pop("forest/nodes"), "missing"),
        (lambda h: h["model"]["options"].update(long_side=10**6), "long_side"),
    ],
)
def test_a_wrong_header_is_refused(blob_model, tmp_path, change, cause):
    with pytest.raises(ModelError, match=f"bad.*{cause}"):
        read_model(with_header(blob_model.path, tmp_path / "bad", change))


def test_a_tree_that_loops_is_refused(blob_model, tmp_path):
    description, arrays = read_archive(blob_model.path)
    arrays["forest/nodes"][1] = 0
    write_archive(tmp_path / "bad", description, arrays)
    with pytest.raises(ModelError, match="does not end"):
        read_model(tmp_path / "bad")


def refused(path):
    """A model that loads must also run."""
    try:
        model = read_model(path)
    except ModelError as error:
        assert "\n" not in str(error)
        return True
    assert Segmenter(model)(RGB).mask.shape == RGB.shape[:2]
    return False


def test_fuzzed_bytes(blob_model, tmp_path):
    rng, clean, path = np.random.default_rng(0), blob_model.path.read_bytes(), tmp_path / "fuzzed"
    outcomes = []
    for _ in range(400):
        data = bytearray(clean)
        for _ in range(rng.integers(1, 4)):  # mostly in the ZIP's headers, which no CRC covers
            data[rng.choice([rng.integers(-500, 60), rng.integers(len(data))], p=[0.8, 0.2])] = rng.integers(
                256
            )
        path.write_bytes(data[: rng.integers(len(data))] if rng.random() < 0.1 else data)
        outcomes.append(refused(path))
    assert sum(outcomes) > 200


def test_fuzzed_arrays(blob_model, tmp_path):
    rng, (description, clean), path = (
        np.random.default_rng(0),
        read_archive(blob_model.path),
        tmp_path / "fuzzed",
    )
    outcomes = []
    for _ in range(300):
        name = rng.choice(list(clean))
        array = clean[name].copy()
        limits = np.iinfo(array.dtype)
        if rng.random() < 0.2:
            array = np.delete(array, -1, rng.integers(array.ndim))
        else:
            array.flat[rng.integers(array.size)] = rng.choice([limits.min, limits.max, 0, 27, 129])
        write_archive(path, description, clean | {name: array})
        outcomes.append(refused(path))
    assert 100 < sum(outcomes) < 300
