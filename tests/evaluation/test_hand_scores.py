import numpy as np

from handforest.data.labels import LabelledHand
from handforest.evaluation.hand_scores import count_hands, gap_fill


def columns(start, stop):
    return np.broadcast_to((start <= np.arange(100)) & (np.arange(100) < stop), (10, 100)).copy()


def test_hands_are_matched_without_forearms_and_unknown_pixels():
    labels, parts = np.zeros((2, 10, 100), np.uint8)
    labels[:, :10] = labels[:, 40:60] = 3
    labels[:, 80:], parts[:, 10:30] = 255, 4
    truths = [
        LabelledHand(columns(0, 10), "left"),
        LabelledHand(columns(40, 50), "right"),
        LabelledHand(columns(50, 60)),
    ]
    found = [
        LabelledHand(columns(0, 30), "right"),  # with a long forearm, and the wrong side
        LabelledHand(columns(40, 49)),
        LabelledHand(columns(62, 70)),  # false
        LabelledHand(columns(78, 95)),  # not counted
    ]
    counts = count_hands(found, parts, truths, labels)
    assert (round(counts.f, 1), counts.side_accuracy, counts.side_error) == (66.7, 0, 50)


def test_a_fingertip_must_be_within_a_tenth_of_the_hand():
    points = np.linspace((0, 0), (50, 5), 21)
    near = points + np.where(np.arange(21)[:, None] == 8, (6, 0), (4, 0))
    labels = columns(0, 50).astype(np.uint8)
    counts = count_hands(
        [LabelledHand(labels > 0, None, near)], labels, [LabelledHand(labels > 0, None, points)], labels
    )
    assert counts.tip_accuracy == 80


def test_gap_fill_counts_background_between_fingers():
    fingers = columns(0, 10) | columns(22, 30)
    truths, labels = [LabelledHand(fingers)], fingers.astype(np.uint8)
    assert [gap_fill(mask, truths, labels) for mask in (columns(0, 11), columns(0, 16), columns(0, 99))] == [
        0,
        50,
        100,
    ]
