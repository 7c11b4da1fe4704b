"""Adapting the model to the labelled frames."""

import itertools
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import handforest
from handforest.data.frames import in_words
from handforest.support.files import atomic
from handforest.support.progress import Progress
from handforest_app.window.state.inference import fits
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.label_book import LabelBook
from handforest_app.window.state.notices import Notices
from handforest_app.window.state.player import Player
from handforest_app.window.state.tuning import Choice, Tuning

if TYPE_CHECKING:
    from handforest.model.model import Model


class Teacher:
    def __init__(self, notices: Notices, jobs: Jobs, player: Player, tuning: Tuning, book: LabelBook) -> None:
        self._notices = notices
        self._jobs = jobs
        self._player = player
        self._tuning = tuning
        self._book = book
        self._scratch: Path | None = None  # holds taught models until they are kept
        self._warm = False

    @property
    def trial(self) -> Choice | None:
        """The taught model that waits to be kept or discarded."""
        current = self._tuning.current
        return current if current and current.trial else None

    @property
    def can_teach(self) -> bool:
        busy = self.trial or "teach" in self._jobs.running
        return bool(self._tuning.current and self._book.thumbnails and not busy)

    def warm_up(self) -> None:
        """So that the very first Teach does not also wait for the compiler."""
        choice = self._tuning.current
        if self._warm or not choice or "colour" not in choice.segmenter.model.needs:
            return
        self._warm = True

        def work(progress: Progress) -> None:
            from handforest.teaching.warm_up import warm_up

            warm_up(choice.segmenter.model)

        self._jobs.start("warm up", work)

    def teach(self) -> None:
        from handforest.model.store import SUFFIX

        base, store = self._tuning.current, self._book.store
        if not (base and store and self.can_teach):
            return
        self._scratch = self._scratch or Path(tempfile.mkdtemp(prefix="handforest-"))
        out = Path(tempfile.mkdtemp(dir=self._scratch)) / f"taught{SUFFIX}"

        def work(progress: Progress) -> "Model":
            self._book.flush()
            return handforest.teach(store.folder, out, model=base.segmenter.model, progress=progress)

        def compare(model: "Model") -> None:
            from handforest.teaching.checking import report

            if (first := self._player.first) and not fits(model, first):
                self._notices.show(
                    "teach",
                    f"This source has no {in_words(model.needs - first.holds)}. Open one that has.",
                    "error",
                )
            else:
                self._tuning.use(Choice.of(str(out), model, base.changes, trial=True), pinned=base)
                self._notices.show("teach", report(model))

        self._jobs.start("teach", work, compare, "Teaching")
        if self._player.source and self._player.source.sequence and self._player.length != 1:
            self._player.play()

    def free_name(self) -> str:
        return next(name for number in itertools.count(1) if not self.is_taken(name := f"my-scene-{number}"))

    def is_taken(self, name: str) -> bool:
        """Whether one of the user's models has this name. Raises if the name cannot be used at all."""
        from handforest.model.store import user_model_path

        return user_model_path(name).exists()

    def keep(self, name: str) -> None:
        from handforest.model.store import user_model_path

        if trial := self.trial:
            path = user_model_path(name)
            with atomic(path) as partial:
                shutil.copyfile(trial.name, partial)
            self._tuning.remember(name, trial.changes)
            self._tuning.use(Choice.of(name, trial.segmenter.model, trial.changes))
            self._tuning.choose(name)
            self._notices.show("teach", f"Kept the model “{name}”.", folder=path.parent)

    def discard(self) -> None:
        if self.trial:
            self._notices.clear("teach")
            self._tuning.use(self._tuning.pinned)

    def close(self) -> None:
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
