import numpy as np
import pytest

from handforest.errors import InputError
from handforest.review import edits
from handforest.review.doubts import Timeline
from handforest.review.tracks import ROW, Tracks


def tracks_of(*hands, frames=range(100)):
    """Each hand is its id, side, frames and x."""
    rows = [
        (n, id_, side, False, 0.99, x + n, 50, 30) for id_, side, own, x in hands for n in own if n in frames
    ]
    return Tracks(np.array(sorted(rows), ROW), frames, 30.0)


HANDS = (0, -1, range(40), 0), (1, 1, range(100), 25), (2, 0, range(60, 100), 0)


def summary(tracks, made):
    tracks, kept = edits.edited(tracks, made)
    rows = tracks.rows[kept]
    return {
        (id_, side): int(np.sum((rows["id"] == id_) & (rows["side"] == side)))
        for id_, side in rows[["id", "side"]].tolist()
    }


def test_each_edit_changes_its_own_track_and_not_the_one_beside_it():
    tracks = tracks_of(*HANDS)
    assert summary(tracks, [edits.swap(tracks, 0, 5)]) == {(0, 1): 40, (1, 1): 100, (2, 0): 40}
    assert summary(tracks, [edits.delete(tracks, 0)]) == {(1, 1): 100, (2, 0): 40}
    assert summary(tracks, [edits.join(tracks, 2, 0)]) == {(0, -1): 80, (1, 1): 100}
    assert summary(tracks, [edits.split(tracks, 1, 70)]) == {(0, -1): 40, (1, 1): 70, (3, 1): 30, (2, 0): 40}


def test_an_edit_holds_in_a_run_with_other_ids_and_frames():
    sparse = tracks_of(*HANDS, frames=range(0, 100, 10))
    other = tracks_of((7, -1, range(40), 3), (8, 1, range(100), 25), frames=range(15, 100))
    assert summary(other, [edits.delete(sparse, 0)]) == {(8, 1): 85}


def test_what_cannot_be_is_refused():
    tracks = tracks_of(*HANDS)
    with pytest.raises(InputError, match="both in frame 0"):
        edits.join(tracks, 0, 1)
    with pytest.raises(InputError, match="begins at frame 60"):
        edits.split(tracks, 2, 60)


def test_edits_are_on_the_disk_at_once_and_a_damaged_one_is_named(tmp_path):
    tracks, book = tracks_of(*HANDS), edits.EditBook(tmp_path)
    for edit in (edits.swap(tracks, 0, 5), edits.delete(tracks, 1), edits.delete(tracks, 2)):
        book.add(edit)
    book.remove_last()
    assert summary(tracks, edits.EditBook(tmp_path).edits) == {(0, 1): 40, (2, 0): 40}
    (tmp_path / "edits/000002.json").write_text("{")
    with pytest.raises(InputError, match=r"000002\.json"):
        edits.EditBook(tmp_path)


def test_doubts_come_worst_first_and_a_correction_clears_them():
    tracks = tracks_of(
        (0, -1, range(200), 0), (0, 1, range(200, 900), 0), (1, 1, range(400, 403), 99), frames=range(900)
    )
    tracks.rows["score"][tracks.between(700, 705)] = 0.6
    found = [(each.worst, each.reason) for each in Timeline.of(tracks).stretches]
    assert found == [(200, "a side flips"), (400, "a hand appears"), (700, "a low score")]
    assert [each.worst for each in Timeline.of(tracks, [(390, 410)]).stretches] == [200, 700]


def test_one_frame_in_ten_hours_still_shows():
    timeline = Timeline.of(tracks_of((0, 1, [777_777], 0), frames=range(1_080_000)))
    sides, doubt = timeline.binned(0, 1_080_000, 1000)
    assert np.flatnonzero(sides[2]).tolist() == np.flatnonzero(doubt).tolist() == [720]
    assert np.flatnonzero(timeline.binned(777_770, 777_780, 100)[0][2]).tolist() == list(range(70, 80))
