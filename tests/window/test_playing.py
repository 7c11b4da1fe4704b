"""Opening, replaying and losing sources, in the real window."""

import threading
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from numba import njit
from numba.extending import overload
from PIL import Image
from PyQt5.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PyQt5.QtGui import QDragEnterEvent, QDropEvent
from PyQt5.QtWidgets import QApplication

import handforest
from handforest.pipeline.segmenter import Segmenter
from handforest.sources import camera
from handforest.sources.demo import Demo
from handforest.sources.video import Video
from handforest_app.window.state import capture
from media import mjpeg_server, number_of, numbered, scene, write_video


@pytest.fixture(autouse=True)
def webcam(monkeypatch):
    """No camera can be attached here, so OpenCV's capture is replaced. It starts unplugged."""
    device = SimpleNamespace(plugged=False, properties={}, open=0, has_controls=True)

    class Capture:
        def __init__(self, *_):
            device.open += 1

        def isOpened(self):
            return True

        def set(self, key, value):
            device.properties[key] = value
            return device.has_controls

        def get(self, key):
            return device.properties.get(key, -1)

        def grab(self):
            threading.Event().wait(1 / 30)
            return device.plugged

        def retrieve(self):
            return True, scene()[0]

        def release(self):
            device.open -= 1

    listed = [SimpleNamespace(name="Desk Cam", index=2, vid=None, pid=None)]
    monkeypatch.setattr(camera, "enumerate_cameras", lambda _: listed if device.plugged else [])
    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    monkeypatch.setattr(capture, "RETRY_SECONDS", 0.05)
    return device


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    rest = Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(300, 300), *rest))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(300, 300), *rest))


def test_with_no_camera_the_empty_state_leads_to_the_demo(start):
    user = start()
    empty = user.window.stage.empty
    user.wait(lambda: empty.title.text() == "No camera was found")
    user.press("Return")
    picture = user.pause_at(70)
    assert user.window.stage.panes.badge.isVisible() and not empty.isVisible()
    assert picture.panes[0].segmenter.model.kind == "depth" and picture.panes[0].result.mask.any()


def test_the_first_camera_opens_and_survives_unplugging(start, webcam):
    webcam.plugged = True
    user = start()
    user.settle()
    assert user.window.windowTitle().startswith("Desk Cam")
    user.press("X")
    user.wait(lambda: webcam.properties.get(cv2.CAP_PROP_AUTO_WB) == 0)

    webcam.plugged = False
    user.wait(lambda: user.notices("Trying again"))
    webcam.plugged = True
    user.wait(lambda: not user.notices() and user.session.devices.camera.exposure_locked)

    user.session.devices.set_resolution((640, 480))
    user.settle()
    assert user.session.devices.camera.resolution == (640, 480)
    assert "Desk Cam" in [action.text() for action in user.window.menus.cameras.actions()]
    user.close()
    assert webcam.open == 0


def test_an_exposure_lock_that_the_camera_refuses_shows_as_off(start, webcam):
    webcam.plugged, webcam.has_controls = True, False
    user = start()
    user.settle()
    user.press("X")
    user.wait(lambda: user.notices("exposure cannot be locked"))
    assert not user.session.devices.exposure_locked


def test_a_file_that_cannot_be_opened_leaves_the_open_one(paused, clip, tmp_path):
    (tmp_path / "notes.png").write_text("not an image")
    source = paused.session.player.source
    drop(paused, tmp_path / "notes.png")
    paused.wait(lambda: paused.notices("notes.png"))
    assert (paused.session.player.spec, paused.session.player.source) == (clip, source)
    paused.press("Right")
    assert paused.settle().shot.frame.index == 4


def test_a_stalled_stream_gives_a_message_and_comes_back(start, monkeypatch):
    monkeypatch.setattr(capture, "STALL_SECONDS", 1.0)
    with mjpeg_server(scene(), stall_after=45) as url:  # each connection stalls after 45 frames
        user = start(url.replace("//", "//admin:secret@"))
        user.wait(lambda: user.notices("Trying again"))
        assert "no answer" in user.notices("Trying again")[0] and not user.notices("secret")
        stalled = user.session.screen.picture.shot
        user.wait(lambda: not user.notices("Trying again"))
        user.wait(lambda: user.session.screen.picture.shot.serial > stalled.serial + 3)
        user.close()
    assert "secret" not in user.session.preferences.path.read_text()


def test_stepping_and_seeking_are_exact(start, tmp_path):
    user = start(write_video(tmp_path / "count.mp4", numbered(60)))

    def shown():
        return number_of(user.settle().shot.frame.rgb)

    user.settle()
    user.press("Space")
    assert not user.session.player.playing
    user.press("Home", "Right", "Right", "Right", "Left")
    assert shown() == 2
    user.press("End")
    assert shown() == 59
    user.slide(user.window.stage.transport.timeline, 0.5)
    assert shown() == user.window.stage.transport.timeline.value() in (29, 30)

    user.will_answer("37")
    user.press("Ctrl+G")
    assert shown() == 37
    assert user.window.stage.transport.position.text() == "0:01.23 · 37 / 59"


def test_a_paused_window_reads_only_the_frame_that_it_shows(paused, monkeypatch):
    """Reading ahead would make a video drop the frames that it keeps for the next step back."""
    read, decode = [], Video._frame
    monkeypatch.setattr(Video, "_frame", lambda video, index: read.append(index) or decode(video, index))
    for _ in range(2):
        paused.press("Left")
        paused.settle()
    assert read == [2, 1]


def test_a_clip_loops_or_stops_at_its_end(paused):
    user, player, seen = paused, paused.session.player, []
    user.session.screen.changed.connect(lambda: seen.append(player.position))
    user.press(">", "Space")
    assert user.session.preferences.now.speed == 2
    user.wait(lambda: (np.diff(seen) < 0).any())
    user.press("O")
    user.wait(lambda: not player.playing)
    assert user.settle().shot.frame.index == 11
    seen.clear()
    user.press("<", "<", "<", "Space")  # from the end, it plays again from the start
    user.wait(lambda: seen and seen[-1] < 11 and player.playing)


def test_dropped_files_open_and_a_bad_one_is_named(start, tmp_path):
    for index in (2, 10):
        Image.fromarray(scene()[index]).save(tmp_path / f"frame{index}.png")
    (tmp_path / "notes.mp4").write_text("not a video")
    user = start()
    drop(user, tmp_path / "notes.mp4")
    user.wait(lambda: user.notices("notes.mp4"))
    assert user.window.stage.empty.isVisible() and user.session.player.spec is None

    drop(user, tmp_path)
    assert user.settle().shot.frame.name == "frame2" and not user.session.player.playing
    user.press("Right")
    assert user.settle().shot.frame.name == "frame10" and not user.notices()

    drop(user, tmp_path / "frame2.png")
    assert np.array_equal(user.settle().shot.frame.rgb, scene()[2])
    assert not user.window.stage.transport.isVisible()


def test_the_picture_plays_while_kernels_compile(paused, monkeypatch):
    user, compiled, painted = paused, threading.Event(), []
    real = Segmenter.frame

    def slow_to_compile():
        pass

    @overload(slow_to_compile)
    def implement():
        compiled.wait()
        return lambda: None

    def picture(self, image):
        if not compiled.is_set():
            njit(lambda: slow_to_compile())()
        return real(self, image)

    monkeypatch.setattr(Segmenter, "frame", picture)
    user.canvas.painted.connect(lambda _: painted.append(user.session.screen.picture))
    user.press("Space")
    try:
        user.wait(lambda: sum(each.panes[0].result is None for each in painted) > 5)
        assert user.notices("Compiling")
    finally:
        compiled.set()
    user.wait(lambda: painted[-1].panes[0].result and not user.notices())


def test_a_failing_model_is_reported_and_not_shown_as_no_hands(paused, monkeypatch):
    def fail(self, image):
        raise OSError("out of memory")

    monkeypatch.setattr(Segmenter, "frame", fail)
    paused.press("Right")
    paused.wait(lambda: paused.notices("out of memory") and paused.session.player.position == 4)
    paused.wait(lambda: paused.session.screen.picture.panes[0].result is None)


def test_a_stream_opens_by_its_address(start):
    user = start()
    with mjpeg_server(scene()) as url:
        user.press("Ctrl+U")
        dialog = user.dialog()
        user.type(url[:4])
        user.press("Return")
        assert dialog.isVisible()
        user.type(url[4:])
        user.press("Return")
        assert user.settle() and user.session.player.source.live
        user.close()


def test_fine_detail_is_averaged_when_a_large_frame_is_shrunk(start, tmp_path):
    stripes = np.zeros((2160, 3840, 3), np.uint8)
    stripes[:, ::2] = 200
    Image.fromarray(stripes).save(tmp_path / "4k.png", compress_level=1)
    user = start(tmp_path / "4k.png")
    user.session.preferences.set_style(opacity=0)
    user.settle()
    assert all(abs(user.sees(x, 1000)[0] - 100) < 3 for x in range(500, 600, 7))


def test_a_paused_window_paints_nothing(paused, qtbot):
    qtbot.wait(100)
    with qtbot.assertNotEmitted(paused.canvas.painted, wait=500):
        pass


def test_a_recording_of_the_demo_plays_while_its_renderer_compiles(start, monkeypatch):
    compiled, draw = threading.Event(), Demo._frame
    monkeypatch.setattr(Demo, "_frame", lambda demo, index: compiled.wait() and draw(demo, index))
    user = start("demo")
    screen = user.session.screen
    try:
        screen.report_compiling(True)
        user.wait(lambda: screen.picture and screen.picture.shot.frame.index > 3)
        assert user.notices("Compiling") and user.canvas.isVisible()
    finally:
        screen.report_compiling(False)
        compiled.set()
    assert user.settle().shot.frame.depth is not None


def test_a_frame_that_stays_on_screen_has_the_labels_of_an_export(start, tmp_path):
    clip = write_video(tmp_path / "long.mp4", [rgb for rgb in scene(10, (320, 240)) for _ in range(4)])
    with handforest.open(clip) as source:
        straight = list(handforest.Segmenter().stream(source))
    user = start(clip)
    for index in (35, 34, 33, 7, 8, 22):
        user.pause_at(index)
        assert np.array_equal(
            user.session.screen.picture.panes[-1].result.probability, straight[index].probability
        )
