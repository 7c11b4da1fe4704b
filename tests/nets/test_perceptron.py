import numpy as np

from handforest.nets.perceptron import Fitting, fit_perceptron


def test_it_learns_what_no_line_can_from_inputs_of_any_scale():
    rng = np.random.default_rng(0)
    inputs = rng.normal((100, -5), (30, 0.5), (2000, 2)).astype(np.float32)
    signs = inputs > (100, -5)
    targets = np.column_stack([signs[:, 0] ^ signs[:, 1], signs[:, 0]])
    network = fit_perceptron(
        inputs, targets, rng.integers(2000, size=(600, 128)), Fitting(16, 0.02, 0.05, 0.1), rng
    )
    assert ((network.checked(2, 2, "it")(inputs) > 0) == targets).mean(axis=0).min() > 0.95
