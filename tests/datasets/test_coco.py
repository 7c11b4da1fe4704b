import json

import numpy as np
import pytest

import handforest
from handforest import Depth, Frame
from handforest.data.labels import LabelledHand
from handforest.datasets.coco import read_annotations
from handforest.datasets.listing import list_samples
from handforest.datasets.owners import owners_of
from handforest.errors import InputError
from handforest.labelling.store import LabelStore
from media import scene, write_video
from scenes import blob_scene, write_blobs


def test_saved_labels_hold_colour_depth_and_each_hand(tmp_path):
    rgb, labels = blob_scene(0)
    frame, store = (
        Frame(3, 0.1, rgb, Depth(np.full(labels.shape, 700, np.uint16), 0.001, 90, 90)),
        LabelStore(tmp_path, "depth"),
    )
    landmarks = np.vstack([np.full((1, 2), np.nan), np.arange(40).reshape(20, 2)]).astype(np.float32)
    hands = [LabelledHand(labels == 1, "left", landmarks), LabelledHand(labels == 3)]
    store.save(name := store.name_of(frame), frame, labels, hands)
    store.save("other-00000000", frame, labels, hands[1:])
    store.save(name, frame, labels)

    sample = list_samples(tmp_path)[0]
    read, first, second = sample.read()[0], *sample.read_hands(labels)
    assert np.array_equal(read.rgb, rgb) and (read.depth.array == 700).all()
    assert np.array_equal(store.read(name)[0].rgb, rgb)
    assert np.array_equal(first.mask, labels == 1) and np.array_equal(
        first.landmarks, landmarks, equal_nan=True
    )
    assert (first.side, second.side, second.landmarks) == ("left", None, None)
    store.delete(name)
    assert [len(hands) for hands in read_annotations(tmp_path / "coco.json").values()] == [1]
    assert [path.name for path in (tmp_path / "colour").iterdir()] == ["other-00000000.png"]


def with_hand(folder, segmentation, name="Right Hand"):
    stored = {
        "images": [{"id": 7, "file_name": "images\\0.png"}],
        "categories": [{"id": 2, "name": name}],
        "annotations": [{"image_id": 7, "category_id": 2, "segmentation": segmentation}],
    }
    (write_blobs(folder, 2) / "coco.json").write_text(json.dumps(stored), "utf-8-sig")
    return list_samples(folder)


def test_polygons_are_read_and_an_unlisted_frame_has_no_hands_apart(tmp_path):
    listed, unlisted = with_hand(tmp_path, [[10, 10, 30, 10, 30, 20, 10, 20]])
    (hand,) = listed.read_hands(np.zeros((64, 96)))
    assert hand.side == "right" and hand.mask[10:20, 10:30].all() and hand.mask.sum() == 200
    assert unlisted.read_hands(np.zeros((64, 96))) is None


def test_faults_name_the_file(tmp_path):
    with pytest.raises(InputError, match=r"0\.png.*not 96x64"):
        with_hand(tmp_path, {"size": [5, 5], "counts": [25]})[0].read_hands(np.zeros((64, 96)))
    (tmp_path / "coco.json").write_text("[]")
    with pytest.raises(InputError, match=r"coco\.json: not a COCO file"):
        list_samples(tmp_path)


def test_a_forearm_goes_with_the_hand_that_it_leads_to():
    parts = np.array([[3, 4, 4, 4, 4], [0, 0, 0, 0, 0], [0, 0, 0, 0, 3]], np.uint8)
    hands = [LabelledHand((parts == 3) & (np.arange(3) == row)[:, None]) for row in (0, 2)]
    assert owners_of(parts, hands).tolist() == [[1] * 5, [0] * 5, [0, 0, 0, 0, 2]]


def test_boxes_alone_and_other_things_leave_the_hands_unlabelled(tmp_path):
    assert with_hand(tmp_path / "boxes", [])[0].annotations is None
    assert with_hand(tmp_path / "bags", [[1, 1, 9, 1, 9, 9]], "handbag")[0].annotations is None


def test_an_export_is_a_dataset_that_its_model_agrees_with(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", scene(1, (320, 240)))
    [folder] = handforest.export(clip, tmp_path / "out", "images,labels,coco", mirrored=True)
    (scores,) = handforest.evaluate(folder)
    assert (scores.hand_f, scores.side_accuracy, scores.fingertips, scores.hands.true) == (100, 100, 100, 2)
