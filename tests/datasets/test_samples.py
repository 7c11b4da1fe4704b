import numpy as np
import pytest
from PIL import Image

from handforest import HandforestError
from handforest.data.labels import write_labels
from handforest.datasets.listing import list_samples
from handforest.datasets.samples import check_samples
from scenes import blob_scene, write_blobs

RGB, LABELS = blob_scene(0)
MASK = LABELS > 0


def plain_set(folder, mask, mask_name="a.png", photo=None, **saving):
    for name in ("img", "mask"):
        (folder / name).mkdir()
    (photo or Image.fromarray(RGB)).save(folder / "img" / "a.JPG", **saving)
    Image.fromarray(RGB).save(folder / "img" / "no mask.jpg")
    (folder / "mask" / "._a.png").write_bytes(b"junk")
    Image.fromarray(mask).save(folder / "mask" / mask_name)
    (sample,) = list_samples(folder)
    return sample


@pytest.mark.parametrize(
    ("mask", "name"),
    [
        (MASK, "a.png"),
        (MASK.astype(np.uint8), "a.png"),
        (LABELS, "a.png"),
        (MASK * np.uint8(255), "a.png"),
        (MASK * np.uint8(255), "a.jpg"),
        (MASK * np.uint16(65535), "a.png"),
        (MASK[..., None] * np.array([128, 0, 0], np.uint8), "a.bmp"),
        (np.dstack([np.full_like(RGB, 255), MASK * np.uint8(255)]), "a.png"),
    ],
)
def test_masks_as_people_save_them(tmp_path, mask, name):
    assert np.array_equal(plain_set(tmp_path, mask, name).read()[1], MASK * 5)


def orientation(value):
    exif = Image.Exif()
    exif[0x0112] = value
    return exif


@pytest.mark.parametrize("mask", [MASK, np.rot90(MASK)], ids=["upright", "as stored"])
def test_a_mask_lines_up_with_a_turned_photo(tmp_path, mask):
    rgb, labels = plain_set(
        tmp_path, mask, photo=Image.fromarray(np.rot90(RGB)), exif=orientation(6)
    ).read_colour()
    assert rgb.shape == RGB.shape
    assert np.array_equal(labels > 0, MASK)


def test_a_turn_that_sizes_cannot_settle_is_refused(tmp_path):
    with pytest.raises(HandforestError, match=r"a\.png.*EXIF"):
        plain_set(tmp_path, MASK, exif=orientation(3)).read()


@pytest.mark.parametrize(
    ("name", "labels", "cause"),
    [("2.png", LABELS[1:], "is 96x63"), ("2.png", LABELS + 7, "0 to 5"), ("x.png", LABELS, "no image")],
)
def test_faulty_labels_are_named(tmp_path, name, labels, cause):
    write_labels(write_blobs(tmp_path) / "labels" / name, labels)
    with pytest.raises(HandforestError, match=f"{name}.*{cause}"):
        check_samples(list_samples(tmp_path))


def test_a_black_and_white_mask_is_not_taken_for_labels(tmp_path):
    Image.fromarray(MASK * np.uint8(255)).save(write_blobs(tmp_path) / "labels/0.png")
    with pytest.raises(HandforestError, match="folder named mask"):
        check_samples(list_samples(tmp_path))


def test_a_folder_that_is_no_dataset_is_told_the_layout(tmp_path):
    with pytest.raises(HandforestError, match="images and labels"):
        list_samples(tmp_path)


def coloured(behind, first, second):
    mask = np.where(MASK[..., None], first, behind).astype(np.uint8)
    mask[:8, :8] = second
    return mask


def test_a_coloured_background_is_background(tmp_path):
    mask = coloured((0, 215, 255), (255, 0, 204), (0, 215, 255))
    assert np.array_equal(plain_set(tmp_path, mask).read()[1], MASK * 5)


@pytest.mark.parametrize(
    ("mask", "hand"),
    [
        (coloured((0, 0, 0), (48, 112, 32), (250, 50, 83)), "#307020"),
        (coloured((0, 0, 0), (127, 127, 127), (255, 255, 255))[..., 0], "#7f7f7f"),
        (~MASK * np.uint8(255), "#000000"),
    ],
)
def test_colours_that_could_be_anything_are_listed_until_they_are_named(tmp_path, mask, hand):
    with pytest.raises(HandforestError, match=rf"a\.png.*{hand}.*--hand-classes"):
        plain_set(tmp_path, mask).read()
    assert np.array_equal(list_samples(tmp_path, None, hand)[0].read()[1], MASK * 5)


def test_class_one_is_a_hand_unless_it_is_our_thumb(tmp_path):
    path = write_blobs(tmp_path, 1) / "labels/0.png"
    write_labels(path, MASK.astype(np.uint8))
    assert np.array_equal(list_samples(tmp_path)[0].read()[1], MASK)
    Image.fromarray(MASK.astype(np.uint8)).save(path)
    assert np.array_equal(list_samples(tmp_path)[0].read()[1], MASK * 5)
