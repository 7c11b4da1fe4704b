import numpy as np

from handforest.methods.rgbd.scraps import add_scraps


def test_a_fingertip_is_added_but_not_a_held_thing_a_hole_or_what_lies_behind():
    depths, levels = np.full((60, 80), 700, np.int16), np.zeros((60, 80), np.uint8)
    depths[20:40, 20:40], levels[20:40, 20:40] = 500, 255
    depths[14:20, 22:26] = np.arange(524, 500, -4)[:, None]  # a fingertip that bends away
    depths[15:50, 40:70] = 503  # a box
    depths[40:44, 25:30] = 0
    depths[25:28, 17:20] = 530  # a crumb
    expected = levels > 127
    expected[14:20, 22:26] = True
    add_scraps(levels, depths, 100)
    assert np.array_equal(levels > 127, expected)


def test_a_surface_that_leaves_the_box_is_not_taken_for_small():
    depths, levels = np.full((8, 8), 500, np.int16), np.zeros((8, 8), np.uint8)
    levels[2:6, 2:6] = 255
    add_scraps(levels, depths, 100)
    assert np.count_nonzero(levels) == 16
