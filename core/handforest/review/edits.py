"""The user's changes to tracks.

Ids differ with the model and the range, so an edit holds where its hand was in each frame. It then applies to
any run, and to each frame alone.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from handforest.data.labels import Side
from handforest.errors import InputError
from handforest.labelling.folders import Labelled
from handforest.review.tracks import SIDE_CODES, SIDES, Tracks
from handforest.support.files import atomic
from handforest.support.fingerprints import contents

Kind = Literal["side", "delete", "split", "join"]
VERSION = 1
_NEAR = 0.6  # sizes from the path within which a hand is the one that was meant
_DRIFT, _FARTHEST = 0.15, 1.6  # more for each frame from one that was looked at, and the most


@dataclass(frozen=True, eq=False)
class Edit:
    kind: Kind
    path: np.ndarray  # (n, 4) int64: frame, x, y and size, by frame
    step: int = 1  # between the frames that were looked at
    side: Side | None = None  # that the hand now has

    @property
    def span(self) -> tuple[int, int]:
        """Its first and last frame."""
        return max(int(self.path[0, 0]) - self.step + 1, 0), int(self.path[-1, 0]) + self.step - 1

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(
            f"{self.kind} {self.step} {self.side}".encode() + self.path.tobytes()
        ).hexdigest()

    def find(self, rows: np.ndarray) -> np.ndarray:
        """The indices of those `ROW`s that are of its hand: at most one in each frame."""
        frames, known = rows["frame"], self.path[:, 0]
        if not len(rows):
            return np.zeros(0, np.intp)
        start, stop = known.searchsorted([frames[0] - self.step, frames[-1] + self.step + 1])
        known, *columns = self.path[start:stop].T
        if not len(known):
            return np.zeros(0, np.intp)
        after = known.searchsorted(frames)
        gaps = np.abs(known[np.clip([after - 1, after], 0, len(known) - 1)] - frames).min(axis=0)
        x, y, size = (np.interp(frames, known, column) for column in columns)
        distances = np.hypot(rows["x"] - x, rows["y"] - y) / np.maximum(size, 2)
        near = np.flatnonzero((gaps < self.step) & (distances < np.minimum(_NEAR + _DRIFT * gaps, _FARTHEST)))
        near = near[np.lexsort((distances[near], frames[near]))]
        return near[np.diff(frames[near], prepend=-1) != 0]


def edited(tracks: Tracks, edits: Sequence[Edit]) -> tuple[Tracks, np.ndarray]:
    """With the edits' ids and sides; and whether each row is kept. A side or a join is taken as checked."""
    rows, kept = tracks.rows.copy() if edits else tracks.rows, np.ones(len(tracks.rows), bool)
    next_id = int(rows["id"].max(initial=-1)) + 1
    for edit in edits:
        span = tracks.between(*edit.span)
        found = edit.find(rows[span]) + span.start
        if edit.kind == "delete":
            kept[found] = False
        elif edit.kind == "split" and tracks.sequence:
            rows["id"][found], next_id = next_id, next_id + 1
        elif edit.kind == "join" and tracks.sequence:
            rows["id"][found] = rows["id"][found[:1]]
        if edit.side:
            rows["side"][found] = SIDE_CODES[edit.side]
    return replace(tracks, rows=rows), kept


def swap(tracks: Tracks, id_: int, index: int) -> Edit:
    """Give a whole track the other side than it has in frame `index`. One with none becomes left."""
    rows = _track(tracks, id_)
    side = rows["side"][min(int(rows["frame"].searchsorted(index)), len(rows) - 1)]
    return _edit("side", tracks, rows, SIDES[-side] or "left")


def delete(tracks: Tracks, id_: int) -> Edit:
    return _edit("delete", tracks, _track(tracks, id_))


def split(tracks: Tracks, id_: int, index: int) -> Edit:
    """From frame `index` on, the track is another hand."""
    rows = _track(tracks, id_)
    if not rows["frame"][0] < index <= rows["frame"][-1]:
        raise InputError(f"hand {id_} begins at frame {rows['frame'][0]}: split it at a later frame")
    return _edit("split", tracks, rows[rows["frame"] >= index])


def join(tracks: Tracks, one: int, other: int) -> Edit:
    """Two tracks become one hand, with the earlier id and the side that most of their frames have."""
    rows = _track(tracks, one, other)
    if one == other or (twice := np.flatnonzero(np.diff(rows["frame"]) == 0)).size:
        where = "is one track already" if one == other else f"and hand {other} are both in frame"
        frame = "" if one == other else f" {rows['frame'][twice[0]]}, so they are two hands"
        raise InputError(f"hand {one} {where}{frame}")
    return _edit("join", tracks, rows, SIDES[int(np.sign(rows["side"].sum()))])


def _track(tracks: Tracks, *ids: int) -> np.ndarray:
    rows = tracks.rows[np.isin(tracks.rows["id"], ids)]
    if not len(rows):
        raise InputError(f"there is no hand {ids[0]}")
    return rows


def _edit(kind: Kind, tracks: Tracks, rows: np.ndarray, side: Side | None = None) -> Edit:
    path = np.column_stack([np.rint(rows[name]) for name in ("frame", "x", "y", "size")]).astype(np.int64)
    return Edit(kind, path, tracks.frames.step if tracks.sequence else 1, side)


class EditBook:
    """One source's edits, as a file for each. Adding or removing one is a single step on the disk."""

    def __init__(self, home: Path, images: Sequence[Path] = ()) -> None:
        """With `images`, an edit belongs to the one where it begins, wherever that now comes among them."""
        self._folder, self._images = home / "edits", images
        places = {image.name: index for index, image in enumerate(images)}
        self._files, self.edits = list[Path](), tuple[Edit, ...]()
        for file in sorted(self._folder.glob("[0-9]*.json")):
            edit, image = _read(file)
            if images:
                if (index := places.get(image[0])) is None or self._image(index) != image:
                    continue
                edit = replace(edit, path=edit.path + np.array([index - edit.path[0, 0], 0, 0, 0]))
            self._files, self.edits = [*self._files, file], (*self.edits, edit)

    @classmethod
    def of(cls, labelled: Labelled) -> "EditBook":
        """Folders of images share one book, since a folder that gains an image is known by another name."""
        source, home = labelled.source, labelled.home
        return cls(home.with_name("images"), source.own_files) if source.names else cls(home)

    def _image(self, index: int) -> tuple[str, str]:
        return self._images[index].name, contents(self._images[index])

    def add(self, edit: Edit) -> None:
        stored = {"version": VERSION, "kind": edit.kind, "side": edit.side, "step": edit.step}
        image = {"image": self._image(edit.path[0, 0])} if self._images else {}
        number = max((int(path.stem) for path in self._folder.glob("[0-9]*.json")), default=0) + 1
        with atomic(path := self._folder / f"{number:06}.json") as partial:
            partial.write_text(json.dumps(stored | image | {"path": edit.path.tolist()}), "ascii")
        self._files, self.edits = [*self._files, path], (*self.edits, edit)

    def remove_last(self) -> None:
        self._files[-1].unlink(missing_ok=True)
        self._files, self.edits = self._files[:-1], self.edits[:-1]


def _read(path: Path) -> tuple[Edit, tuple[str, str]]:
    try:
        stored = json.loads(path.read_bytes())
        edit = Edit(stored["kind"], np.array(stored["path"], np.int64), int(stored["step"]), stored["side"])
        is_known = stored["version"] == VERSION and edit.kind in get_args(Kind) and edit.side in SIDE_CODES
        if is_known and edit.path.shape[1:] == (4,) and path.stem.isdecimal():
            name, digest = stored.get("image", ("", ""))
            return edit, (name, digest)
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{path}: not an edit of a track that this release reads; move it away to go on")
