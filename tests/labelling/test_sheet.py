import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handforest.data.labels import Part
from handforest.errors import InputError
from handforest.labelling.sheet import Sheet


def half_hand():
    prediction = np.zeros((20, 40), np.uint8)
    prediction[:, :20] = Part.PALM
    return Sheet(prediction)


def test_parts_are_clipped_to_the_corrected_hand():
    sheet = half_hand()
    sheet.stroke((5, 0), (5, 19), 1, Part.BACKGROUND, clip=True)
    sheet.stroke((30, 0), (30, 19), 1, Part.HAND, clip=True)
    sheet.stroke((0, 10), (39, 10), 1, Part.THUMB, clip=True)
    assert np.flatnonzero(sheet.labels[10] == Part.THUMB).tolist() == [*range(5), *range(6, 20), 30]
    assert sheet.labels[3, 10] == Part.UNKNOWN


def test_accepting_keeps_what_was_painted():
    sheet = half_hand()
    sheet.polygon([(0, 0), (9, 0), (9, 9), (0, 9)], Part.BACKGROUND)
    sheet.accept(sheet.prediction)
    assert sheet.known.all() and (sheet.labels == Part.PALM).sum() == 300


points = st.tuples(st.floats(-100, 100), st.floats(-100, 100))
strokes = st.tuples(points, points, st.integers(1, 50), st.sampled_from(Part))


@given(st.lists(st.lists(strokes, max_size=3), max_size=5))
def test_each_drag_is_one_undo_even_outside_the_frame(drags):
    sheet = half_hand()
    history = [sheet.labels.copy()]
    for drag in drags:
        for stroke in drag:
            sheet.stroke(*stroke)
        if sheet.commit():
            history.append(sheet.labels.copy())
    for expected in history[-2::-1]:
        sheet.undo()
        assert np.array_equal(sheet.labels, expected)
    sheet.undo()
    assert np.array_equal(sheet.labels, history[0])
    for expected in history[1:]:
        sheet.redo()
        assert np.array_equal(sheet.labels, expected)
    sheet.redo()
    assert np.array_equal(sheet.labels, history[-1])


def test_labels_of_another_size_are_refused():
    with pytest.raises(InputError, match="do not fit"):
        Sheet(np.zeros((2, 2), np.uint8), np.zeros((3, 2), np.uint8))
