"""The shipped model `depth`, from end to end."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

import handforest
from handforest import Depth, Part, Segmenter
from handforest.data.labels import is_hand
from handforest.errors import ModelError
from handforest.evaluation.scores import confusion, f_score, part_accuracy
from handforest.methods.depth.method import DepthMethod
from handforest.model.store import load_model
from handforest.synthetic.animation import Animation
from handforest.synthetic.body import LEFT, RIGHT, Arm, Person, palm_facing
from handforest.synthetic.canvas import Camera, Canvas
from handforest.synthetic.geometry import Y
from handforest.synthetic.poses import gesture
from handforest.synthetic.scenes import depth_example
from handforest.synthetic.sensor import DepthSensor


@pytest.fixture(scope="module")
def segment():
    return Segmenter("depth")


@pytest.fixture(scope="module")
def scene():
    """Two open hands at about 0.55 m, which no recipe draws."""
    return DepthSensor().capture(Animation().draw(0), np.random.default_rng(0))


def test_both_hands_are_found_and_cut_at_the_wrist(segment, scene):
    depth, labels = scene
    result = segment(depth)
    assert f_score(result.mask, is_hand(labels, forearm=False)) > 92
    assert sum(hand.area > 1000 for hand in result.hands) == 2
    assert result.mask[labels == Part.FOREARM].mean() < 0.15
    assert Segmenter("depth", forearm=True)(depth).mask[labels == Part.FOREARM].mean() > 0.3
    assert part_accuracy(confusion(result.parts, labels * is_hand(labels, forearm=False))) > 80


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_the_camera_may_be_any_way_up(segment, scene, turns):
    depth, labels = scene
    mask = segment(replace(depth, array=np.rot90(depth.array, turns))).mask
    assert f_score(mask, np.rot90(is_hand(labels, forearm=False), turns)) > 92


@pytest.mark.parametrize(
    ("dtype", "per_millimetre"), [("u2", 4), ("u2", 10), (">u2", 1), ("i4", 8), ("f8", 0.001)]
)
def test_the_unit_changes_nothing(segment, scene, dtype, per_millimetre):
    depth = scene[0]
    other = Depth(
        (depth.array * float(per_millimetre)).astype(dtype), 0.001 / per_millimetre, depth.fx, depth.fy
    )
    assert np.array_equal(segment(other).parts, segment(depth).parts)


def test_half_the_resolution_gives_nearly_the_same_mask(segment, scene):
    depth = scene[0]
    half = segment(Depth(depth.array[::2, ::2], 0.001, depth.fx / 2, depth.fy / 2)).mask
    assert f_score(half, segment(depth).mask[::2, ::2]) > 93


def test_holes_are_never_hand(scene):
    depth = scene[0]
    holes = cv2.dilate((np.random.default_rng(0).random(depth.array.shape) < 0.003).view(np.uint8), None) > 0
    result = Segmenter("depth", threshold=0)(replace(depth, array=depth.array * ~holes))
    assert result.mask.any() and not result.parts[holes].any() and not result.probability[holes].any()


def test_nothing_counts_outside_the_working_range(scene):
    depth = scene[0]
    assert not Segmenter("depth", far=0.4)(handforest.Frame(0, 0, depth=depth)).mask.any()
    assert not Segmenter("depth", near=0.7)(depth).mask[depth.array < 700].any()


@pytest.mark.parametrize("settings", [{"stride": 1}, {"stride": 8}, {"scales": (0.8, 1, 1.25)}, {"k": 8}])
def test_each_setting_changes_the_result_and_keeps_the_hands(segment, scene, settings):
    depth, labels = scene
    result = Segmenter("depth", **settings)(depth)
    assert not np.array_equal(result.probability, segment(depth).probability)
    assert f_score(result.mask, is_hand(labels, forearm=False)) > 88


@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (700, 2), (120, 160)])
@pytest.mark.parametrize("focal", [0.01, 100, 1e7])
def test_odd_frames_and_cameras_give_an_empty_mask(segment, shape, focal):
    for value in (0, 600):
        result = segment(Depth(np.full(shape, value, np.uint16), 0.001, focal, focal))
        assert result.mask.shape == shape and not result.mask.any()


def test_few_new_synthetic_hands_are_missed(segment):
    scenes = [(depth, is_hand(labels, forearm=False)) for depth, labels in map(depth_example, range(120))]
    scores = [
        f_score(segment(handforest.Frame(0, 0, depth=depth)).mask, truth)
        for depth, truth in scenes
        if truth.any()
    ]
    assert np.mean(np.less(scores, 10)) < 0.15


def test_hands_that_touch_stay_two(segment):
    person, rng = Person(), np.random.default_rng(0)
    canvas = Canvas.blank(Camera.looking((0, 0.25, 0.1), (0, -0.15, 0.45), 0.74), (320, 240))
    for side in (LEFT, RIGHT):
        elbow, wrist = person.reach(side, np.array([side * 0.075, -0.15, 0.38]))
        canvas.draw(
            person.limb(Arm(side, elbow, wrist, palm_facing(wrist - elbow, Y), gesture("11111", 1)), rng)[0]
        )
    depth, marks = DepthSensor().capture_marks(canvas, rng)
    assert cv2.connectedComponents(is_hand(marks % 8, forearm=False).view(np.uint8))[0] == 2
    hands = sorted(segment(depth).hands, key=lambda hand: hand.centre)
    for hand, own in zip(hands, (marks >= 8, marks < 8), strict=True):
        assert f_score(hand.mask, is_hand(marks % 8, forearm=False) & own) > 80


def test_a_stream_steadies_a_still_hand_and_keeps_up_with_a_moving_one(segment):
    animation, sensor = Animation((320, 240)), DepthSensor(grain=0.003, waves=0.004)
    still = [sensor.capture(animation.draw(7), np.random.default_rng(n))[0] for n in range(12)]
    steady, single = (
        sum(np.count_nonzero(a.parts != b.parts) for a, b in pairwise(list(run)[2:]))
        for run in (segment.stream(still), map(segment, still))
    )
    assert steady < 0.7 * single
    moving = [sensor.capture(animation.draw(n / 15), np.random.default_rng(n)) for n in range(12)]
    for result, (_, labels) in zip(segment.stream([depth for depth, _ in moving]), moving, strict=True):
        assert f_score(result.mask, is_hand(labels, forearm=False)) > 88
        assert sorted(hand.id for hand in result.hands) == [0, 1]


def test_a_finder_that_would_read_outside_its_channels_is_refused():
    options, arrays = load_model("depth").method.dump()
    with pytest.raises(ModelError, match="does not fit"):
        DepthMethod.load(options, arrays | {"finder/shrink": np.array([1], np.int32)})


@pytest.mark.parametrize(
    ("name", "f", "parts"), [("h2o", 86, 65), ("dexycb", 84, 80), ("graz", 91, 82), ("sr305", 97, 94)]
)
def test_accuracy_on_real_frames(data, name, f, parts):
    (scores,) = handforest.evaluate(data / "depth" / "val" / name, "depth")
    assert scores.f >= f and scores.part_accuracy >= parts


def test_real_rooms_without_hands_stay_empty(data, segment):
    for name, first in (("backgrounds", 0), ("sequence", 30)):
        with handforest.open(data / "depth" / name) as source:
            source.seek(first)
            assert np.mean([segment(frame).mask.mean() for frame in source]) < 0.001
    with handforest.open(data / "depth/workshop") as source:
        assert sum(bool(segment(frame).hands) for frame in source) <= 1
