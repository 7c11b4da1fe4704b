"""From one input and the user's request to a job."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import Field

from handforest import sources
from handforest.data.frames import Kind
from handforest.errors import InputError, SourceError
from handforest.exporting.destination import WORK, is_free_for
from handforest.exporting.formats import FORMATS
from handforest.exporting.formats.base import numbered_name
from handforest.exporting.gathering import DATASET, SUMMARY
from handforest.exporting.inputs import Input
from handforest.exporting.job import Classes, ExportJob
from handforest.exporting.record import RECORD, Correction, Origin, Output
from handforest.labelling.folders import Labelled
from handforest.model.model import Model
from handforest.model.registry import default_model
from handforest.pipeline.segmenter import Segmenter
from handforest.review.corrections import Corrections, stored_corrections
from handforest.support.fingerprints import digest_of, fingerprint, stamp
from handforest.support.progress import Progress
from handforest.support.schema import Schema
from handforest.views import Style, picture

VIDEO_PIECE = 60  # frames, at most
SHORTEST_VIDEO_PIECE = 15  # each starts with a keyframe, and with the few frames before it
STILLS_PIECE = 8
ROUNDING = 1e-6  # seconds; a frame this near a bound counts as on it


class Span(Schema):
    """Which frames to export."""

    start: float | None = Field(None, ge=0)  # seconds
    end: float | None = Field(None, gt=0)
    every: int = Field(1, ge=1)

    def frames_of(self, source: sources.Source) -> range:
        indices = range(source.length or 0)
        start = bisect_left(indices, (self.start or 0) - ROUNDING, key=source.time_of)
        stop = bisect_left(indices, self.end - ROUNDING, key=source.time_of) if self.end else len(indices)
        return indices[start : stop : self.every]


class Opening(Schema):
    """The options of `sources.open` that apply to files."""

    sequence: bool = False
    kind: Kind | None = None
    unit: float | None = Field(default=None, gt=0)
    focal: float | None = Field(default=None, gt=0)
    nyu: bool = False


@dataclass(frozen=True)
class Request:
    out: Path
    formats: tuple[str, ...]
    model: Model | None  # None: by the kind of each source
    settings: dict[str, Any]
    style: Style
    span: Span
    options: dict[str, Any]  # for `sources.open`
    classes: Classes
    corrected: bool  # whether the user's corrections are honoured
    dataset: bool

    @property
    def reserved(self) -> list[str]:
        """Names in `out` that no source's folder may have."""
        return [SUMMARY] * ("summary" in self.formats) + [DATASET] * self.dataset


@dataclass(frozen=True)
class Plan:
    job: ExportJob  # with every requested format, finished or not
    segmenter: Segmenter
    origin: Origin
    outputs: dict[str, Output]
    damage: str | None
    files: Sequence[Path]  # of the source
    stems: set[str]  # of the files in outputs that are folders
    home: Path  # of the source's review


def plan(item: Input, request: Request, progress: Progress) -> Plan:
    if sources.is_live(item.spec):
        raise SourceError(
            "no such file or folder (for a camera or a stream, use `handforest live` or the window)"
        )
    options = request.options
    if request.model and "depth" not in request.model.needs:
        options = {"kind": "colour"} | options
    with sources.open(item.spec, threads=1, **options) as source:
        state = digest_of(map(stamp, source.files))
        segmenter = Segmenter(request.model or default_model(source.holds), **request.settings)
        frames = request.span.frames_of(source)
        if not frames:
            raise InputError(
                f"no frame is in the time range; it lasts {source.time_of(source.length or 0):.2f} s"
            )
        readable = source.readable(frames)
        first = next(readable)
        segmenter.frame(first)  # refuses a model of the wrong kind
        segmenter.check_reach(chain([first], readable))
        labelled = Labelled(item.spec, options, source, first, segmenter.model.kind)
        corrections = (
            stored_corrections(labelled, segmenter, progress) if request.corrected else Corrections()
        )
    noted = _noted(corrections, frames)
    settings = segmenter.settings
    # Depth is colour-mapped over the working range, unless the style has its own.
    style = Style.check(
        {"near": settings.near, "far": settings.far} | request.style.model_dump(exclude_unset=True)
    )
    origin = Origin(
        handforest=version("handforest"),
        source=str(item.spec),
        fingerprint=fingerprint(source.files),
        options=request.options,
        model=segmenter.model.name,
        model_sha256=segmenter.model.digest,
        settings=settings,
        frames=(frames.start, frames.stop, frames.step),
    )
    folders = (request.out / name for name in item.names if name not in request.reserved)
    free = [folder for folder in folders if is_free_for(folder, origin)]
    folder = min(free, key=lambda folder: not (folder / RECORD).exists(), default=None)  # its own comes first
    if folder is None:
        raise InputError(f"every name for its results is taken in {request.out}")
    height, width = picture(first, style).shape[:2]
    job = ExportJob(
        spec=item.spec,
        options=options,
        frames=frames,
        formats=request.formats,
        style=style,
        work=folder / WORK,
        state=state,
        has_image_files=bool(source.names),
        sequence=source.sequence,
        fps=source.fps / frames.step,
        piece_length=_piece_length(len(frames)) if source.sequence else STILLS_PIECE,
        size=(width, height),
        mirrored=settings.mirrored,
        classes=request.classes,
        corrections=corrections,
        labels=(origin.digest, sorted({each.digest for each in noted if each.changes_pixels})),
    )
    kinds = {name: FORMATS[name].suited_to(source.sequence) for name in request.formats}
    outputs = {
        name: Output(
            path=kind.output,
            style=_drawn_as(style, kind.style_keys)
            | ({"classes": "sides"} if kind.has_classes and request.classes == "sides" else {}),
            corrections=tuple(
                each for each in noted if each.changes_pixels or kind.shows_ids(style, request.classes)
            ),
        )
        for name, kind in kinds.items()
    }
    stems = {source.names[index] if source.names else numbered_name(index) for index in frames}
    stems.update(*(kind.other_stems for kind in FORMATS.values()))
    return Plan(job, segmenter, origin, outputs, source.damage, source.files, stems, labelled.home)


def _noted(corrections: Corrections, frames: range) -> list[Correction]:
    """Those that reach these frames. A split anywhere takes an id, so it counts too."""
    noted = [
        *(
            Correction(kind="paint", frames=each.span, digest=each.digest, painted=each.index)
            for each in corrections.painted
        ),
        *(Correction(kind=each.kind, frames=each.span, digest=each.digest) for each in corrections.edits),
    ]
    return [
        each
        for each in noted
        if each.kind == "split" or (each.frames[0] <= frames[-1] and frames[0] <= each.frames[1])
    ]


def _drawn_as(style: Style, keys: tuple[str, ...]) -> dict[str, Any]:
    """A background is known by its contents too, so that a changed one is drawn again."""
    drawn = style.model_dump(mode="json", include=set(keys))
    if drawn.get("background") and style.view == "cutout":
        drawn["background_fingerprint"] = fingerprint([Path(style.background)])
    return drawn


def _piece_length(n_frames: int) -> int:
    """Cut a video into a multiple of four equal pieces, so that two or four workers finish together."""
    n_pieces = 4 * math.ceil(n_frames / (4 * VIDEO_PIECE))
    return min(max(math.ceil(n_frames / n_pieces), SHORTEST_VIDEO_PIECE), VIDEO_PIECE)
