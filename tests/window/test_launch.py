"""The `handforest` command as a process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from handforest.datasets.listing import list_samples
from handforest.errors import HandforestError
from handforest_app import system
from handforest_app.cli import demo as demo_command
from handforest_app.cli.main import build_app
from media import wait_until

COMMAND = [sys.executable, "-m", "handforest_app"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about X11 and Linux's libraries")


@linux_only
def test_it_opens_a_clip_and_ends_cleanly_on_ctrl_c(qapp, clip, home):
    with subprocess.Popen([*COMMAND, clip, "--k", "2"], stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: (home / "window.json").exists() or process.poll() is not None)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1] and process.returncode == 0
    assert clip.name in (home / "window.json").read_text()


@linux_only
def test_with_no_display_it_says_so_and_does_not_abort():
    environment = {
        key: value for key, value in os.environ.items() if "DISPLAY" not in key and "QT_" not in key
    }
    done = subprocess.run([*COMMAND, "demo"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "needs a display" in done.stderr


@linux_only
def test_a_missing_library_gives_the_install_line(monkeypatch):
    monkeypatch.setattr(system, "WINDOW", (system.Need("libnot-here.so.1", "libnot-here1", "not-here"),))
    with pytest.raises(HandforestError, match=r"[Ii]nstall.*not-here"):
        build_app()(["open"], standalone_mode=False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("typo.mp4", "typo.mp4: no such file"),
        ("--model nonesuch", "nonesuch"),
        ("--k 99", "k: "),
        ("--model paper --stride 999", "stride: "),
    ],
)
def test_a_wrong_argument_is_refused_before_any_window(arguments, cause):
    with pytest.raises(HandforestError, match=cause):
        build_app()(["open", *arguments.split()], standalone_mode=False)


def test_the_demo_writes_datasets_with_no_window(tmp_path):
    demo_command.command(dataset=tmp_path, frames=5)
    assert {list_samples(tmp_path / kind / "train")[0].kind for kind in ("colour", "depth")} == {
        "colour",
        "depth",
    }


def test_a_home_that_cannot_be_written_is_mentioned_once(start, clip, home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("HANDFOREST_HOME", str(home / "file"))
    user = start(clip)
    user.wait(lambda: user.notices("cannot be remembered"))
    user.settle()
    user.press("Esc", "M")
    user.close()
    assert not user.notices("cannot be remembered")


def test_the_default_model_labels_a_frame_in_a_new_process(qapp, clip):
    """On Windows this depends on the order in which libraries load."""
    script = Path(__file__).parents[1] / "unattended.py"
    done = subprocess.run([sys.executable, script, clip], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.startswith(f"{clip.name}: "), done.stderr
