"""Make the manual's pictures from the real window playing the synthetic demo, and its two recordings.

xvfb-run -a -s "-screen 0 1366x768x24" python docs/screenshots.py
"""

import os
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from PyQt5.QtCore import QEventLoop, QTimer

from handforest import Segmenter
from handforest.data.labels import Part
from handforest.exporting.encoding import H264, Encoder, create_video
from handforest.sources.demo import Demo
from handforest.synthetic.animation import SHOT_SECONDS
from handforest.views import Style, render
from handforest_app.window.launch import open_window, start_qt
from handforest_app.window.state.trailer import RECORDING
from handforest_app.window.widgets.main_window import MainWindow

FOLDER = Path(__file__).parent / "pictures"
FRAME = 15


def wait() -> None:
    QTimer.singleShot(500, (loop := QEventLoop()).quit)
    loop.exec()


def settle(window: MainWindow) -> None:
    session = window.session
    while True:
        wait()
        if session.screen.has_result and not (session.jobs.running or session.notices.current):
            return


def save(window: MainWindow, name: str) -> None:
    settle(window)
    FOLDER.mkdir(exist_ok=True)
    window.grab().save(str(FOLDER / f"{name}.jpg"), quality=88)


def record_trailer() -> None:
    """The demo's first shot, which the window plays while the renderer compiles."""
    small = replace(H264, options={"crf": "27"})
    with Demo("colour") as demo, create_video(RECORDING, H264.container) as container:
        encoder = Encoder(container, small, (640, 480), demo.fps, threads=0)
        for frame in islice(demo, round(SHOT_SECONDS * demo.fps)):
            encoder.add(frame.rgb, frame.time)
        encoder.finish()


def record_animation() -> None:
    """The README's: the view Hands, on colour and on depth."""
    pictures = []
    with Demo() as demo:
        stream = Segmenter("rgbd").follow()
        for frame in demo:
            result = stream.push(frame)
            if frame.index % 3 == 0 and abs(frame.time - SHOT_SECONDS) < 4:
                sides = [render(frame, result, Style(view="hands", on_depth=on)) for on in (False, True)]
                pictures.append(
                    Image.fromarray(np.hstack(sides)).resize((896, 336), Image.Resampling.LANCZOS)
                )
    first, *rest = pictures
    first.save(FOLDER / "hands.webp", save_all=True, append_images=rest, duration=100, loop=0, quality=40)


def main() -> None:
    record_trailer()
    record_animation()
    _app = start_qt()
    window = open_window("demo")
    window.showNormal()
    window.resize(1200, 720)
    session = window.session
    while not session.screen.has_result:
        wait()
    session.player.play(False)
    session.player.seek(FRAME)
    settle(window)
    session.selection.next()
    save(window, "window")
    session.selection.clear()
    session.preferences.set(beside=False)

    window.side_bar.setCurrentIndex(2)
    session.preferences.set_style(on_depth=True)
    settle(window)
    hand = max(session.screen.picture.panes[0].result.hands, key=lambda hand: hand.area)
    session.inspector.pick(hand.centre, -1)
    save(window, "inspect")

    window.side_bar.setCurrentIndex(1)
    session.preferences.set_style(on_depth=False)
    settle(window)
    x, y = hand.centre
    for part, start, end in (
        (Part.PALM, (x - 12, y + 5), (x - 8, y + 40)),
        (Part.BACKGROUND, (125, 85), (145, 130)),
    ):
        session.labeller.pick(part=part)
        session.labeller.press(start)
        session.labeller.drag(end)
        session.labeller.release()
    save(window, "label")
    window.close()
    session.join(10)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HANDFOREST_HOME"] = home
        main()
