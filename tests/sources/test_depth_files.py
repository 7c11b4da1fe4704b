import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.data.frames import Depth
from handforest.errors import InputError, SourceError
from handforest.sources.depth_files import read_depth, write_depth

UNITS = np.arange(0, 65536, 128, dtype=np.uint16).reshape(16, 32)


def test_a_dataset_keeps_its_depth_and_camera_exactly(tmp_path):
    for name in ("f10", "f2"):
        write_depth(tmp_path / "images" / f"{name}.png", Depth(UNITS, 0.000125, 476.5, 470.0))
    assert (tmp_path / "camera.yaml").is_file()
    for path in (tmp_path, tmp_path / "images"):
        with handforest.open(path) as source:
            frames = list(source)
            source.seek(1)
            assert source.read().name == "f10"
        assert [frame.name for frame in frames] == ["f2", "f10"] and source.kind == "depth"
        depth = frames[0].depth
        assert np.array_equal(depth.array, UNITS)
        assert (depth.metres_per_unit, depth.fx, depth.fy) == (0.000125, 476.5, 470.0)


def test_float_metres_are_kept_to_the_millimetre(tmp_path):
    write_depth(tmp_path / "a.png", Depth(np.array([[0.5004, np.nan]]), 1.0, 400, 400))
    depth = read_depth(tmp_path / "a.png")
    assert depth.array.tolist() == [[500, 0]] and depth.metres_per_unit == 0.001


def test_a_folder_refuses_a_second_camera(tmp_path):
    write_depth(tmp_path / "a.png", Depth(UNITS, 0.001, 400, 400))
    with pytest.raises(InputError, match="another camera"):
        write_depth(tmp_path / "b.png", Depth(UNITS, 0.0001, 400, 400))
    assert not (tmp_path / "b.png").exists()


def test_the_unit_and_focal_length_are_never_guessed(tmp_path):
    Image.fromarray(UNITS).save(tmp_path / "a.png")
    with pytest.raises(SourceError, match="unit is unknown"):
        handforest.open(tmp_path, focal=400)
    with pytest.raises(SourceError, match="focal length is unknown"):
        handforest.open(tmp_path, unit=0.001)


def test_options_override_the_file(tmp_path):
    write_depth(tmp_path / "a.png", Depth(UNITS, 0.001, 400, 410))
    depth = handforest.open(tmp_path, unit=0.0001, focal=200).read().depth
    assert (depth.metres_per_unit, depth.fx, depth.fy) == (0.0001, 200, 200)


def test_a_camera_file_as_people_write_it(tmp_path):
    Image.fromarray(UNITS).save(tmp_path / "a.png")
    (tmp_path / "camera.yaml").write_text("fx: 400\r\nmetres_per_unit: 1e-3\r\n", encoding="utf-8-sig")
    depth = read_depth(tmp_path / "a.png")
    assert (depth.metres_per_unit, depth.fy) == (0.001, 400)


@pytest.mark.parametrize(
    ("text", "fault"),
    [("[1, 2]", "keys and values"), ("{fx: 1, metres_per_unit: 0}", "metres_per_unit"), ("a: [", "YAML")],
)
def test_a_wrong_camera_file_is_named(tmp_path, text, fault):
    Image.fromarray(UNITS).save(tmp_path / "a.png")
    (tmp_path / "camera.yaml").write_text(text)
    with pytest.raises(InputError, match=f"camera.yaml.*{fault}"):
        handforest.open(tmp_path)


def test_nyu_packing_is_read_only_when_asked_for(tmp_path):
    packed = np.dstack([np.full_like(UNITS, 7), UNITS >> 8, UNITS & 255]).astype(np.uint8)
    Image.fromarray(packed).save(tmp_path / "a.png")
    assert np.array_equal(
        handforest.open(tmp_path, unit=0.001, focal=588, nyu=True).read().depth.array, UNITS
    )
    with pytest.raises(SourceError, match="not a 16-bit grey PNG"):
        handforest.open(tmp_path, unit=0.001, focal=588).read()


def test_reading_goes_on_past_a_damaged_frame(tmp_path):
    write_depth(tmp_path / "b.png", Depth(UNITS, 0.001, 400, 400))
    (tmp_path / "a.png").write_bytes((tmp_path / "b.png").read_bytes()[:60])
    source = handforest.open(tmp_path)
    with pytest.raises(SourceError, match=r"a\.png"):
        source.read()
    assert source.read().name == "b"
