import numpy as np
import pytest

import handforest
from handforest.data.labels import Part, is_hand
from handforest.datasets.demo import write_dataset
from handforest.datasets.listing import list_samples
from handforest.errors import InputError
from handforest.support.schema import read_yaml
from handforest.synthetic.body import LEFT, RIGHT, Arm, Person
from handforest.synthetic.hand import build_hand
from handforest.synthetic.poses import gesture
from handforest.synthetic.scenes import colour_example, depth_example
from handforest.training.train import parse_recipe


def test_the_average_hand_has_a_human_size_and_closes_into_a_fist():
    hand = build_hand(0)
    flat, _ = hand.posed(gesture("00000", close=1), np.eye(3))
    fist, joints = hand.posed(gesture("99999"), np.eye(3))
    assert 0.17 < flat.vertices[:, 1].max() < 0.2
    assert 0.075 < np.ptp(flat.vertices[np.abs(flat.vertices[:, 1] - 0.12) < 0.005, 0]) < 0.11
    assert fist.vertices[:, 1].max() < 0.115 and (joints[:, 3, 2] < -0.01).all()
    assert (flat.labels[flat.vertices[:, 1] < -0.03] == Part.FOREARM).all()


@pytest.mark.parametrize("side", [RIGHT, LEFT])
def test_with_palms_down_the_thumbs_point_inwards(side):
    palm_down = np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]], float)
    arm = Arm(side, np.array([0, 0, -0.25]), np.zeros(3), palm_down, gesture("00000"))
    (hand, *_), _ = Person().limb(arm, np.random.default_rng(0))
    assert hand.vertices[hand.labels % 8 == Part.THUMB, 0].mean() * side < -0.03


def test_scenes_follow_their_seed_and_cover_the_working_range():
    scenes = [depth_example(seed) for seed in range(40)]
    assert np.array_equal(scenes[3][0].array, depth_example(3)[0].array)
    assert not any(labels[depth.array == 0].any() for depth, labels in scenes)
    distances = [np.median(depth.array[is_hand(labels)]) for depth, labels in scenes if labels.any()]
    assert 25 <= len(distances) < 40 and min(distances) < 350 and max(distances) > 900


def test_colour_labels_lie_on_skin():
    rgb, labels = next(scene for scene in map(colour_example, range(9)) if is_hand(scene[1]).sum() > 5000)
    red, _, blue = rgb[is_hand(labels)].astype(int).T
    assert (red > blue).mean() > 0.95


def test_a_written_dataset_opens_as_one_and_is_never_overwritten(tmp_path):
    write_dataset(tmp_path, n_frames=5)
    for kind in ("colour", "depth"):
        train, val = (list_samples(tmp_path / kind / split) for split in ("train", "val"))
        assert (len(train), len(val), train[0].kind) == (4, 1, kind)
        assert any(is_hand(sample.read()[1]).any() for sample in train)
        recipe = parse_recipe(read_yaml(tmp_path / f"my-{kind}.yaml"), kind)
        assert recipe.sets == (f"{kind}/train",)
    with pytest.raises(InputError, match="already exists"):
        write_dataset(tmp_path)


def test_the_demo_is_marked_as_synthetic_and_seeks_exactly():
    with handforest.open("demo") as source:
        first, second = source.read(), source.read()
        source.seek(1)
        again = source.read()
    assert "synthetic" in source.name and source.kind == "depth"
    assert np.array_equal(again.rgb, second.rgb) and np.array_equal(again.depth.array, second.depth.array)
    assert not np.array_equal(first.rgb, second.rgb)
    with handforest.open("demo:colour") as source:
        assert source.kind == "colour" and source.read().depth is None
