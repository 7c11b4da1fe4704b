"""Finding a source's tracks in the background: from its export, from last time, or frame by frame."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from handforest import sources
from handforest.data.boxes import Box
from handforest.errors import InputError, SourceError
from handforest.exporting.reopening import last_export, origin_of, tracks_of
from handforest.labelling.folders import Labelled
from handforest.pipeline.segmenter import Segmenter
from handforest.pipeline.tracking import Tracker
from handforest.results.hand import Hand
from handforest.review.tracks import ROW, SIDES, Tracks, rows_of
from handforest.support.fingerprints import digest_of, fingerprint
from handforest.support.progress import Progress
from handforest.threads import work_alone

_SHOW_SECONDS, _SAVE_SECONDS = 0.5, 30.0
_REST = 3.0  # times as long as a frame took, while the source plays: the picture comes first


def exported_tracks(labelled: Labelled, opened: Path | None) -> tuple[Path, Tracks] | None:
    """Those of the export that was `opened`, or else of this source's last, if that is of every frame."""
    source, last = labelled.source, last_export(labelled.home)
    with suppress(OSError):
        if not (
            (folder := opened or last) and (origin := origin_of(folder)) and (tracks := tracks_of(folder))
        ):
            return None
        # The source may have been replaced since, and the folder may now hold another's results.
        was = Path(origin.source)
        is_last = folder.absolute() == last and (
            was.name == Path(str(labelled.spec)).name or not was.exists()
        )
        is_its = is_last or origin.fingerprint == fingerprint(source.files)
        every = range(source.length or 0)
        fits = tracks.frames[-1] in every if opened else tracks.frames == every
        return (folder, tracks) if is_its and fits and tracks.sequence == source.sequence else None
    return None


def fill(
    labelled: Labelled,
    segmenter: Segmenter,
    show: Callable[[Tracks], object],
    is_playing: Callable[[], bool],
    progress: Progress,
) -> Tracks:
    """`show` is given them as they grow. A run that was stopped goes on where it was."""
    work_alone()
    key = digest_of(
        [segmenter.model.digest, segmenter.settings.model_dump(), sorted(labelled.options.items())]
    )
    path = labelled.home / f"tracks-{key[:16]}.npz"
    with sources.open(labelled.spec, threads=1, **labelled.options) as source:
        tracks = Tracks(np.zeros(0, ROW), range(0), source.fps, source.sequence)
        with suppress(InputError):
            tracks = Tracks.read(path)
        replay, tracker, rows = segmenter.replay(source), Tracker(), list[tuple]()
        fresh, start = count(int(tracks.rows["id"].max(initial=0)) + 1), tracks.frames.stop
        if start and source.sequence:
            tracker.resume(
                tracks.rows["id"].max(initial=-1) + 1, _last_hands(tracks), source.time_of(start - 1)
            )
        shown = saved = -np.inf if start else time.monotonic()
        try:
            for index in range(start, source.length or 0):
                progress("", index, source.length or 0)
                while is_playing() and not source.files:  # drawing the demo leaves no time to spare
                    time.sleep(0.1)
                    progress("", index, source.length or 0)
                began = time.monotonic()
                with suppress(SourceError):
                    frame, result = replay.label(index)
                    hands = (
                        tracker.assign(result.hands, frame.time)
                        if source.sequence
                        else [replace(hand, id=next(fresh)) for hand in result.hands]
                    )
                    rows += rows_of(index, hands, result.shape)
                tracks = replace(tracks, frames=range(index + 1))
                if began - shown > _SHOW_SECONDS * (1 + len(tracks.rows) / 20_000):
                    show(tracks := _joined(tracks, rows))
                    shown = began
                    if began - saved > _SAVE_SECONDS:
                        saved = _save(tracks, path)
                time.sleep(min(_REST * (time.monotonic() - began), 0.2) * is_playing())
        finally:
            if (tracks := _joined(tracks, rows)).frames.stop > start:
                _save(tracks, path)
    return tracks


def _last_hands(tracks: Tracks) -> list[Hand]:
    hands = []
    for _, id_, side, _, score, x, y, size in tracks.at(tracks.frames[-1]).tolist():
        hands.append(Hand(Box(0, 0, 0, 0), (x, y), round(size**2), id_, SIDES[side], score))
    return hands


def _joined(tracks: Tracks, rows: list[tuple]) -> Tracks:
    """This empties `rows`."""
    joined = np.concatenate([tracks.rows, np.array(rows, ROW)])
    rows.clear()
    return replace(tracks, rows=joined)


def _save(tracks: Tracks, path: Path) -> float:
    """Only the newest is kept, since each change of a slider would leave one."""
    with suppress(OSError):
        tracks.write(path)
        for old in set(path.parent.glob("tracks-*.npz")) - {path}:
            old.unlink()
    return time.monotonic()
