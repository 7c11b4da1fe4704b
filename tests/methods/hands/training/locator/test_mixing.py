import pytest


@pytest.mark.parametrize("kind", ["Cropper", "TightCropper"])
def test_mixed_labels_stay_shares_of_one_another(torch, recipe, bank, kind):
    from handforest.methods.hands.training.locator import crops
    from handforest.methods.hands.training.locator.bank import HAND, KNOWN, PART
    from handforest.methods.hands.training.locator.mixing import mixed_crops

    torch.manual_seed(0)
    layers = mixed_crops(getattr(crops, kind)(bank, 64, recipe.area), 64, recipe.mixing)
    assert layers.min() > -1e-5 and layers.max() < 1 + 1e-5
    assert (layers[:, HAND] <= layers[:, KNOWN] + 0.02).all()
    assert (layers[:, PART].sum(1, keepdim=True) <= layers[:, HAND] + 0.02).all()
    assert layers[:, HAND].mean() > 0.05


def test_a_sleeve_hides_the_forearm_and_spares_the_hand(torch, recipe, bank):
    from handforest.methods.hands.training.locator.bank import PART
    from handforest.methods.hands.training.locator.mixing import add_sleeves

    torch.manual_seed(0)
    bare = bank.layers[:6] / 255
    before, after = (layers[:, PART].sum((0, 2, 3)) for layers in (bare, add_sleeves(bare.clone())))
    assert after[3] < 0.3 * before[3]
    assert after[:3].sum() > 0.97 * before[:3].sum()
