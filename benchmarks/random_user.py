"""Someone at the real window who does everything, in no order. `soak.py` watches what that does to it."""

import faulthandler
import random
import shutil
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from handforest.data.labels import Part
from handforest.exporting import FORMATS
from handforest.sources import Spec
from handforest.views import VIEWS
from handforest_app.window.launch import open_window
from window import wait

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from media import mjpeg_server, scene, write_video

LONGEST_PAUSE = 0.6  # seconds between two actions
PATIENCE = 300  # seconds for anything to finish, which leaves time to compile kernels on a busy machine
SWITCHES = (*VIEWS, "on depth", "beside", "mirror", "compare", "difference", "regions", "reset")
EDITS = ("swap", "remove", "split", "join", "undo", "undo", "redo")
REFUSALS = ("nothing was saved", "split it at a later frame", "so they are two hands")
TRANSPORT = ("play", "play", "back", "forward", "start", "end", "slower", "faster", "loop")


@dataclass
class Stream:
    url: str = ""
    state: str = "up"


@contextmanager
def local_stream() -> Iterator[Stream]:
    """A network camera on 127.0.0.1 that goes down or stalls when its state says so."""
    stream = Stream()
    with mjpeg_server(scene(22, (320, 240)), 30, state=lambda: stream.state) as stream.url:
        yield stream


class RandomUser:
    def __init__(self, folder: Path, stream: Stream, seed: int) -> None:
        self.done: Counter[str] = Counter()
        self._faults: list[str] = []
        self._random = random.Random(seed)
        self._stream = stream
        self._written = folder / "written"
        self._clip, *others = write_sources(folder)
        self._sources: list[Spec] = [self._clip, *others, stream.url, "demo", "demo:colour"]
        self._weights: dict[Callable[[], None], int] = {
            self.switch_source: 4, self.switch_model: 3, self.move_slider: 6, self.change_view: 4,
            self.seek: 4, self.record: 1, self.export: 1, self.teach: 1, self.drop_stream: 1,
            self.correct: 2, self.reopen_export: 1,
        }  # fmt: skip
        self.window = open_window(self._clip)
        self.session = session = self.window.session
        session.preferences.set(capture_folder=str(self._written))
        session.notices.changed.connect(self._read_notices)
        session.screen.changed.connect(lambda: self.done.update(["pictures shown"]))
        threading.excepthook = lambda failure: self._faults.append(f"{failure.thread}: {failure.exc_value!r}")

    def try_everything(self) -> None:
        """Open each source and tab and do each action once, which also loads all the code."""
        for source in self._sources:
            self._show(source)
        for tab in ("Inspect", "Speed", "Tune"):
            self._press(tab)
            self.pause(0.2)
        self.teach("demo")
        self._perform(self._weights)

    def act(self, n_actions: int) -> None:
        """Most actions do not wait for their effect, so the next one lands in the middle of it."""
        self._show(self._clip)
        self._perform(self._random.choices(list(self._weights), list(self._weights.values()), k=n_actions))

    def switch_source(self) -> None:
        self.session.player.open(self._random.choice(self._sources))

    def switch_model(self) -> None:
        name = self._random.choice(["hands", "hands", "paper", "depth", "rgbd", "kept"])
        if self.window.side_bar.tune.model.isEnabled():
            self.session.tuning.choose(name)

    def move_slider(self) -> None:
        tune = self.window.side_bar.tune
        sliders = [tune.stride, tune.k, tune.threshold, tune.near, tune.far, tune.opacity]
        slider = self._random.choice(sliders).slider
        for _ in range(5):
            slider.setValue(
                round(slider.minimum() + self._random.random() * (slider.maximum() - slider.minimum()))
            )
            self.pause(0.02)

    def change_view(self) -> None:
        self._press(self._random.choice(SWITCHES))
        self._press(self._random.choice(["Tune", "Tune", "Label", "Inspect", "Speed"]))
        point = self._point()
        if self.session.inspector.active:
            self.session.inspector.pick(point, -1)

    def seek(self) -> None:
        self.session.player.seek(int(self._random.random() * self.session.player.length))
        self._press(self._random.choice(TRANSPORT))

    def record(self) -> None:
        self._press("snapshot")
        self._press("record")

    def export(self) -> None:
        formats, cancel = tuple(self._random.sample(sorted(FORMATS), 2)), self._random.random() < 0.25
        self._show(self._random.choice([source for source in self._sources if source != self._stream.url]))
        if self.window.commands["export"].isEnabled():
            self.session.outputs.export(self._written, formats, end=0.5)
        if cancel:
            self.pause(0.1)
            self._press("cancel")

    def reopen_export(self) -> None:
        session = self.session
        self._show(self._clip)
        self.until("the last export", lambda: "export" not in session.jobs.running)
        session.outputs.export(self._written, ("label-video", "table", "summary"))
        self.until("an export", lambda: "export" not in session.jobs.running)
        for folder in self._written.glob(f"{self._clip.stem}*/"):
            self._show(folder)

    def correct(self) -> None:
        session = self.session
        self._show(self._clip)
        self._press("Tune")
        session.player.play(False)
        self.until("a timeline", lambda: session.review.timeline or session.teacher.trial)
        for _ in range(3):
            self._press(self._random.choice(["doubt", "forward"]))
            self.pause(0.2)
            self._press("next hand")
            edits = session.review.edits
            self._press("undo" if len(edits) > 3 else self._random.choice(EDITS))
            self.done["edits made or undone"] += session.review.edits != edits

    def teach(self, spec: Spec | None = None) -> None:
        session, keep = self.session, self._random.random() < 0.5
        session.teacher.discard()
        self._show(spec or self._random.choice([self._clip, self._stream.url, "demo"]))
        session.tuning.compare(False)
        self._press("Label")
        session.player.play(False)
        self.until("a frame to label", lambda: self._settled() and session.labeller.page)
        for name in list(session.book.thumbnails)[2:]:
            session.book.delete(name)
        for part in (Part.HAND, Part.BACKGROUND):
            session.labeller.pick(part=part, side=self._random.choice(["left", "right", None]))
            session.labeller.press(self._point())
            session.labeller.drag(self._point())
            session.labeller.release()
        self._press("teach")
        self.until("teaching", lambda: "teach" not in session.jobs.running)
        self.done["lessons refused"] += not session.teacher.trial
        self.until("the lesson's overlay", self._settled)
        session.teacher.keep("kept") if keep else session.teacher.discard()
        self._press("Tune")

    def drop_stream(self) -> None:
        session = self.session
        self._show(self._stream.url)
        session.player.play()
        self._stream.state = self._random.choice(["down", "stalled"])
        self.until("word of the lost stream", lambda: "source" in session.notices.current)
        self._stream.state, lost = "up", session.screen.picture
        self.until("the stream's return", lambda: "source" not in session.notices.current)
        self.until("a new frame", lambda: session.screen.picture is not lost and self._settled())

    def rest(self) -> None:
        """Finish what is under way, go back to the default model, and close the source."""
        session = self.session
        session.outputs.record(False)
        self.until("background work", lambda: not set(session.jobs.running) - {"fill"})
        self._show(self._clip)
        self._press("Tune")
        session.tuning.choose("hands")
        self.until("the default model", self._settled)
        self._press("reset")
        session.tuning.compare(False)
        self.until("its default settings", self._settled)
        session.player.close()
        session.notices.dismiss()
        shutil.rmtree(self._written, ignore_errors=True)

    def until(self, what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.pause(0.05)
            if time.monotonic() > deadline:
                faulthandler.dump_traceback()
                notices = [notice.text for notice in self.session.notices.current.values()]
                sys.exit(f"soak: waited {PATIENCE} s for {what}; the window says {notices}")

    def pause(self, seconds: float) -> None:
        faulthandler.dump_traceback_later(PATIENCE, exit=True)  # in case the event loop never comes back
        wait(seconds)
        if self._faults:
            sys.exit(f"soak: {self._faults[0]}")

    def _perform(self, actions: Iterable[Callable[[], None]]) -> None:
        for action in actions:
            action()
            self.done[action.__name__.replace("_", " ")] += 1
            self.pause(self._random.uniform(0, LONGEST_PAUSE))

    def _show(self, spec: Spec) -> None:
        self.session.player.open(spec)
        self.until(
            f"an overlay on {spec}", lambda: "open" not in self.session.jobs.running and self._settled()
        )

    def _settled(self) -> bool:
        screen = self.session.screen
        current = screen.picture and screen.picture.setup == screen.inference.setup
        return bool(current and screen.has_result and "model" not in self.session.jobs.running)

    def _press(self, name: str) -> None:
        if self.window.commands[name].isEnabled():
            self.window.commands[name].trigger()

    def _point(self) -> tuple[int, int]:
        return self._random.randrange(320), self._random.randrange(240)

    def _read_notices(self) -> None:
        """A model, a lesson or an edit may be refused, and the stream lost. Any other error is a fault."""
        for topic, notice in self.session.notices.current.items():
            is_refusal = topic == "model" or any(words in notice.text for words in REFUSALS)
            if notice.text.startswith("Unexpected") or (notice.level == "error" and not is_refusal):
                self._faults.append(f"{topic}: {notice.text}")


def write_sources(folder: Path) -> list[Path]:
    """Two clips and a folder of stills."""
    (stills := folder / "stills").mkdir()
    for index, rgb in enumerate(scene(4, (320, 240))):
        Image.fromarray(rgb).save(stills / f"{index}.png")
    sizes = {"small.mp4": (320, 240), "720p.mkv": (1280, 720)}
    return [*(write_video(folder / name, scene(44, size)) for name, size in sizes.items()), stills]
