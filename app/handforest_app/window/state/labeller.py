"""Painting labels on the paused frame."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from handforest.data.frames import Frame
from handforest.data.labels import PARTS, Part, Side
from handforest.errors import HandforestError
from handforest.labelling.drawing import draw_labels
from handforest.labelling.grabcut import grab_cut
from handforest.labelling.marks import mark_of, parts_in
from handforest.labelling.sheet import Area, Point, Sheet
from handforest.views import picture
from handforest_app.window.state.events import Event
from handforest_app.window.state.history import History, Step
from handforest_app.window.state.inference import Picture
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.label_book import LabelBook
from handforest_app.window.state.notices import Notices
from handforest_app.window.state.player import Player
from handforest_app.window.state.preferences import Preferences
from handforest_app.window.state.screen import Screen

Tool = Literal["brush", "eraser", "polygon"]
TOOLS: tuple[Tool, ...] = get_args(Tool)
LABELS = (Part.HAND, Part.BACKGROUND, *PARTS)


@dataclass(eq=False)
class Page:
    """The frame that is being labelled."""

    name: str
    shown: Picture  # whose overlay it replaces
    backdrop: np.ndarray  # (H, W, 3) uint8: its colour, or its colour-mapped depth
    sheet: Sheet

    @property
    def frame(self) -> Frame:
        return self.shown.shot.frame

    def draw(self, area: Area = np.s_[:, :]) -> np.ndarray:
        return draw_labels(self.backdrop[area], self.sheet.labels[area], self.sheet.prediction[area])


class Labeller:
    def __init__(
        self,
        notices: Notices,
        jobs: Jobs,
        preferences: Preferences,
        screen: Screen,
        player: Player,
        book: LabelBook,
        history: History,
    ) -> None:
        self.changed: Event[[]] = Event()
        self.turned: Event[[]] = Event()  # another page, or none, or new pixels all over this one
        self.painted: Event[[Area]] = Event()  # only this area of the page changed
        self.active = False
        self.page: Page | None = None  # open while active and paused on a single pane with a result
        self.tool: Tool = "brush"
        self.part = Part.HAND
        self.side: Side | None = None  # of the hand that is painted; None for whichever is nearest
        self.clip = True  # part strokes stay inside the hand mask
        self.corners: list[Point] = []  # of the polygon that is being drawn
        self._notices = notices
        self._jobs = jobs
        self._preferences = preferences
        self._screen = screen
        self._player = player
        self._book = book
        self._history = history
        self._pen: Point | None = None
        self._revisited: tuple[Frame, str] | None = None
        book.leaving.connect(lambda: self._turn_to(None))
        for event in (screen.changed, player.changed, book.opened):
            event.connect(self._follow)

    @property
    def can_undo(self) -> bool:
        return bool(self.corners or self._history.done)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.undone)

    def activate(self, active: bool) -> None:
        self.active = active
        if active:
            self._player.play(False)
        self._follow()
        self.changed.emit()

    def pick(self, **choice: Any) -> None:
        """Set `tool`, `part`, `side` or `clip`."""
        vars(self).update(choice)
        if "part" in choice and self.tool == "eraser":
            self.tool = "brush"
        if self.tool != "polygon":
            self.corners = []
        self.changed.emit()

    def press(self, point: Point) -> None:
        if self.page is None:
            self._player.play(False)
            return
        self.page.sheet.side = self.side
        if self.tool == "polygon":
            self.corners.append(point)
            self.changed.emit()
        else:
            self._pen = point
            self.drag(point)

    def drag(self, point: Point) -> None:
        if self.page and self._pen:
            part = Part.UNKNOWN if self.tool == "eraser" else self.part
            area = self.page.sheet.stroke(self._pen, point, self._preferences.now.brush, part, self.clip)
            self._pen = point
            self.painted.emit(area)

    def release(self) -> None:
        if self._pen:
            self._pen = None
            self._commit_paint()

    def close_polygon(self) -> None:
        if self.page and len(self.corners) >= 3:
            self.painted.emit(self.page.sheet.polygon(self.corners, self.part, self.clip))
            self.corners = []
            self._commit_paint()

    def drop_polygon(self) -> None:
        self.corners = []
        self.changed.emit()

    def accept(self) -> None:
        """Take the model's word for every pixel that is not painted."""
        self._edit(lambda sheet: sheet.accept(sheet.prediction))

    def grab_cut(self) -> None:
        if not (page := self.page):
            return
        labels, side = parts_in(page.sheet.labels), self.side

        def apply(proposal: np.ndarray) -> None:
            if self.page is page:
                self._edit(
                    lambda sheet: sheet.accept(
                        np.where(proposal == int(Part.HAND), np.uint8(mark_of(Part.HAND, side)), proposal)
                    )
                )

        self._jobs.start("grabcut", lambda _: grab_cut(page.backdrop, labels), apply, "GrabCut")

    def undo(self) -> None:
        if self.corners:
            self.corners.pop()
            self.changed.emit()
        else:
            self.release()
            self._history.undo()
            self.changed.emit()

    def redo(self) -> None:
        self.release()
        self._history.redo()
        self.changed.emit()

    def revisit(self, name: str) -> None:
        frame, _ = self._book.read(name)
        self._revisited = frame, name
        self._player.show_still(frame)

    def delete(self) -> None:
        """Remove the open page from the labelled frames, as one step that can be undone."""
        self._edit(lambda sheet: sheet.labels.fill(Part.UNKNOWN))

    def _edit(self, change: Callable[[Sheet], None]) -> None:
        """Make a change that may reach any pixel."""
        if self.page:
            change(self.page.sheet)
            self._commit(self.page)
            self.turned.emit()
            self._save()

    def _commit(self, page: Page) -> bool:
        if is_change := page.sheet.commit():
            self._history.add(Step(page, lambda: self._edit(Sheet.undo), lambda: self._edit(Sheet.redo)))
        return is_change

    def _commit_paint(self) -> None:
        if self.page and self._commit(self.page):
            self._save()
            return
        if self.clip and self.part in PARTS and self.tool != "eraser":
            self._notices.show("clip", "Parts stay inside the hand. Where it was missed, paint Hand first.")
        self.changed.emit()

    def _save(self) -> None:
        if page := self.page:
            if page.sheet.known.any():
                self._book.save(page.name, page.frame, page.sheet.labels)
            else:
                self._book.delete(page.name)
        self.changed.emit()

    def _follow(self) -> None:
        shown, store = self._screen.picture, self._book.store
        result = shown.panes[0].result if shown and len(shown.panes) == 1 else None
        if not (self.active and shown and result and store) or self._player.playing:
            self._turn_to(None)
            return
        if self.page and shown is self.page.shown:
            return
        frame = shown.shot.frame
        backdrop = picture(frame, shown.setup.style)
        if self.page and self.page.frame is frame:
            self.page.shown, self.page.backdrop, self.page.sheet.prediction = shown, backdrop, result.parts
            self.turned.emit()
            return
        self._turn_to(None)
        try:
            revisited = self._revisited
            name = revisited[1] if revisited and revisited[0] is frame else store.name_of(frame)
            labels = self._book.read(name)[1] if name in self._book.thumbnails else None
            self._turn_to(Page(name, shown, backdrop, Sheet(result.parts, labels)))
        except HandforestError as error:
            self._notices.fail("labels", error)

    def _turn_to(self, page: Page | None) -> None:
        if page is not self.page:
            self.release()
            self._history.forget(self.page)
            self.page, self.corners = page, []
            self.turned.emit()
            self.changed.emit()
