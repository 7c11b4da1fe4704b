import pytest

from handforest.errors import InputError


def test_held_out_panoramas_are_not_used(bank):
    views = bank.layers[bank.scenery][:6, :3, 32, 32]
    assert {tuple(colour) for colour in views.tolist()} == {(0, 128, 0), (0, 0, 255), (0, 0, 128)}


def test_a_source_shares_its_weight_among_its_frames(bank):
    assert bank.weight.tolist() == pytest.approx([10 / 6] * 6 + [0.1 / 2] * 2 + [1 / 6] * 6 + [0.5 / 6] * 6)


def test_missing_videos_are_named(torch, recipe, data):
    from handforest.methods.hands.training.locator.bank import load_bank

    wrong = recipe.model_copy(update={"videos": recipe.videos.model_copy(update={"patterns": ["*.mov"]})})
    with pytest.raises(InputError, match=r"nothing matches .*\*\.mov"):
        load_bank(wrong, data, 0, torch.device("cpu"), lambda *_: None)
