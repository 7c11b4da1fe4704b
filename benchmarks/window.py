"""The real window on a 720p clip and larger ones: frame rate, delay, controls, idling and start-up.

    python benchmarks/window.py [MODEL]

On Linux with no display it runs itself under a 1366x768 Xvfb.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handforest_app.window.widgets.main_window import MainWindow

SIZE = 1280, 720
LARGER = {"1080p": (1920, 1080), "4K": (3840, 2160)}
PLAY_SECONDS = 10
REPEATS = 60
PATIENCE = 300  # seconds
SEEK_STEP = 137  # frames


def wait(seconds: float) -> None:
    from PyQt5.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(1e3 * seconds), loop.quit)
    loop.exec()


def until_painted(window: "MainWindow", act: Callable[[], object], shown: Callable[[], object]) -> float:
    """The seconds from `act` to the end of the first painting after which `shown` holds."""
    from PyQt5.QtCore import QEventLoop, QTimer

    loop, painted = QEventLoop(), window.stage.panes.canvas.painted
    connection = painted.connect(lambda _: loop.quit() if shown() else None)
    start = time.perf_counter()
    act()
    QTimer.singleShot(1000 * PATIENCE, lambda: loop.exit(1))
    if loop.exec():
        sys.exit(f"nothing was painted in {PATIENCE} s")
    painted.disconnect(connection)
    return time.perf_counter() - start


def await_overlay(window: "MainWindow") -> None:
    screen = window.session.screen
    until_painted(window, lambda: None, lambda: screen.has_result)


def spread(seconds: list[float]) -> str:
    import numpy as np

    return "{:.1f} ms, {:.1f} ms".format(*np.percentile(seconds, [50, 99]) * 1e3)


def row(what: str, result: str) -> None:
    print(f"| {what} | {result} |", flush=True)


def write_clip(path: Path, size: tuple[int, int], n_frames: int) -> Path:
    """Real clips, enlarged to `size`; without the datasets, the demo."""
    import cv2

    import handforest
    from handforest.exporting.encoding import H264, Encoder, create_video
    from handforest.support.files import data_folder

    specs = sorted((data_folder() / "video").glob("technique2-*.mp4"))[:3] or ["demo:colour"]
    frames = (frame for spec in specs for frame in handforest.open(spec))
    with create_video(path, H264.container) as container:
        encoder = Encoder(container, H264, size, 30, threads=0)
        for index, frame in enumerate(islice(frames, n_frames)):
            encoder.add(cv2.resize(frame.rgb, size), index / 30)
        encoder.finish()
    return path


def play(window: "MainWindow", what: str) -> None:
    from handforest_app.window.state.meter import frame_rate

    meter = window.session.meter
    wait(1.5)
    meter.reset()
    wait(PLAY_SECONDS)
    readings = list(meter.readings)
    row(what, f"{frame_rate(readings):.1f} fps, {meter.dropped} of {len(readings) + meter.dropped} dropped")
    row("&emsp;capture to painted overlay", spread([reading.delay for reading in readings]))


def repeat(window: "MainWindow", what: str, act: Callable[[int], object]) -> None:
    session, times = window.session, []

    def shown() -> bool:
        picture = session.screen.picture
        return bool(
            picture and picture.setup == session.screen.inference.setup and not session.player.seeking
        )

    for step in range(REPEATS):
        wait(0.02 + step % 7 * 0.005)  # at any moment between two frames
        times.append(until_painted(window, lambda step=step: act(step), shown))
    row(what, spread(times))


def measure_decoding(clip: Path) -> None:
    """The same seeks with no window and no model."""
    import handforest

    times = []
    with handforest.open(clip) as source:
        for step in range(REPEATS):
            start = time.perf_counter()
            source.seek(step * SEEK_STEP % source.length)
            source.read()
            times.append(time.perf_counter() - start)
    row("&emsp;decoding alone, with a keyframe every 5 s", spread(times))


def measure_window(clip: Path, model: str | None) -> None:
    from handforest_app.window.launch import open_window, start_qt

    _app = start_qt()
    window = open_window(clip, {}, model)
    session, threshold = window.session, window.side_bar.tune.threshold.slider
    await_overlay(window)
    row(f"720p at 30 fps, model `{session.tuning.current.name}`", "Result (times: median, 99th percentile)")
    print("|---|---|")
    play(window, "Playing")
    window.side_bar.setCurrentIndex(3)
    play(window, "Playing with the speed plots open")
    window.side_bar.setCurrentIndex(0)
    repeat(window, "Slider to its effect, playing", lambda step: threshold.setValue(40 + step % 20))
    session.player.play(False)
    repeat(window, "Slider to its effect, paused", lambda step: threshold.setValue(40 + step % 20))
    repeat(
        window,
        "Seek to a painted overlay",
        lambda step: session.player.seek(step * SEEK_STEP % session.player.length),
    )
    measure_decoding(clip)
    repeat(window, "Step back", lambda step: session.player.step(-1))

    wait(1)
    cpu = time.process_time()
    wait(4)
    row("Paused", f"{(time.process_time() - cpu) / 4:.2%} of a core")

    window.side_bar.setCurrentIndex(1)
    session.labeller.press((100, 300))
    repeat(window, "Brush move to painted", lambda step: session.labeller.drag((100 + 15 * step, 300)))
    session.labeller.release()
    window.side_bar.setCurrentIndex(0)

    for name, size in LARGER.items():
        session.player.close()
        session.player.open(write_clip(clip.with_stem(name), size, 60))
        await_overlay(window)
        play(window, f"Playing {name}")
    window.close()
    session.join(10)


def measure_timeline() -> None:
    """Ten hours at 30 fps, with two hands whose tracks each last ten seconds."""
    import numpy as np

    from handforest.review import edits
    from handforest.review.doubts import Timeline
    from handforest.review.tracks import ROW, Tracks

    n_frames = 10 * 3600 * 30
    rows, places = np.zeros(2 * n_frames, ROW), np.arange(2 * n_frames)
    rows["frame"], rows["id"], rows["side"] = places // 2, places // 600 * 2 + places % 2, places % 2 * 2 - 1
    rows["x"], rows["size"], rows["score"] = 300 * (places % 2), 80, 0.9
    tracks, start = Tracks(rows, range(n_frames), 30), time.perf_counter()
    timeline = Timeline.of(edits.edited(tracks, [edits.swap(tracks, 1000, 150_000)])[0])
    row("Ten hours: an edit to its new timeline, in the background", f"{time.perf_counter() - start:.2f} s")
    start = time.perf_counter()
    timeline.binned(0, n_frames, 1200)
    row("Ten hours: the timeline's pixels, after a zoom", f"{1e3 * (time.perf_counter() - start):.1f} ms")


def start_once(clip: Path, model: str | None, launched: float) -> None:
    """In a new process: print the seconds to the first picture and overlay, and the pictures between."""
    from handforest_app.cli.main import build_app

    build_app()
    from handforest_app.window.launch import open_window, start_qt

    _app = start_qt()
    window, times = open_window(clip, {}, model), []
    window.stage.panes.canvas.painted.connect(lambda _: times.append(time.time() - launched))
    await_overlay(window)
    print(times[0], times[-1], len(window.session.meter.readings))
    window.close()
    window.session.join(60)


def measure_start(clip: Path, model: str | None, what: str, **environment: str) -> None:
    command = [sys.executable, __file__, "--start", str(clip), model or "", str(time.time())]
    output = subprocess.check_output(command, env=os.environ | environment, text=True)
    picture, overlay, count = map(float, output.split())
    rate = count / (overlay - picture) if overlay > picture else 0
    row(what, f"picture after {picture:.1f} s, overlay after {overlay:.1f} s, {rate:.0f} fps between")


def ensure_display() -> None:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.execvp("xvfb-run", ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", sys.executable, *sys.argv])


def main(args: list[str]) -> None:
    ensure_display()
    if args[:1] == ["--start"]:
        start_once(Path(args[1]), args[2] or None, float(args[3]))
        return
    model = args[0] if args else None
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANDFOREST_HOME"] = folder
        clip = write_clip(Path(folder) / "clip.mp4", SIZE, 450)
        measure_window(clip, model)
        measure_start(clip, model, "Warm start")
        measure_start(clip, model, "First start, while kernels compile", NUMBA_CACHE_DIR=f"{folder}/cold")
        cache, start = {"NUMBA_CACHE_DIR": f"{folder}/compiled"}, time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "handforest_app", "compile"], env=os.environ | cache, check=True
        )
        row("`handforest compile`", f"{time.perf_counter() - start:.0f} s")
        measure_start(clip, model, "First start after that", **cache)
        measure_timeline()


if __name__ == "__main__":
    main(sys.argv[1:])
