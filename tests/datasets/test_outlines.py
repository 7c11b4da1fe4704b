"""Labels from other tools, each laid out as its tool does it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.datasets.classes import meanings_of
from handforest.datasets.listing import list_samples
from handforest.errors import InputError
from media import scene, write_video

SQUARES = [[10, 10, 30, 10, 30, 20, 10, 20], [50, 30, 70, 30, 70, 60, 50, 60], [0, 50, 9, 50, 9, 60, 0, 60]]
MASKS = np.zeros((3, 64, 96), bool)
MASKS[0, 10:20, 10:30] = MASKS[1, 30:60, 50:70] = MASKS[2, 50:60, :9] = True


def put(path, text=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (96, 64)).save(path) if text is None else path.write_text(text, "utf-8-sig")


def coco(names, outlines, file):
    return json.dumps({
        "images": [{"id": 0, "file_name": file, "width": 96, "height": 64}],
        "categories": [{"id": n, "name": name} for n, name in enumerate(["hands", *names])],
        "annotations": [
            {"image_id": 0, "category_id": n, "segmentation": each} for n, each in enumerate(outlines, 1)
        ],
    })  # fmt: skip


def roboflow(folder, names):
    put(folder / "train/a_jpg.rf.1.jpg")
    put(folder / "train/_annotations.coco.json", coco(names, [[each] for each in SQUARES], "a_jpg.rf.1.jpg"))


def cvat(folder, names):
    runs = [
        np.diff(np.flatnonzero(np.diff(mask.T.ravel(), prepend=True, append=True))).tolist() for mask in MASKS
    ]
    put(folder / "images/default/day 1/a.PNG")
    outlines = [{"size": [64, 96], "counts": counts} for counts in runs]
    put(folder / "annotations/instances_default.json", coco(names, outlines, "day 1/a.PNG"))


def yolo(folder, names, images="valid/images", labels="valid/labels"):
    shares = (np.reshape(SQUARES, (3, 4, 2)) / (96, 64)).reshape(3, -1)
    put(folder / images / "a.jpg")
    put(
        folder / labels / "a.txt",
        "".join(f"{n} {' '.join(map(str, row))}\r\n" for n, row in enumerate(shares)),
    )
    put(folder / "data.yaml", f"names: {json.dumps(names)}")


def ultralytics(folder, names):
    yolo(folder, names, "images/train", "labels/train")


def labelme(folder, names):
    shapes = [
        {"label": name, "points": np.reshape(each, (4, 2)).tolist()}
        for name, each in zip(names, SQUARES, strict=True)
    ]
    put(folder / "a.jpg")
    put(
        folder / "a.json",
        json.dumps({"shapes": shapes, "imagePath": "..\\old\\a.jpg", "imageWidth": 96, "imageHeight": 64}),
    )


LAYOUTS = pytest.mark.parametrize("layout", [roboflow, cvat, yolo, ultralytics, labelme])


def check(folder, hand_classes=None):
    [sample] = list_samples(folder, None, hand_classes)
    labels = sample.read()[1]
    assert np.array_equal(labels, 5 * (MASKS[0] | MASKS[1]))
    left, right = sample.read_hands(labels)
    assert (left.side, right.side) == ("left", "right") and np.array_equal(left.mask, MASKS[0])


@LAYOUTS
def test_class_names_say_what_is_a_hand_and_which(tmp_path, layout):
    layout(tmp_path, ["Left_Hand", "yourright", "door handle"])
    check(tmp_path)


@LAYOUTS
def test_names_that_do_not_are_listed_with_the_option(tmp_path, layout):
    layout(tmp_path, ["links", "rechts", "Tasse"])
    with pytest.raises(InputError, match=r"'Tasse', 'links', 'rechts'.*--hand-classes"):
        list_samples(tmp_path)
    check(tmp_path, "Links=left, rechts=right")


def test_words():
    hands = {
        "hand": None,
        "leftHand": "left",
        "hand_R": "right",
        "bright gloves": None,
        "myleft": "left",
        "no_glove_hand": None,
    }
    others = ["handbag", "no hand", "baseball glove", "hand towel", "left foot", "0"]
    assert {name: each.side for name, each in meanings_of([*hands, *others], None).items()} == hands


def test_boxes_are_refused(tmp_path):
    yolo(tmp_path / "a", ["hand"])
    put(tmp_path / "a/valid/labels/a.txt", "0 0.5 0.5 0.2 0.2")
    put(tmp_path / "b/_annotations.coco.json", coco(["hand"], [[]], "a.jpg"))
    for name in "ab":
        with pytest.raises(InputError, match="boxes, but no outlines"):
            list_samples(tmp_path / name)


@pytest.mark.parametrize("formats", ["labels", "label-video,coco", "masks", "coco", "yolo"])
def test_an_export_is_a_dataset_without_its_images(tmp_path, formats):
    clip = write_video(tmp_path / "clip.mp4", scene(4, (320, 240)))
    [folder] = handforest.export(clip, tmp_path / "out", formats, every=3)
    (scores,) = handforest.evaluate(folder)
    assert len(scores.frames) == 2 and scores.f > 90


@pytest.mark.parametrize(
    ("names", "given", "cause"),
    [
        (["hand", "hand drill", "cup"], None, "'hand drill' may or may not"),
        (["hand", "object in hand", "cup"], None, "'object in hand' may or may not"),
        (["main_g", "main_d", "cup"], "main_g=left,main_x=right", "no class 'main_x'"),
    ],
)
def test_an_unclear_or_mistyped_class_is_refused(tmp_path, names, given, cause):
    roboflow(tmp_path, names)
    with pytest.raises(InputError, match=cause):
        list_samples(tmp_path, None, given)


def test_outlines_that_stop_at_the_wrist_leave_a_models_forearm_unknown(tmp_path):
    roboflow(tmp_path, ["hand", "cup", "cup"])
    [sample] = list_samples(tmp_path)
    assert (replace(sample, forearms=lambda: MASKS[1]).read()[1] == 5 * MASKS[0] + 255 * MASKS[1]).all()
