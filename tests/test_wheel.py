"""The wheel, built from a copy of the sources and used from outside the checkout. Nothing is downloaded."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from media import read_video, scene, write_video

ROOT = Path(__file__).parents[1]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
SCRATCH = shutil.ignore_patterns("__pycache__", "*.egg-info", "*.checkpoints", ".*")


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source, site = folder / "source", folder / "site"
    for place in PACKAGES.values():
        shutil.copytree(ROOT / place, source / place, ignore=SCRATCH)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip, offline = [sys.executable, "-m", "pip", "-q"], ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, "-w", folder, source], check=True)
    subprocess.run([*pip, "install", *offline, "--no-compile", "-t", site, *folder.glob("*.whl")], check=True)
    return site


@pytest.fixture
def run(site, tmp_path):
    """Run Python on the installed copy. It borrows the checkout's compiled kernels, to save a minute."""
    for cache in (ROOT / PACKAGES["handforest"]).rglob("__pycache__"):
        target = site / "handforest" / cache.relative_to(ROOT / PACKAGES["handforest"])
        shutil.copytree(cache, target, ignore=shutil.ignore_patterns("*.pyc"), dirs_exist_ok=True)
    write_video(tmp_path / "clip.mp4", scene(12, (320, 240)))

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site), "QT_QPA_PLATFORM": "offscreen"}
        command = [sys.executable, "-P", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    return run


def test_it_holds_every_file_of_the_packages(site):
    for package, place in PACKAGES.items():
        expected = files_in(site.parent / "source" / place)
        assert {path for path in files_in(site / package) if "__pycache__" not in path.parts} == expected


def test_its_command_finds_the_shipped_models_and_exports(run, site, tmp_path):
    [command] = site.glob("*/handforest" + ".exe" * (os.name == "nt"))
    assert all(name in run(command, "models") for name in ("hands", "paper", "depth"))
    run(command, "export", "clip.mp4", "--out", "results")
    assert len(read_video(tmp_path / "results" / "clip" / "overlay.mp4")[1]) == 12


def test_its_window_shows_an_overlay(run):
    assert run(ROOT / "tests" / "unattended.py", "clip.mp4").startswith("clip.mp4: ")


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's libraries from /proc")
def test_exporting_loads_no_display_library(run, site):
    script = """import handforest, handforest_app.cli.main as cli
cli.build_app()(["export", "clip.mp4", "-o", "results", "-f", "overlay,coco"], standalone_mode=False)
print(handforest.Segmenter().model.path, open("/proc/self/maps").read())"""
    words = run("-c", script).split()
    assert Path(words[1]).is_relative_to(site)
    system = {Path(word).name for word in words if word.startswith(("/usr/lib", "/lib"))}
    assert not [name for name in system if name.startswith(("libGL", "libX", "libxcb", "libglib", "libusb"))]
    assert not [word for word in words if "PyQt5" in word]
