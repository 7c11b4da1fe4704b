def test_the_cut_network_computes_what_the_faded_one_does(torch, recipe):
    from handforest.methods.hands.training.locator.network import Locator
    from handforest.methods.hands.training.locator.recipe import Widths
    from handforest.methods.hands.training.locator.thinning import (
        choose_channels,
        cut_channels,
        fade_channels,
    )

    torch.manual_seed(0)
    wide, narrow, rgb = Locator(Widths(), 16), Locator(recipe.widths, 16), torch.rand(4, 3, 96, 96)
    with torch.no_grad():
        wide.to8[1].conv.weight[:, 20] *= 100
        kept, done = choose_channels(wide, narrow, rgb), torch.zeros(())
        assert 20 in kept["2"]

        whole = wide.train()(rgb).logits
        fade_channels(wide, kept, done)
        torch.testing.assert_close(wide(rgb).logits, whole)

        done.fill_(1)
        cut_channels(wide, narrow, kept)
        torch.testing.assert_close(narrow(rgb).logits, wide(rgb).logits, atol=1e-3, rtol=0)
