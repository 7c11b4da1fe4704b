"""`export`: many sources, any formats, one pass."""

import errno
import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, wait
from pathlib import Path
from typing import Any, get_args

from handforest.data.settings import Settings
from handforest.errors import Cancelled, HandforestError, InputError, describe
from handforest.exporting.formats import FORMATS
from handforest.exporting.gathering import check_room, write_dataset, write_summary
from handforest.exporting.inputs import Input, find_inputs
from handforest.exporting.job import Classes
from handforest.exporting.planning import Opening, Request, Span, plan
from handforest.exporting.running import Run
from handforest.exporting.workers import Workers
from handforest.model.model import Model
from handforest.pipeline.segmenter import Segmenter
from handforest.sources import Spec, name_of
from handforest.support.files import expand_home
from handforest.support.progress import Progress, silent
from handforest.views import Style

REPORT_SECONDS = 0.1
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class ExportError(HandforestError):
    """Some sources failed or lost frames, or the disk is full."""

    def __init__(self, failures: list[str], folders: list[Path]) -> None:
        super().__init__(failures, folders)
        self.failures = failures  # one line for each, which names the source and the cause
        self.folders = folders  # of the sources that have results

    def __str__(self) -> str:
        return "\n".join(self.failures)


def export(
    sources: Spec | Iterable[Spec],
    out: str | Path,
    formats: str | Iterable[str] = ("overlay",),
    *,
    model: Segmenter | Model | str | Path | None = None,
    style: Style | None = None,
    start: float | None = None,
    end: float | None = None,
    every: int = 1,
    classes: Classes = "hand",
    dataset: bool = False,
    corrections: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> list[Path]:
    """Label files and folders, write each one's results to a folder of its own in `out`, and return those.

    formats: names from `FORMATS`, as a list or with commas between them.
    model: by default `hands`, `depth` or `rgbd`, by what a source holds. A `Segmenter` brings its settings.
    start, end, every: the frames from `start` up to `end` seconds, and of those every n-th.
    classes: "sides" gives COCO and YOLO the classes `left hand` and `right hand`.
    dataset: also gather `coco` or `yolo` from all sources into `out/dataset`, with train and val.
    corrections: whether to honour what was painted and edited in the window.
    workers: how many tasks run at once; by default one for each core.
    scheduler: the address of a Dask cluster that sees the same files.
    progress: called on this thread. It may raise `Cancelled`; the same call later resumes.
    options: `Segmenter`'s (stride, scales, ...) and `open`'s (sequence, unit, focal, nyu).

    A source that fails does not stop the rest: `ExportError` names it at the end.
    """
    options = {name: value for name, value in options.items() if value is not None}
    opening = Opening.check({name: options.pop(name) for name in Opening.model_fields if name in options})
    if isinstance(model, Segmenter):
        options, model = model.settings.model_dump() | options, model.model
    Settings.check(options)
    if workers is not None and workers < 1:
        raise InputError("workers: must be at least 1")
    if start is not None and end is not None and end <= start:
        raise InputError("end: must be after the start")
    if classes not in get_args(Classes):
        raise InputError(f"classes: must be {' or '.join(get_args(Classes))}, not {classes!r}")
    formats = _check_formats(formats)
    gathered = [name for name in formats if FORMATS[name].has_classes]
    if dataset and not gathered:
        raise InputError("a dataset is made of the format coco or yolo: ask for one")
    if dataset and "yolo" not in formats:
        formats = tuple(dict.fromkeys([*formats, "images"]))
    request = Request(
        out=expand_home(out).absolute(),
        formats=formats,
        model=None if model is None else Segmenter(model, **options).model,
        settings=options,
        style=style or Style(),
        span=Span.check({"start": start, "end": end, "every": every}),
        options=opening.model_dump(exclude_defaults=True),
        classes=classes,
        corrected=corrections,
        dataset=dataset,
    )
    inputs = find_inputs([sources] if isinstance(sources, int | str | os.PathLike) else sources)
    if request.out.exists() and not request.out.is_dir():
        raise InputError(f"{out}: results go in a folder, but this is a file")
    check_room(request.out, "summary" in formats, dataset)
    with Workers(workers, scheduler) as pool:
        folders, failures = _Batch(inputs, request, pool, progress).run()
    if folders and "summary" in formats:
        write_summary(request.out, folders)
    if folders and dataset:
        write_dataset(request.out, folders, gathered, classes)
    if failures:
        raise ExportError(failures, folders)
    return folders


def _check_formats(formats: str | Iterable[str]) -> tuple[str, ...]:
    names = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    for name in names or [""]:
        if name not in FORMATS:
            raise InputError(f"unknown format {name!r}; the formats are {', '.join(FORMATS)}")
    return tuple(dict.fromkeys(names))


class _Batch:
    """Keeps the workers fed. A source is opened only when its turn is near."""

    def __init__(self, inputs: list[Input], request: Request, workers: Workers, progress: Progress) -> None:
        self._inputs, self._request, self._workers, self._progress = inputs, request, workers, progress
        self._waiting = deque(inputs)
        self._runs: dict[Input, Run] = {}
        self._folders: dict[Input, Path] = {}
        self._failures: dict[Input, str] = {}
        self._n_ended = 0  # frames of the sources that are no longer running
        self._bytes_waiting = sum(item.n_bytes for item in inputs)
        self._bytes_seen = self._frames_seen = 0

    def run(self) -> tuple[list[Path], list[str]]:
        """The folders of results, and the failures."""
        try:
            while self._waiting or self._runs:
                tasks = [task for run in self._runs.values() for task in run.tasks]
                if self._waiting and len(tasks) < 2 * self._workers.count:
                    self._step(self._waiting.popleft())
                else:
                    wait(tasks, REPORT_SECONDS, FIRST_COMPLETED)
                for item in list(self._runs):
                    self._step(item)
                if (count := self._count())[1]:
                    self._progress("Exporting frames", *count)
        finally:
            for run in self._runs.values():
                run.stop()
            for run in self._runs.values():
                run.close()
        folders = [self._folders[item] for item in self._inputs if item in self._folders]
        return folders, [self._failures[item] for item in self._inputs if item in self._failures]

    def _step(self, item: Input) -> None:
        """Start `item` or move it on. Its failure is its own, unless the disk is full."""
        try:
            if item not in self._runs:
                self._start(item)
            run = self._runs[item]
            if not run.advance():
                return
            self._folders[item] = run.folder
            if run.loss:
                self._failures[item] = run.loss
        except Exception as error:
            if isinstance(error, Cancelled) and item not in self._runs:  # by the caller, and not in a worker
                raise
            if isinstance(error, OSError) and error.errno in _DISK_FULL:
                full = f"{self._request.out}: {error.strerror}; make room and export again to resume"
                raise ExportError([*self._failures.values(), full], [*self._folders.values()]) from None
            self._failures[item] = _explain(item, error)
        if ended := self._runs.pop(item, None):
            self._n_ended += ended.n_frames
            ended.close()

    def _start(self, item: Input) -> None:
        self._bytes_waiting -= item.n_bytes
        planned, n_workers = plan(item, self._request, self._progress), self._workers.count
        n_left = len(planned.job.frames) * (1 + len(self._waiting))  # if the rest are like this one
        run = self._runs[item] = Run(planned, self._workers.executor(n_left))
        if item.n_bytes:
            self._bytes_seen += item.n_bytes
            self._frames_seen += run.n_frames
        run.start(n_workers, alone=len(self._waiting) < n_workers)

    def _count(self) -> tuple[int, int]:
        """Frames done and in all. Those of sources not yet opened are estimated from their sizes."""
        done = self._n_ended + sum(run.n_done for run in self._runs.values())
        known = self._n_ended + sum(run.n_frames for run in self._runs.values())
        guess = self._bytes_waiting * self._frames_seen // max(self._bytes_seen, 1)
        return done, known + max(guess, len(self._waiting))


def _explain(item: Input, error: Exception) -> str:
    """One line that names the source."""
    cause = " ".join(describe(error).splitlines())
    if not isinstance(error, HandforestError | OSError):
        cause = f"{type(error).__name__}: {cause}"
    name = name_of(item.spec)
    return cause if cause.startswith(name) else f"{name}: {cause}"
