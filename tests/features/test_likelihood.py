import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.features.likelihood import colour_likelihood, guided_filter

SIZES = st.integers(0, 999), st.integers(1, 21), st.integers(1, 21)


def inputs(seed, height, width):
    rng = np.random.default_rng(seed)
    luv = rng.integers(90, 130, (3, height, width), np.uint8)
    return luv, (4 * (luv[1] - 90) + rng.integers(90, size=(height, width))).astype(np.uint8)


@given(*SIZES)
def test_likelihood_is_the_mean_guess_of_a_colours_bin(seed, height, width):
    luv, guess = inputs(seed, height, width)
    luv, guess = luv.reshape(3, -1), guess.ravel()
    bins = np.unique(luv.T >> (4, 3, 3), axis=0, return_inverse=True)[1].ravel()
    likelihood = np.empty_like(guess)
    colour_likelihood(luv, guess, likelihood)
    assert np.abs(likelihood - ((np.bincount(bins, guess) + 128) / (np.bincount(bins) + 1))[bins]).max() < 1


def plain_guided(luv, guess, radius):
    height, width = guess.shape
    ys, xs = (np.minimum(np.arange(0, -(-side // 4) * 4, 2), side - 1) for side in guess.shape)
    values = np.dstack([*luv, guess])[np.ix_(ys, xs)].astype(float)

    def local_mean(planes):
        blocks = planes.reshape(len(ys) // 2, 2, len(xs) // 2, 2, -1).mean(axis=(1, 3))
        return cv2.blur(blocks, (2 * radius + 1,) * 2)

    means = local_mean(values)
    products = local_mean(values[..., :, None] * values[..., None, :]).reshape(*means.shape, 4)
    covariance = products - means[..., :, None] * means[..., None, :]
    slopes = np.linalg.solve(covariance[..., :3, :3] + np.diag([96, 12, 12]), covariance[..., :3, 3:])[..., 0]
    fits = cv2.blur(
        np.dstack([slopes, means[..., 3] - (slopes * means[..., :3]).sum(axis=2)]), (radius | 1,) * 2
    )
    fits = fits.repeat(4, 0).repeat(4, 1)[:height, :width]
    return ((fits[..., :3] * luv.transpose(1, 2, 0)).sum(axis=2) + fits[..., 3]).clip(0, 255)


@given(*SIZES)
def test_guided_filter_matches_numpy(seed, height, width):
    luv, guess = inputs(seed, height, width)
    guided = np.empty((2, height, width), np.uint8)
    guided_filter(luv, guess, (1, 2), guided)
    assert np.abs(guided - [plain_guided(luv, guess, radius) for radius in (1, 2)]).max() < 1.1
