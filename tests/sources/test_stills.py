import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.errors import SourceError
from media import number_of, numbered


def test_a_folder_is_read_in_order_and_past_a_bad_image(tmp_path):
    for name, rgb in zip(["a.bmp", "a.png", "b2.png", "b10.png"], numbered(4), strict=True):
        Image.fromarray(rgb).save(tmp_path / name)
    (tmp_path / "b2.png").write_text("words")
    with handforest.open(tmp_path) as source:
        assert (source.length, source.sequence, source.live) == (4, False, False)
        assert [source.read().name, source.read().name] == ["a.bmp", "a.png"]
        with pytest.raises(SourceError, match=r"b2\.png"):
            source.read()
        assert [(frame.index, frame.name) for frame in source] == [(3, "b10")]
        source.seek(1)
        assert number_of(source.read().rgb) == 1
    assert source.read() is None


def test_a_folder_without_images_is_refused(tmp_path):
    with pytest.raises(SourceError, match="no images"):
        handforest.open(tmp_path)


def test_a_folder_of_deep_grey_is_depth_unless_told_otherwise(tmp_path):
    Image.fromarray(np.full((8, 8), 500, np.uint16)).save(tmp_path / "a.png")
    with pytest.raises(SourceError, match="unit is unknown"):
        handforest.open(tmp_path)
    assert handforest.open(tmp_path, unit=0.001, focal=400).kind == "depth"
    assert handforest.open(tmp_path, kind="colour").read().rgb.shape == (8, 8, 3)


def test_a_camera_file_as_editors_save_it(tmp_path):
    Image.fromarray(np.full((8, 8), 500, np.uint16)).save(tmp_path / "a.png")
    (tmp_path / "camera.yaml").write_bytes(b"\xef\xbb\xbfmetres_per_unit: 1e-3\r\nfx: 475\r\nfy: 4.75e2\r\n")
    depth = handforest.open(tmp_path).read().depth
    assert (depth.metres_per_unit, depth.fx, depth.fy) == (0.001, 475, 475)


def test_every_image_gets_a_name_of_its_own(tmp_path):
    for name in ("a.jpg", "a.png", "a.jpg.png", "a.jpg.png.bmp", "b.png"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    names = sorted(frame.name for frame in handforest.open(tmp_path))
    assert names == ["a.jpg", "a.jpg.png", "a.jpg.png.bmp", "a.png", "b"]


def test_depth_among_colour_images_is_named(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "0.colour.png")
    Image.fromarray(np.full((8, 8), 500, np.uint16)).save(tmp_path / "0.depth.png")
    with pytest.raises(SourceError, match=r"0\.depth\.png: it looks like depth"):
        list(handforest.open(tmp_path))
