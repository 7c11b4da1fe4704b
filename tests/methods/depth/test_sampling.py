import numpy as np
import pytest

from handforest.data.frames import Depth
from handforest.methods.depth.sampling import HOLE, OUTSIDE, Grid, Readings, cover, spread
from handforest.methods.depth.seeds import Seed
from handforest.methods.depth.square import RegionOptions, square

HALVING = np.array([[2, 0, 0.5], [0, 2, 0.5]])


def test_what_is_no_reading_or_out_of_range_is_a_hole():
    metres = np.array([[0, np.nan, np.inf, -1, 0.05, 0.1, 0.5004, 2, 2.01]])
    assert Readings.of(Depth(metres, 1, 1, 1), 0.1, 2).millimetres.tolist() == [
        [0, 0, 0, 0, 0, 100, 500, 2000, 0]
    ]


def test_a_cell_takes_its_nearest_surface_and_that_surfaces_label():
    frame = np.array([[500, 510, 0, 0, 0, 0], [900, 0, 0, 0, 0, 700]], np.int16)
    grid = Grid.over(Readings(frame, 1, 1), HALVING, (4, 1))
    assert grid.millimetres.tolist() == [[505, HOLE, 700, OUTSIDE]]
    assert grid.labels(np.array([[3, 3, 1, 1, 1, 1], [0, 0, 1, 1, 1, 2]], np.uint8)).tolist() == [
        [3, 255, 2, 255]
    ]


def test_spreading_keeps_the_frames_own_outline():
    frame = np.full((20, 20), 900, np.int16)
    frame[5:14, 5:12], frame[8, 8] = 500, HOLE
    grid = Grid.over(Readings(frame, 1, 1), HALVING, (10, 10))
    near = (grid.millimetres == 500).astype(np.uint8)
    probability, parts = np.zeros((2, 20, 20), np.uint8)
    inverse = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25]])
    spread(frame, (0, 0, 20, 20), (0, 0), inverse, grid.millimetres, 200 * near, 2 * near, probability, parts)
    assert np.array_equal(probability, 200 * (frame == 500))
    assert (parts[frame == 500] == 2).all()


@pytest.mark.parametrize(("stride", "size"), [(1, 1), (1, 8), (4, 8), (5, 8), (8, 8), (3, 5)])
def test_patches_sit_on_the_mask_and_cover_it(stride, size):
    mask = np.random.default_rng(stride).random((30, 41)) < 0.1
    covered = np.zeros((30 + size, 41 + size), bool)
    for y, x in cover(mask, stride, size):
        assert mask[y, x]
        covered[y : y + size, x : x + size] = True
    assert covered[size // 2 :, size // 2 :][:30, :41][mask].all()


@pytest.mark.parametrize(("millimetres", "focal"), [(1500, 588), (400, 240)])
def test_the_square_has_one_size_in_the_world_and_turns_with_the_hand(millimetres, focal):
    readings = Readings.of(Depth(np.ones((4, 4), np.uint16), 0.001, focal, focal), 0, 1)
    matrix = square(
        readings, Seed(100, 50, millimetres, np.pi / 2, 0), RegionOptions(side=0.3, size=64)
    ).matrix
    assert matrix @ (31.5, 31.5, 1) == pytest.approx((100, 50))
    assert matrix @ (31.5, -0.5, 1) == pytest.approx((100 + 150 * focal / millimetres, 50))
