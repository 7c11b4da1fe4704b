"""An export as a dataset. Its frames are read from its source, so it needs no `images`."""

import json
import threading
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from handforest import sources
from handforest.data.frames import Frame, Kind
from handforest.data.images import list_images, open_image
from handforest.datasets.coco import COCO_FILE, read_coco
from handforest.datasets.masks import part_labels
from handforest.datasets.samples import Sample, drawn
from handforest.errors import InputError, SourceError
from handforest.sources.label_video import LabelVideo
from handforest.support.fingerprints import fingerprint

RECORD = "record.json"
_MOST_PARTS = 5  # of a source's path that are sought near its results


def source_of(folder: Path, source: str) -> str | Path:
    """Where an export's source was, or else near the results, as when both have moved."""
    if source in sources.DEMOS:
        return source
    parts = PureWindowsPath(source).parts[1:]
    tails = (Path(*parts[-count:]) for count in range(min(len(parts), _MOST_PARTS), 0, -1))
    places = [Path(source), *(above / tail for tail in tails for above in folder.absolute().parents[:3])]
    if found := next((place for place in places if place.exists() and not place.samefile(folder)), None):
        return found
    raise SourceError(f"{folder} is an export of {source}, which is gone: put it beside this folder")


class _Footage:
    """Threads share it."""

    def __init__(self, source: sources.Source) -> None:
        self.source, self._lock = source, threading.Lock()

    def frame_at(self, index: int) -> Frame:
        with self._lock:
            return self.source.frame_at(index)


@dataclass(frozen=True, kw_only=True)
class Exported(Sample):
    footage: _Footage = field(repr=False)
    index: int
    video: LabelVideo | None = field(repr=False)

    @property
    def holds(self) -> frozenset[Kind]:
        return self.footage.source.holds

    def _read_frame(self) -> Frame:
        return self.footage.frame_at(self.index)

    def _read_labels(self, shape: tuple[int, int]) -> np.ndarray:
        if self.video:
            return self.video[self.index]
        if self.labels_path.name == COCO_FILE:
            return drawn(self.annotations or (), shape, self.labels_path)
        with open_image(self.labels_path) as image:
            return part_labels(image, self.labels_path) if image.mode == "P" else np.array(image) // 255 * 5


def export_samples(folder: Path) -> list[Sample]:
    """From the first that it has of `labels`, `label-video`, `masks` and `coco`."""
    try:
        origin: dict[str, Any] = json.loads((folder / RECORD).read_bytes())["origin"]
        name, options, was, frames = (
            origin["source"],
            origin["options"],
            origin["fingerprint"],
            origin["frames"],
        )
    except (OSError, ValueError, KeyError, TypeError):
        return []
    stored = next(
        (path for each in ("labels", "labels.mov", "masks", COCO_FILE) if (path := folder / each).exists()),
        None,
    )
    if stored is None:
        return []
    source = sources.open(spec := source_of(folder, name), threads=1, **options)
    if (source.length or 0) < range(*frames)[-1] + 1 or (
        str(spec) == name and fingerprint(source.files) != was
    ):
        raise InputError(f"{folder}: its source {name} has changed since it was exported")
    footage, video = _Footage(source), LabelVideo(stored) if stored.suffix == ".mov" else None
    coco = (
        {each.number - 1: each.hands for each in read_coco(folder / COCO_FILE)}
        if (folder / COCO_FILE).exists()
        else {}
    )
    files, samples = (
        {path.stem: path for path in list_images(stored)} if stored.is_dir() else {},
        list[Sample](),
    )
    for index in video.indices.tolist() if video else range(*frames):
        stem = source.names[index] if source.names else f"{index:06}"
        if video or stem in files or (not stored.is_dir() and index in coco):
            paths = folder / f"{stem}.png", files.get(stem, stored)
            samples.append(
                Exported(
                    *paths,
                    source.kind,
                    annotations=coco.get(index),
                    footage=footage,
                    index=index,
                    video=video,
                )
            )
    return samples
