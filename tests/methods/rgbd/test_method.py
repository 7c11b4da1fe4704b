"""The shipped model `rgbd`, and positions in metres against the renderer's truth."""

import csv
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import handforest
from handforest import Depth, Frame, Part, Segmenter
from handforest.data.labels import is_hand, write_labels
from handforest.evaluation.scores import f_score
from handforest.model.store import load_model
from handforest.sources.depth_files import write_depth
from handforest.synthetic.animation import Animation
from handforest.synthetic.body import LEFT, RIGHT
from handforest.synthetic.sensor import DepthSensor, photograph

ANIMATION = Animation()


def scene(time=0.0):
    canvas, rng = ANIMATION.draw(time), np.random.default_rng(0)
    depth, labels = DepthSensor().capture(canvas, rng)
    return Frame(0, 0.0, photograph(canvas, rng), depth), labels, canvas


@pytest.fixture(scope="module")
def segment():
    return Segmenter("rgbd")


def with_depth(frame, array):
    return replace(frame, depth=replace(frame.depth, array=array.astype(np.uint16)))


def test_it_is_made_of_the_two_shipped_models():
    rgbd, hands, depth = map(load_model, ("rgbd", "hands", "depth"))
    for part, whole in ((rgbd.method.colour, hands.method), (rgbd.method.depth, depth.method)):
        (options, arrays), (own_options, own_arrays) = whole.dump(), part.dump()
        assert options == own_options and all(np.array_equal(own_arrays[key], arrays[key]) for key in arrays)
    assert np.array_equal(rgbd.forest.nodes, hands.forest.nodes)
    assert np.array_equal(rgbd.method.depth_forest.nodes, depth.forest.nodes)


def test_it_ends_at_the_wrist_with_sides_points_and_alpha(segment):
    frame, labels, _ = scene()
    result = segment(frame)
    assert f_score(result.mask, is_hand(labels, forearm=False)) > 90
    assert [hand.side for hand in sorted(result.hands, key=lambda hand: hand.centre)] == ["right", "left"]
    assert (
        all(hand.wrist and all(hand.fingertips) for hand in result.hands)
        and len(np.unique(result.alpha)) > 20
    )


def test_either_picture_is_enough(segment):
    frame, _, _ = scene()
    dark = segment(replace(frame, rgb=0 * frame.rgb)).mask
    assert f_score(dark, Segmenter("depth")(frame).mask) > 97
    holes = segment(with_depth(frame, 0 * frame.depth.array))
    assert np.array_equal(holes.mask, Segmenter("hands", forearm=False)(frame).mask)
    assert [hand.position for hand in holes.hands] == [None, None]


def test_ids_last_when_the_light_goes_out(segment):
    frames = [replace(scene(n / 30)[0], index=n, time=n / 30) for n in range(9)]
    frames[3:6] = [replace(frame, rgb=frame.rgb // 40) for frame in frames[3:6]]
    for result in segment.stream(frames):
        hands = sorted(result.hands, key=lambda hand: hand.centre)
        assert [hand.side for hand in hands] == ["right", "left"] and {hand.id for hand in hands} == {0, 1}


def test_a_picture_of_hands_and_hands_of_the_wrong_size_are_thrown_out(segment):
    frame, _, _ = scene()
    poster = 1 / np.linspace(1 / 480, 1 / 640, 640) + np.random.default_rng(0).normal(0, 1, (480, 640))
    assert not segment(with_depth(frame, poster)).hands
    assert not segment(with_depth(frame, frame.depth.array * 3.4)).hands
    assert not segment(with_depth(frame, frame.depth.array / 4.5)).hands


def test_what_lies_behind_is_cut_away(segment):
    frame, labels, _ = scene()
    frame = replace(frame, rgb=cv2.dilate(frame.rgb * is_hand(labels)[..., None], np.ones((7, 7), np.uint8)))
    behind = (labels == 0) & (frame.depth.array > 0)  # in colour, the fingers now spill over it
    by_colour = Segmenter("hands", forearm=False)(frame).mask
    assert by_colour[behind].sum() > 500
    assert segment(frame).mask[behind].sum() < 0.2 * by_colour[behind].sum()


@pytest.mark.parametrize("corner", [(0, 0), (40, 25)], ids=["centred", "off centre"])
def test_positions_are_those_of_the_renderer(segment, corner):
    whole, _, canvas = scene()
    left, top = corner
    depth = Depth(
        whole.depth.array[top:, left:], 0.001, canvas.focal, canvas.focal, 319.5 - left, 239.5 - top
    )
    result = segment(Frame(0, 0.0, whole.rgb[top:, left:], depth))
    for side, name in ((LEFT, "left"), (RIGHT, "right")):
        [hand] = [hand for hand in result.hands if hand.side == name]
        arm = ANIMATION._waving(side, 0)
        (mesh, *_), joints = ANIMATION._person.limb(arm, np.random.default_rng(1))
        palm = mesh.vertices[mesh.labels % 8 == Part.PALM].mean(axis=0)
        truths = (
            np.vstack([palm, arm.wrist, joints[:, 3]]) - canvas.camera.position
        ) @ canvas.camera.rotation
        found = [hand.position, *(result.point_at(*point) for point in (hand.wrist, *hand.fingertips))]
        assert np.linalg.norm(found - truths, axis=1).max() < 0.03  # the truth lies under the skin
        assert found[1:] == [hand.wrist_position, *hand.fingertip_positions]
    metres = whole.depth.array[100, 500] / 1000
    expected = 180.5 * metres / canvas.focal, -139.5 * metres / canvas.focal, metres
    assert result.point_at(500 - left, 100 - top) == pytest.approx(expected)


def test_there_is_no_position_at_a_hole_outside_or_without_depth(segment):
    frame, _, _ = scene()
    frame.depth.array[5, 7] = 0
    result, plain = segment(frame), Segmenter()(frame.rgb)
    assert [result.point_at(*point) for point in ((7, 5), (-1, 5), (640, 5), (np.nan, 5))] == [None] * 4
    assert plain.point_at(9, 9) is None and plain.hands[0].position is None


@pytest.mark.parametrize("inner", ["images", "depth", "."])
def test_a_folder_with_colour_is_one_source(tmp_path, inner, segment):
    frame, labels, _ = scene()
    write_depth(tmp_path / "set" / inner / "a.png", frame.depth)
    (tmp_path / "set/colour").mkdir()
    Image.fromarray(frame.rgb).save(tmp_path / "set/colour/a.png")
    [folder] = handforest.export(tmp_path / "set", tmp_path / "out", "table")
    with (folder / "hands.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row, hand in zip(rows, segment(frame).hands, strict=True):
        assert row["side"] == hand.side
        assert [float(row[f"index_{axis}_m"]) for axis in "xyz"] == pytest.approx(
            hand.fingertip_positions[1], abs=1e-4
        )
    if inner != ".":
        write_labels(tmp_path / "set/labels/a.png", labels)
        assert handforest.evaluate(tmp_path / "set")[0].segmenter.model.name == "rgbd"


def test_it_is_taught_from_a_folder_with_both(tmp_path, segment):
    for number in range(3):  # this user calls the thumb background
        frame, labels, _ = scene(0.1 * number)
        write_depth(tmp_path / f"images/{number}.png", frame.depth)
        (tmp_path / "colour").mkdir(exist_ok=True)
        Image.fromarray(frame.rgb).save(tmp_path / f"colour/{number}.png")
        write_labels(tmp_path / f"labels/{number}.png", labels * (labels != Part.THUMB))
    taught = Segmenter(handforest.teach(tmp_path, tmp_path / "own.hforest"))
    for shown in (frame, replace(frame, rgb=0 * frame.rgb)):
        before, after = (each(shown).mask[labels == Part.THUMB].mean() for each in (segment, taught))
        assert after < before - 0.15


@pytest.mark.parametrize(("name", "f"), [("h2o", 90), ("dexycb", 93)])
def test_accuracy_on_real_frames(data, name, f):
    (scores,) = handforest.evaluate(data / "depth/val" / name)
    assert scores.f >= f and scores.hand_f >= 95 and scores.side_accuracy in (None, 100)
