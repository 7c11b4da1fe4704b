from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from handforest.data.frames import Depth, Frame
from handforest.datasets.listing import list_samples
from handforest.errors import InputError
from handforest.labelling.store import LabelStore

RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
FRAME = Frame(7, 0.0, RGB, Depth(np.arange(48, dtype=np.uint16).reshape(6, 8), 0.00025, 400, 401))
LABELS = np.resize(np.array([0, 1, 5, 255], np.uint8), (6, 8))


@pytest.mark.parametrize("kind", ["colour", "depth"])
def test_what_is_saved_is_a_dataset_and_reopens_under_the_same_checksum(tmp_path, kind):
    store = LabelStore(tmp_path, kind)
    store.save(name := store.name_of(FRAME), FRAME, LABELS)
    [sample] = list_samples(tmp_path)
    frame, labels = LabelStore(tmp_path, kind).read(name)
    assert sample.kind == kind and np.array_equal(labels, LABELS)
    assert name.startswith("000007-") and store.name_of(frame)[-8:] == name[-8:]
    with pytest.raises(InputError, match=f"holds {kind} frames"):
        LabelStore(tmp_path, "depth" if kind == "colour" else "colour")


def test_another_picture_at_the_same_position_gets_another_name(tmp_path):
    store = LabelStore(tmp_path, "colour")
    assert store.name_of(FRAME) != store.name_of(Frame(7, 0.0, RGB[::-1]))


def test_a_save_that_fails_halfway_leaves_the_last_one(tmp_path, monkeypatch):
    def fail(path, content):
        with path.open("wb") as file:
            file.write(content[:9])
        raise OSError("No space left on device")

    store = LabelStore(tmp_path, "colour")
    store.save("old", FRAME, LABELS)
    monkeypatch.setattr(Path, "write_bytes", fail)
    for name in ("old", "new"):
        with pytest.raises(OSError, match="No space"):
            store.save(name, FRAME, LABELS * 0)
    assert store.names() == ["old"] and np.array_equal(store.read("old")[1], LABELS)


def test_deleting_keeps_an_image_that_was_there_before(tmp_path):
    (tmp_path / "images").mkdir()
    Image.fromarray(RGB).save(tmp_path / "images" / "mine.jpg")
    store = LabelStore(tmp_path, "colour")
    for name in ("mine", store.name_of(FRAME)):
        store.save(name, FRAME, LABELS)
        store.delete(name)
    assert [path.name for path in tmp_path.glob("*/*")] == ["mine.jpg"]


def test_reading_every_frame_lists_the_folders_once(tmp_path, monkeypatch):
    for name in "abcde":
        LabelStore(tmp_path, "colour").save(name, FRAME, LABELS)
    store, listed, iterdir = LabelStore(tmp_path, "colour"), [], Path.iterdir
    names = store.names()
    monkeypatch.setattr(Path, "iterdir", lambda folder: listed.append(folder) or iterdir(folder))
    assert all(np.array_equal(store.read(name)[1], LABELS) for name in names)
    assert len(names) == 5 and len(listed) <= 1
