import os
import shutil
import subprocess
import sys
import threading

import cv2
import pytest

from desktop import User
from handforest_app.window.launch import start_qt
from media import scene, write_video


@pytest.fixture(scope="session")
def qapp():
    """Qt on a 1366x768 Xvfb of its own, which ends when this process does."""
    if sys.platform == "linux":
        assert shutil.which("Xvfb"), "the window's tests need Xvfb; `python3 run.py test` installs it"
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-terminate"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
    interval, threads = sys.getswitchinterval(), cv2.getNumThreads()
    yield start_qt()
    sys.setswitchinterval(interval)
    cv2.setNumThreads(threads)


@pytest.fixture
def start(qtbot, monkeypatch):
    """Open a window, with the arguments of `open_window`. Closing it must end its threads."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    users = []

    def start(*request):
        users.append(User(qtbot, *request))
        return users[-1]

    yield start
    for user in users:
        user.close()
        user.window.deleteLater()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith(("window", "recorder"))]


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Twelve frames of rendered hands, 320x240."""
    name = "hands & co.mp4" if sys.platform == "win32" else "hands & <b>co.mp4"
    return write_video(tmp_path_factory.mktemp("clip") / name, scene(12, (320, 240)))


@pytest.fixture
def paused(start, clip):
    user = start(clip)
    user.pause_at(3)
    return user
