"""The model in use, its live settings, and the one that it is compared with."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from handforest.data.frames import Frame, in_words
from handforest.errors import HandforestError, ModelError
from handforest.support.progress import Progress
from handforest_app.window.state.events import Event
from handforest_app.window.state.inference import fits
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.notices import Notices, complaint
from handforest_app.window.state.preferences import Preferences

if TYPE_CHECKING:
    from handforest.model.model import Model
    from handforest.model.store import ModelEntry
    from handforest.pipeline.segmenter import Segmenter


@dataclass(frozen=True)
class Choice:
    """A model, as the user names it, with the settings that differ from its defaults."""

    name: str  # a model's name, or its path
    changes: dict[str, Any]
    segmenter: "Segmenter"
    trial: bool = False  # just taught, and not yet kept

    @classmethod
    def of(cls, name: str, model: "Model", changes: dict[str, Any], trial: bool = False) -> "Choice":
        from handforest.pipeline.segmenter import (
            Segmenter,  # Numba is imported by the thread that loads the model
        )

        return cls(name, changes, Segmenter(model, **changes), trial)

    def against(self, other: "Choice") -> str:
        """The model's name, and those of its settings that `other` does not share."""
        theirs = other.segmenter.settings.model_dump()
        differing = (
            f"{name} {_words(value)}" for name, value in self.segmenter.settings if value != theirs[name]
        )
        return " · ".join([self.segmenter.model.name, *differing])


class Tuning:
    def __init__(self, notices: Notices, jobs: Jobs, preferences: Preferences) -> None:
        self.changed: Event[[]] = Event()
        self.current: Choice | None = None
        self.pinned: Choice | None = None  # shown on the left, for comparison
        self.difference = False  # whether a comparison shows where the two differ
        self.entries: list[ModelEntry] = []
        self._notices = notices
        self._jobs = jobs
        self._preferences = preferences
        self._sample: Frame | None = None  # a frame of the open source
        self._asked: tuple[str | None, dict[str, Any]] = None, {}

    def ask_for(self, name: str | None, changes: dict[str, Any]) -> None:
        """Use the command line's model and settings for the next source, without remembering them."""
        self._asked = name, changes

    def suit(self, sample: Frame) -> None:
        """Pick the model for a new source, unless the one in use is already of its kind."""
        kind = _kind_of(sample)
        same_kind = self._sample is not None and _kind_of(self._sample) == kind
        self._sample = sample
        if (
            same_kind
            and self._asked == (None, {})
            and self.current
            and fits(self.current.segmenter.model, sample)
        ):
            return
        (name, changes), self._asked = self._asked, (None, {})
        self.use(None)
        self._load(name or self._preferences.now.models.get(kind), changes, or_default=True)

    def choose(self, name: str) -> None:
        self._load(name, {}, or_default=False)

    def set(self, **values: Any) -> None:
        """Change live settings, such as `stride=2`."""
        if not (current := self.current):
            return
        try:
            changes = current.changes | values
            self.current = Choice.of(current.name, current.segmenter.model, changes, current.trial)
        except HandforestError as error:
            self._notices.fail("model", error)
        else:
            self._notices.clear("model")
            if not current.trial:
                self.remember(current.name, values)
        self.changed.emit()

    def remember(self, name: str, values: dict[str, Any]) -> None:
        stored = self._preferences.now.settings
        self._preferences.set(settings=stored | {name: stored.get(name, {}) | values})

    def reset(self) -> None:
        """Go back to the default settings of the model in use."""
        if current := self.current:
            self._notices.clear("model")
            self.use(Choice.of(current.name, current.segmenter.model, {}), self.pinned)

    def compare(self, on: bool) -> None:
        self.use(self.current, self.current if on else None)

    def show_difference(self, on: bool) -> None:
        self.difference = on
        self.changed.emit()

    def use(self, current: Choice | None, pinned: Choice | None = None) -> None:
        self.current, self.pinned = current, pinned
        self.changed.emit()

    def _load(self, name: str | None, changes: dict[str, Any], or_default: bool) -> None:
        if (sample := self._sample) is None:
            return
        kind, stored = _kind_of(sample), self._preferences.now.settings

        def load(progress: Progress) -> "tuple[Choice | None, str, list[ModelEntry]]":
            from handforest.model.registry import default_model
            from handforest.model.store import list_models

            try:
                return (
                    _load_choice(name or default_model(sample.holds), sample, stored, changes),
                    "",
                    list_models(),
                )
            except HandforestError as error:
                fallback = (
                    _load_choice(default_model(sample.holds), sample, stored, {}) if or_default else None
                )
                return fallback, complaint(error), list_models()

        def loaded(outcome: "tuple[Choice | None, str, list[ModelEntry]]") -> None:
            choice, refusal, self.entries = outcome
            if refusal:
                instead = f" Using “{choice.name}” instead." if choice else ""
                self._notices.show("model", f"{refusal.rstrip('.')}.{instead}", "error")
            elif choice and not or_default:
                self._preferences.set(models=self._preferences.now.models | {kind: choice.name})
            self.use(choice or self.current, self.pinned)

        self._jobs.start("model", load, loaded, "Loading the model")


def _words(setting: bool | float | tuple[float, ...]) -> str:
    if isinstance(setting, tuple):
        return ", ".join(map(_words, setting))
    return ("on" if setting else "off") if isinstance(setting, bool) else f"{setting:g}"


def _kind_of(frame: Frame) -> str:
    return in_words(frame.holds)


def _load_choice(
    name: str, sample: Frame, stored: dict[str, dict[str, Any]], changes: dict[str, Any]
) -> Choice:
    from handforest.model.store import load_model

    model = load_model(name)
    if not fits(model, sample):
        raise ModelError(
            f"“{model.name}” is a {in_words(model.needs)} model, "
            f"and this source has no {in_words(model.needs - sample.holds)}"
        )
    try:
        return Choice.of(name, model, stored.get(name, {}) | changes)
    except (HandforestError, TypeError):  # remembered for another model of this name, or by a later release
        return Choice.of(name, model, changes)
