"""run.py's decisions. The commands that it would run are recorded, and nothing is installed."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest

from handforest_app import system

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's package managers")


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    for name in ("run.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CI", raising=False)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    spec.loader.exec_module(run := importlib.util.module_from_spec(spec))
    commands = []

    def succeeds(*command):
        commands.append(" ".join(map(str, command)))
        run.PROGRAMS.mkdir(parents=True, exist_ok=True)
        run.PYTHON.touch()
        return True

    def launch(*args):
        commands.clear()
        run.main(list(args))
        return commands

    monkeypatch.setattr(run, "succeeds", succeeds)
    monkeypatch.setattr(os, "execv", lambda _, command: succeeds(*command))
    for group in ("WINDOW", "REALSENSE", "TESTS"):
        monkeypatch.setattr(system, group, ())
    launch.run = run
    return launch


def test_it_installs_once_and_again_when_the_project_changes(launcher, tmp_path):
    make, install, compiling, start = launcher("clip.mp4")
    assert compiling.endswith("handforest_app compile")
    assert (
        " venv " in make and install.endswith(f"-e {tmp_path}") and start.endswith("handforest_app clip.mp4")
    )
    assert len(launcher()) == 1
    with (tmp_path / "pyproject.toml").open("a") as file:
        file.write("\n")
    assert "pip install" in launcher()[0]


def test_it_takes_only_wheels_and_says_so_where_there_are_none(launcher, tmp_path):
    assert "--only-binary :all:" in launcher()[1]
    (tmp_path / "pyproject.toml").write_text("")
    launcher.run.succeeds = lambda *command: False
    with pytest.raises(SystemExit, match=r"^[^\n]*for Python 3\.\d+.* no wheel .*install\.md[^\n]*$"):
        launcher()


def test_the_tests_get_their_extras(launcher, monkeypatch):
    launcher()
    install, _, start = launcher("test", "-x")
    assert install.endswith("[test]") and start.endswith("pytest -x")
    assert len(launcher()) == len(launcher("test")) == 1
    monkeypatch.setenv("CI", "1")
    assert launcher("test")[0].endswith("[lint,locator,test]")


def test_missing_libraries_are_installed_or_else_named(launcher, monkeypatch, capsys):
    monkeypatch.setattr(system, "WINDOW", (system.Need("libnot-here.so.1", "libnot-here1", "not-here"),))
    monkeypatch.setattr(shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert "apt-get install -y libnot-here1" in launcher()

    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit):
        launcher("test")
    assert "sudo apt-get update && sudo apt-get install -y libnot-here1" in capsys.readouterr().err
