import os
import subprocess
import sys
from itertools import islice

import cv2
import numpy as np
import pytest

import handforest
from handforest import Segmenter, evaluate
from handforest.data.boxes import Box
from handforest.data.labels import is_hand
from handforest.datasets.listing import list_samples
from handforest.errors import ModelError
from handforest.evaluation.scores import f_score
from handforest.methods.hands.plain import hand_boxes
from handforest.model.archive import read_archive, write_archive
from handforest.model.store import load_model


@pytest.mark.parametrize(
    ("model", "floors"),
    [
        ("paper", {"ego-utg": 88, "ego-yale": 75}),
        ("hands", {"ego-utg": 91, "ego-yale": 88, "ego-egohands": 90, "new-bicycle": 84, "new-cmu": 95}),
        ("hands", {"webcam": 93, "webcam-darker": 94}),
    ],
)
def test_shipped_models_keep_their_accuracy(data, model, floors):
    for scores in evaluate([data / "colour/val" / name for name in floors], model):
        assert scores.f >= floors[scores.dataset.name], scores.dataset.name
        assert scores.dataset.name != "webcam" or scores.part_accuracy >= 79


@pytest.mark.parametrize(
    ("name", "hand_f", "sides"),
    [("ego-egohands", 95, 98), ("piano", 97, 95), ("open-hands", 99, 95), ("gloves", 85, 90)],
)
def test_it_tells_hands_and_their_sides_apart(data, name, hand_f, sides):
    (scores,) = evaluate(data / "colour/val" / name)
    assert scores.hand_f >= hand_f and scores.side_accuracy >= sides and scores.hands.side_error <= 2


def test_faces_are_not_hands_and_animals_seldom(data):
    faces, things = evaluate([data / "colour/val" / name for name in ("faces", "things")])
    assert faces.false_hands == 0 and things.false_hands <= 2


def test_a_rendered_person_has_the_right_sides_and_fingertips_on_the_fingers():
    with handforest.open("demo:colour") as demo:
        rgb = demo.frame_at(5).rgb

    def sides(result):
        return [hand.side for hand in sorted(result.hands, key=lambda hand: hand.centre[0])]

    result = Segmenter()(rgb)
    assert sides(result) == sides(Segmenter()(rgb[:, ::-1])) == ["right", "left"]
    assert sides(Segmenter(mirrored=True)(rgb[:, ::-1])) == ["left", "right"]
    for hand in result.hands:
        named = [result.parts[round(y), round(x)] for x, y in hand.landmarks[[3, 7, 11, 15, 19]].tolist()]
        assert named == [1, 2, 2, 2, 2] and hand.fingertips[2][1] < hand.wrist[1] - 100


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_frame_with_no_hand_gives_an_empty_mask(level):
    result = Segmenter()(np.full((360, 640, 3), level, np.uint8))
    assert not result.mask.any() and result.hands == ()


@pytest.fixture(scope="module")
def close_up(data):
    return list_samples(data / "colour/val/new-cmu")[3].read_colour()


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("height", [240, 2160])
def test_any_rotation_and_resolution(close_up, turns, height):
    factor = height / len(close_up[1])
    rgb, labels = (
        np.rot90(cv2.resize(image, None, fx=factor, fy=factor, interpolation=way), turns)
        for image, way in zip(close_up, (cv2.INTER_AREA, cv2.INTER_NEAREST), strict=True)
    )
    assert f_score(Segmenter()(rgb).mask, is_hand(labels), labels != 255) > 85


def test_any_number_of_hands(close_up):
    rgb, labels = np.tile(close_up[0], (2, 3, 1)), np.tile(close_up[1], (2, 3))
    result = Segmenter()(rgb)
    assert len(result.hands) == 6
    assert f_score(result.mask, is_hand(labels), labels != 255) > 80


def test_most_distant_hands_are_found(data):
    found = []
    for sample in list_samples(data / "colour/val/webcam")[::4]:
        rgb, labels = sample.read_colour()
        hand = np.isin(labels, (1, 2, 3)).astype(np.uint8)
        if cv2.connectedComponents(hand)[0] == 2:
            scale = 720 / 16 / max(cv2.boundingRect(hand)[2:])
            warp = np.array([[scale, 0, 500], [0, scale, 200]])
            mask = Segmenter()(cv2.warpAffine(rgb, warp, (1280, 720), borderMode=cv2.BORDER_REPLICATE)).mask
            found.append(mask[cv2.warpAffine(hand, warp, (1280, 720)) > 0].mean() > 0.5)
    assert len(found) > 10 and np.mean(found) > 0.7


def test_each_setting_has_an_effect(close_up):
    plain = Segmenter()(close_up[0])
    for settings in (
        {"stride": 8},
        {"scales": (0.7, 1, 1.4)},
        {"k": 32},
        {"threshold": 0.8},
        {"forearm": False},
    ):
        assert np.count_nonzero(Segmenter(**settings)(close_up[0]).mask != plain.mask) > 20, settings


def test_boxes_span_faint_cells_around_a_peak_and_merge_where_that_is_cheaper():
    chance = np.zeros((20, 30), np.float32)
    chance[2:6, 2:5] = chance[2:6, 6:8] = chance[15:20, 25:30] = chance[10, 15] = 0.2
    chance[3, 3] = chance[3, 6] = chance[19, 29] = 0.9
    assert hand_boxes(chance, 0.5) == [Box(1, 1, 8, 6), Box(24, 14, 6, 6)]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("locator.onnx", lambda array: array[:1000], "locator does not load"),
        ("reader.onnx", lambda array: array[:1000], "reader does not load"),
        ("memory", lambda array: array[:, 1:], "memory"),
        ("head/hidden", lambda _: np.zeros((3, 3), np.float32), "head is misshapen"),
    ],
)
def test_a_damaged_part_of_the_model_is_refused(tmp_path, name, change, cause):
    description, arrays = read_archive(load_model("hands").path)
    write_archive(tmp_path / "bad", description, arrays | {name: change(arrays.get(name))})
    with pytest.raises(ModelError, match=cause):
        handforest.Segmenter(tmp_path / "bad")


def test_the_locators_runtime_keeps_no_telemetry(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    environment.pop("CI", None)
    script = (
        "import os, handforest; handforest.Segmenter(); assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    subprocess.run([sys.executable, "-c", script], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())


def test_the_plant_in_the_demo_is_no_hand():
    with handforest.open("demo:colour") as demo:
        results = handforest.Segmenter().stream(islice(demo, 100))
        assert {len(result.hands) for result in results} == {2}
