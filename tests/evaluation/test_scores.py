import numpy as np
import pytest

from handforest.evaluation.scores import boundary_f_score, confusion, f_score, part_accuracy

KNOWN = np.ones((40, 40), bool)


def below(row):
    return KNOWN & (np.arange(40) >= row)[:, None]


def test_f_leaves_out_unknown_pixels():
    assert f_score(below(10), below(30), KNOWN) == 50
    assert f_score(below(10), below(30), below(30) | ~below(10)) == 100


@pytest.mark.parametrize(("shift", "expected"), [(0, 100), (2, 100), (3, 0), (20, 0)])
def test_boundary_f_allows_two_pixels(shift, expected):
    assert boundary_f_score(below(20 + shift), below(20), KNOWN) == expected


def test_part_accuracy_weighs_the_present_parts_alike():
    labels = np.array([1, 2, 2, 2, 2, 5, 255, 0], np.uint8)
    parts = np.array([1, 2, 0, 3, 3, 1, 4, 4], np.uint8)
    assert part_accuracy(confusion(parts, labels)) == 62.5
