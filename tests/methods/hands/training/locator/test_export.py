import numpy as np
import onnxruntime
import pytest


@pytest.mark.parametrize(("height", "width"), [(32, 32), (160, 96)])
def test_onnx_matches_the_network_at_any_size(torch, recipe, height, width):
    from handforest.methods.hands.training.locator.export import to_onnx
    from handforest.methods.hands.training.locator.network import Locator, probabilities

    torch.manual_seed(0)
    locator = Locator(recipe.widths, recipe.n_features)
    with torch.no_grad():
        for _ in range(20):  # gives the normalisations real statistics
            locator(torch.rand(4, 3, 64, 64))
        image = torch.randint(256, (1, height, width, 3), dtype=torch.uint8)
        session = onnxruntime.InferenceSession(to_onnx(locator))
        expected = locator.eval()(image.permute(0, 3, 1, 2) / 255)

    maps, features = session.run(["maps", "features"], {"image": image.numpy()})
    assert maps.shape == (1, 5, height // 8, width // 8)
    np.testing.assert_allclose(maps, probabilities(expected.logits), atol=1e-4)
    np.testing.assert_allclose(features, expected.features, atol=1e-3)
    np.testing.assert_allclose(maps[0, 1:].sum(0), 1, atol=1e-5)
