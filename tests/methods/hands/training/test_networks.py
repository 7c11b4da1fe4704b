import numpy as np
import pytest
import yaml

import handforest
from handforest.data.labels import is_hand
from handforest.datasets.demo import write_dataset
from handforest.errors import Cancelled
from handforest.methods.hands.centres import Centres, find_centres
from handforest.methods.hands.maps import CENTRE, HAND, N_MAPS, OFFSET, UP
from handforest.methods.hands.training.networks.recipe import Mixing, NetworksRecipe
from handforest.methods.hands.training.pictures.bank import load_bank
from handforest.methods.hands.training.pictures.crops import CLOSE, Cropper
from handforest.methods.hands.training.pictures.picture import NO_LANDMARKS, Mark, Picture, measure
from handforest.methods.hands.training.pictures.targets import targets_of
from handforest.model.store import load_model
from handforest.support.progress import silent

NETWORKS = {
    "sets": {"colour/train": 1},
    "textures": {"count": 4, "weight": 0.2},
    "rendered": {"count": 4, "weight": 1},
    "locator": {"steps": 4, "batch": 3},
    "reader": {"steps": 3, "batch": 3},
    "checkpoint_every": 2,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    write_dataset(folder, 6)
    return folder


def test_the_targets_of_two_touching_hands_decode_to_those_hands():
    crop = Picture.empty(np.zeros((128, 128, 3), np.uint8))
    for number, (left, side) in enumerate([(16, -1), (56, 1)], 1):
        crop.parts[16:56, left : left + 40], crop.parts[56:, left + 8 : left + 32] = 3, 4
        crop.owners[:, left : left + 40] = number
        crop.hands.append(Mark(*measure((crop.owners == number) & (crop.parts == 3)), side, NO_LANDMARKS))
    targets, maps = targets_of(crop), np.zeros((N_MAPS, 16, 16), np.float32)
    maps[HAND], maps[CENTRE], maps[OFFSET.start : UP.stop] = (
        targets.parts.sum(axis=0),
        targets.centre[0],
        targets.values[:6],
    )
    rows, owners = Centres.of(maps, find_centres(maps, 0.2))
    assert np.allclose(rows[:, :5], [(36, 36, 40, 1, 0), (76, 36, 40, 1, 1)], atol=0.1)
    assert np.array_equal(owners, (crop.owners * is_hand(crop.parts))[4::8, 4::8])


def test_mirroring_swaps_the_side_and_landmarks_stay_on_the_hand(folder):
    bank = load_bank(NetworksRecipe.check(NETWORKS), folder, handforest.Segmenter(), 0, silent)
    source = next(picture for picture in bank.pictures if picture.is_cutout)
    cropper, rng = Cropper(bank, CLOSE, Mixing(paste=0, clutter=0, gloves=1)), np.random.default_rng(0)
    for matrix, side in (([[0.5, 0, 0], [0, 0.5, 0]], 1), ([[0, 0.5, 0], [0.5, 0, 0]], -1)):
        crop = cropper.compose(source, np.array(matrix), 0, rng)
        (hand,), (x, y) = crop.hands, crop.hands[0].landmarks.round().astype(int).clip(0, 127).T
        assert hand.side == side * source.hands[0].side != 0 and (crop.owners[y, x] == 1).mean() > 0.9


def train(folder, out, progress=silent, **changes):
    forest = {"trees": 1, "patch_size": 8, "shrink": 1, "patches": 5000}
    recipe = {"method": "hands", "sets": ["colour/train"], "frames": 6, "memory": 100, "forest": forest}
    (folder / "own.yaml").write_text(yaml.safe_dump(recipe | {"networks": NETWORKS | changes}))
    return handforest.train(folder / "own.yaml", out=out, progress=progress)


def test_a_stopped_run_resumes_to_the_same_networks(torch, folder, tmp_path):
    steps = []

    def stop(task, done, total):
        if task == "Training the locator" and done == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        train(folder, tmp_path / "a.hforest", stop)
    resumed = train(folder, tmp_path / "a.hforest", lambda task, done, _: steps.append((task, done))).method
    straight, shipped = train(folder, tmp_path / "b.hforest").method, load_model("hands").method
    assert [done for task, done in steps if task == "Training the locator"] == [3, 4]
    for part in ("locator", "reader"):
        resumed_file, straight_file, shipped_file = (
            getattr(each, part).network.onnx for each in (resumed, straight, shipped)
        )
        assert resumed_file == straight_file != shipped_file


def test_training_starts_from_the_shipped_networks(torch, folder, tmp_path):
    own = train(folder, tmp_path / "own.hforest", locator={"steps": 0}, reader={"steps": 0}).method
    rgb = np.random.default_rng(0).integers(256, size=(64, 96, 3), dtype=np.uint8)
    ours, shipped = (each.locator.look(rgb, (96, 64)) for each in (own, load_model("hands").method))
    assert np.allclose(ours.maps, shipped.maps, atol=1e-4) and np.allclose(
        ours.outline, shipped.outline, atol=1e-4
    )
