"""One source's folder of results. Work is hidden until it is finished, and nothing is ever overwritten."""

import filecmp
import os
import shutil
from collections.abc import Container
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from handforest.errors import InputError
from handforest.exporting.kept import KEPT, labels_kept
from handforest.exporting.record import RECORD, Origin, Output, Record, measured, read_record

WORK = ".unfinished"
PLAN = "plan.json"
EARLIER = "earlier-"  # then a number: where results go when new ones take their place


def is_free_for(folder: Path, origin: Origin) -> bool:
    """Whether `folder` is new, or holds results of the same source."""
    record = read_record(folder / RECORD) or read_record(folder / WORK / PLAN)
    if record is None:
        return folder.is_dir() or not os.path.lexists(folder)
    return record.origin.source == origin.source or record.origin.fingerprint == origin.fingerprint


class Destination:
    """Holds `folder` against other exports until it is released."""

    def __init__(self, folder: Path, origin: Origin, stems: Container[str]) -> None:
        """`stems` are those of the files that belong in an output that is a folder."""
        self.folder, self.work, self._origin, self._stems = folder, folder / WORK, origin, stems
        self.work.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self.work / "lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"{folder}: another export is writing here") from None
        self._plan: dict[str, Output] = {}

    def prepare(self, wanted: dict[str, Output]) -> tuple[str, ...]:
        """Return the formats of `wanted` that are still to be made. Unfinished work on just those is kept."""
        if (self.work / RECORD).exists():  # an export was killed while it moved its outputs into place
            self._move_into_place()
        record = read_record(self.folder / RECORD)
        ours = {RECORD, *(output.path for output in record.outputs.values())} if record else set()
        for name in (RECORD, *(output.path for output in wanted.values())):
            if name not in ours and os.path.lexists(self.folder / name):
                raise InputError(f"{self.folder / name} is in the way; move it, or export to another folder")
        if record and record.origin.same_as(self._origin) and record.origin.source != self._origin.source:
            record.model_copy(update={"origin": self._origin}).write(self.folder / RECORD)  # it has moved
        done = self._finished().outputs
        self._plan = {
            name: output
            for name, output in wanted.items()
            if not (self._is_whole(done.get(name), output) and done[name].corrections == output.corrections)
        }
        if self._plan:
            shutil.rmtree(self.work / "tickets", ignore_errors=True)  # stops the workers of a killed export
            earlier = read_record(self.work / PLAN)
            if not (earlier and earlier.origin.same_as(self._origin) and earlier.outputs == self._plan):
                self._clear_work()
                Record(origin=self._origin, outputs=self._plan).write(self.work / PLAN)
        return tuple(self._plan)

    def changes(self) -> set[tuple[int, int]] | None:
        """The spans of frames in which the planned outputs differ from those here. `None` if all may."""
        done, spans = self._finished().outputs, set()
        for name, wanted in self._plan.items():
            if not self._is_whole(done.get(name), wanted):
                return None
            old, new = (
                {each for each in output.corrections if each.changes_pixels}
                for output in (done[name], wanted)
            )
            if labels_kept(self.folder, name) != [self._origin.digest, sorted(each.digest for each in old)]:
                return None
            spans |= {each.frames for each in old ^ new}
        return spans

    @property
    def loss(self) -> str | None:
        return self._finished().loss

    def publish(self, loss: str | None, figures: dict[str, Any]) -> None:
        """Move the planned outputs into place, and the record after them."""
        made = {
            name: measured(output, self.work, self._stems).model_copy(update={"figures": figures[name]})
            for name, output in self._plan.items()
        }
        record = Record(origin=self._origin, outputs=self._finished().outputs | made, loss=loss)
        record.write(self.work / RECORD)
        self._move_into_place()

    def release(self) -> None:
        """Unlock the folder, and remove it if it holds nothing."""
        idle = not (self.work / PLAN).exists()
        self._lock.release()
        if idle:
            shutil.rmtree(self.work, ignore_errors=True)
            with suppress(OSError):
                self.folder.rmdir()

    def _finished(self) -> Record:
        """The record of what is already here from the same source, model and settings."""
        record = read_record(self.folder / RECORD)
        if record and record.origin.same_as(self._origin):
            return record
        return Record(origin=self._origin, outputs={})

    def _is_whole(self, made: Output | None, wanted: Output) -> bool:
        if made is None or made.style != wanted.style:
            return False
        found = measured(made, self.folder, self._stems)
        return found.extent >= made.extent and found.listing == made.listing

    def _move_into_place(self) -> None:
        """Safe to run again after a kill at any point."""
        new, old = read_record(self.work / RECORD), read_record(self.folder / RECORD)
        assert new is not None
        staged = [output.path for output in new.outputs.values() if (self.work / output.path).exists()]
        superseded = set(staged)
        if old and not old.origin.same_as(new.origin):
            superseded.update([KEPT], (output.path for output in old.outputs.values()))
        self._set_aside([name for name in superseded if os.path.lexists(self.folder / name)])
        if old and not old.origin.same_as(new.origin):
            (self.folder / RECORD).unlink()
        for name in staged:
            (self.work / name).rename(self.folder / name)
        (self.folder / KEPT).mkdir(exist_ok=True)
        for path in sorted((self.work / KEPT).glob("[!.]*")):
            there = self.folder / KEPT / path.name
            if not (there.exists() and filecmp.cmp(path, there, shallow=False)):
                path.replace(there)
        (self.work / PLAN).unlink(missing_ok=True)
        (self.work / RECORD).replace(self.folder / RECORD)
        self._clear_work()

    def _set_aside(self, names: list[str]) -> None:
        if not names:
            return
        aside = next(path for n in count(1) if not (path := self.folder / f"{EARLIER}{n}").exists())
        aside.mkdir()
        with suppress(FileNotFoundError):
            shutil.copyfile(self.folder / RECORD, aside / RECORD)
        for name in names:
            (self.folder / name).rename(aside / name)

    def _clear_work(self) -> None:
        (self.work / PLAN).unlink(missing_ok=True)  # first, so that half-removed work is never resumed
        for path in self.work.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name != "lock":
                path.unlink()
