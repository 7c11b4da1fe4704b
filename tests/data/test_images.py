import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

import handforest
from handforest.data.images import list_images, read_image
from handforest.errors import SourceError
from media import difference, scene


@pytest.mark.parametrize(
    ("name", "mode", "tolerance"),
    [
        ("a.png", "RGB", 0), ("a.png", "RGBA", 0), ("a.bmp", "RGB", 0), ("a.tif", "CMYK", 0),
        ("a.jpg", "CMYK", 3), ("a.JPG", "RGB", 3), ("a.webp", "RGB", 3), ("a.heic", "RGB", 3),
        ("a.avif", "RGB", 3),
    ],
)  # fmt: skip
def test_colour_images_read_as_rgb(tmp_path, name, mode, tolerance):
    Image.fromarray(scene()[0]).convert(mode).save(tmp_path / name, **({"quality": 98} if tolerance else {}))
    assert difference(read_image(tmp_path / name), scene()[0]) <= tolerance


def test_a_palette_is_looked_up(tmp_path):
    image = Image.fromarray(scene()[0]).quantize()
    image.save(tmp_path / "a.png", transparency=bytes(range(256)))
    assert np.array_equal(read_image(tmp_path / "a.png"), image.convert("RGB"))


@pytest.mark.parametrize(
    ("name", "store"),
    [
        ("a.png", lambda grey: grey),
        ("a.png", lambda grey: np.dstack([grey, grey])),
        ("a.png", lambda grey: grey.astype(np.uint16) * 257),
        ("a.tif", lambda grey: grey.astype(np.uint16) * 257),
        ("a.tif", lambda grey: grey / np.float32(255)),
    ],
)
def test_grey_of_any_depth_reads_as_rgb(tmp_path, name, store):
    grey = scene()[0][..., 1]
    Image.fromarray(store(grey)).save(tmp_path / name)
    with handforest.open(tmp_path / name, kind="colour") as source:
        assert np.array_equal(source.read().rgb, np.dstack([grey] * 3))


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.heic", "a.tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation_is_applied_once(tmp_path, name, orientation, turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(np.rot90(scene()[0], turns)).save(tmp_path / name, exif=exif.tobytes())
    assert difference(read_image(tmp_path / name), scene()[0]) < 8


def test_a_colour_profile_is_applied_and_a_broken_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    Image.fromarray(scene()[0][..., ::-1]).save(tmp_path / "swapped.png", icc_profile=swapped)
    Image.fromarray(scene()[0]).save(tmp_path / "broken.png", icc_profile=b"nonsense")
    assert difference(read_image(tmp_path / "swapped.png"), scene()[0]) < 1
    assert difference(read_image(tmp_path / "broken.png"), scene()[0]) == 0


def test_images_are_listed_in_natural_order_without_junk(tmp_path):
    names = ["frame1.png", "Frame2.JPG", "frame10.png", "é 1.png", "手.png"]
    for name in [*names, ".DS_Store", "._frame1.png", "Thumbs.db", "notes.txt"]:
        (tmp_path / name).touch()
    (tmp_path / "folder.png").mkdir()
    listed = [path.name for path in list_images(tmp_path)]
    assert sorted(listed) == sorted(names)
    assert [name for name in listed if "rame" in name] == names[:3]


def test_bad_images_are_named(tmp_path):
    Image.fromarray(scene()[0]).save(tmp_path / "cut.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "cut.jpg").read_bytes()[:1500])
    (tmp_path / "empty.png").touch()
    (tmp_path / "text.png").write_text("words")
    Image.new("1", (10_000, 10_000)).save(tmp_path / "large.png")
    (tmp_path / "vast.pgm").write_bytes(b"P5 90000 90000 255 ")
    causes = {
        "cut.jpg": "damaged", "empty.png": "empty", "text.png": "not an image", "large.png": "limits",
        "vast.pgm": "limits", "missing.png": "No such file",
    }  # fmt: skip
    for name, cause in causes.items():
        with pytest.raises(SourceError, match=f"{name}: .*{cause}"):
            read_image(tmp_path / name)


def test_floating_point_depth_is_not_read_as_a_white_picture(tmp_path):
    Image.fromarray(np.full((4, 4), 1.5, np.float32)).save(tmp_path / "metres.tif")
    with pytest.raises(SourceError, match="floating-point values pass 1"):
        read_image(tmp_path / "metres.tif")
