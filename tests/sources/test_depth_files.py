import av
import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.data.frames import Depth
from handforest.datasets.listing import list_samples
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
    [
        ("[1, 2]", "keys and values"),
        ("{fx: 1, metres_per_unit: 0}", "metres_per_unit"),
        ("a: [", "YAML"),
        ("fx: 1\nmetres_per_unit: 1\nfx: 2", "line 3: .*duplicate key .fx"),
        ("{fx: 1, metres_per_unit: yes}", "metres_per_unit: .*number"),
        ("{fx: 1, metres_per_unit: true}", "metres_per_unit: .*number"),
    ],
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


def test_a_leading_zero_is_not_octal(tmp_path):
    Image.fromarray(UNITS).save(tmp_path / "a.png")
    (tmp_path / "camera.yaml").write_text("fx: 0100\nmetres_per_unit: 0.001")
    assert read_depth(tmp_path / "a.png").fx == 100


def write_grey_video(path, units, layout):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", 30, width=32, height=16, pix_fmt=layout)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(units, layout)) + stream.encode(None))


NEAR = UNITS // 16
WRITERS = {
    "a.png": Image.fromarray(NEAR).save,
    "a.tiff": Image.fromarray(NEAR).save,
    "big-endian.tif": Image.frombytes("I;16B", (32, 16), NEAR.astype(">u2").tobytes()).save,
    "float.tif": Image.fromarray(NEAR.astype(np.float32)).save,
    "a.pgm": lambda path: path.write_bytes(b"P5 32 16 65535\n" + NEAR.astype(">u2").tobytes()),
    "12-bit.pgm": lambda path: path.write_bytes(b"P5 32 16 4095\n" + NEAR.astype(">u2").tobytes()),
    "a.mkv": lambda path: write_grey_video(path, NEAR, "gray16le"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_depth_in_any_format_is_depth_and_needs_its_unit(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    with pytest.raises(SourceError, match=f"{name}: the depth's unit is unknown"):
        handforest.open(path)
    [frame] = handforest.open(path, unit=0.001, focal=615)
    assert np.array_equal(frame.depth.array, NEAR) and frame.depth.array.dtype.isnative
    with pytest.raises(SourceError, match="so the unit is wrong"):
        handforest.open(path, unit=1000, focal=615).read()
    assert handforest.open(path, kind="colour").kind == "colour"


def test_depth_that_cannot_be_read_is_refused_by_name(tmp_path):
    write_grey_video(tmp_path / "a.mkv", (UNITS >> 8).astype(np.uint8), "gray")
    Image.new("L", (8, 8)).save(tmp_path / "a.pgm")
    (tmp_path / "a.exr").write_bytes(b"v/1\x01")
    for name, cause in {"a.mkv": "16-bit grey", "a.pgm": "16-bit grey", "a.exr": "EXR is not read"}.items():
        with pytest.raises(SourceError, match=f"{name}: .*{cause}"):
            handforest.open(tmp_path / name, unit=0.001, focal=615).read()


def test_a_depth_set_without_its_camera_is_not_colour(tmp_path):
    for folder, pixels in {"images": UNITS, "labels": np.zeros_like(UNITS, np.uint8)}.items():
        (tmp_path / folder).mkdir()
        Image.fromarray(pixels).save(tmp_path / folder / "a.png")
    with pytest.raises(SourceError, match="unit is unknown"):
        handforest.open(tmp_path)
    with pytest.raises(InputError, match=r"no camera\.yaml"):
        list_samples(tmp_path)
