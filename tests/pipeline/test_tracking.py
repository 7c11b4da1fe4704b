from handforest.data.boxes import Box
from handforest.pipeline.tracking import Tracker
from handforest.results.hand import Hand
from scenes import sighting_at


def hand_at(x, y, lean=None):
    return Hand(
        Box(round(x) - 10, round(y) - 10, 20, 20),
        (x, y),
        400,
        sighting=None if lean is None else sighting_at(x, y, 20, lean),
    )


def run(frames, fps=30):
    tracker = Tracker()
    return [
        [(hand.id, hand.side) for hand in tracker.assign(hands, index / fps)]
        for index, hands in enumerate(frames)
    ]


def test_ids_follow_pieces_and_a_far_one_is_new():
    frames = [[(20, 20), (160, 30)], [(155, 20), (25, 35)], [(25, 35)], [(90, 180), (155, 20)]]
    ids = [
        [id_ for id_, _ in hands] for hands in run([[hand_at(*place) for place in frame] for frame in frames])
    ]
    assert ids == [[0, 1], [1, 0], [0], [2, 1]]


def test_an_id_and_its_side_outlast_half_a_second_but_not_two():
    seen = [hand_at(50, 50, 2)]
    for fps in (10, 30, 120):
        assert run([seen, *[[]] * (fps // 2), [hand_at(80, 60, 0)]], fps)[-1] == [(0, "right")]
        assert run([seen, *[[]] * (2 * fps), [hand_at(50, 50, 0)]], fps)[-1] == [(1, None)]


def test_hands_that_cross_keep_their_ids_even_when_one_is_hidden():
    frames = [[hand_at(6 * step, 50, -2), hand_at(120 - 6 * step, 52, 2)] for step in range(21)]
    for step in (9, 10, 11):
        frames[step] = [hand_at(6 * step, 50, 0)]
    assert all(hands == [(0, "left"), (1, "right")][: len(hands)] for hands in run(frames))


def test_a_side_survives_a_few_wrong_frames_but_not_many():
    sides = [
        hands[0][1]
        for hands in run([[hand_at(50, 50, lean)] for lean in [2] * 10 + [-1.2] * 3 + [2] * 5 + [-1.2] * 20])
    ]
    assert set(sides[:18]) == {"right"} and sides[-1] == "left"


def test_faint_evidence_never_adds_up_to_a_side():
    assert run([[hand_at(50, 50, 0.3)]] * 100)[-1] == [(0, None)]
