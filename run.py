#!/usr/bin/env python3
"""Run handforest from this checkout, in an environment of its own. Needs only Python 3.11 or later.

python3 run.py [ARGS]               the same as `handforest ARGS`; with none, open the window
python3 run.py test [PYTEST ARGS]   run the tests
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = VENV / "handforest-installed.txt"  # a digest of what was installed, then the extras
OLDEST_PYTHON = (3, 11)

sys.path.insert(0, str(ROOT / "app"))


def say(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    """Run a set-up command. Its output goes to standard error, since `handforest live` may be piped."""
    return subprocess.run(command, stdout=sys.stderr).returncode == 0


def as_root(commands: list[list[str]]) -> None:
    """Run `commands` if this user may. sudo asks for a password only on a terminal."""
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    if not sudo or shutil.which("sudo"):
        for command in commands:
            say(" ".join(sudo + command))
            succeeds(*sudo, *command)


def make_environment() -> None:
    say(f"making {VENV}")
    create = (sys.executable, "-m", "venv", "--clear", str(VENV))
    if succeeds(*create):
        return
    if shutil.which("apt-get"):  # Debian and Ubuntu ship Python without venv's pip
        package = f"python3.{sys.version_info.minor}-venv"
        as_root([["apt-get", "update"], ["apt-get", "install", "-y", package]])
    if not succeeds(*create):
        sys.exit(f"run.py: could not make {VENV}; the lines above say why")


def install_project(extras: set[str]) -> bool:
    """Install the project with `extras`, unless it is up to date. Return whether anything was done."""
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    installed = STAMP.read_text().split() if STAMP.exists() and PYTHON.exists() else []
    if installed[:1] == [digest] and extras <= set(installed[1:]):
        return False
    if not installed:
        make_environment()
    if installed[:1] == [digest]:
        extras = extras | set(installed[1:])
    target = f"{ROOT}[{','.join(sorted(extras))}]" if extras else str(ROOT)
    say("installing handforest and its dependencies; this takes a minute or two, once")
    # The newest release of a dependency may have no wheel for this system, and would be built from source.
    pip = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--only-binary", ":all:")
    if not succeeds(*pip, "-e", target):
        here = f"Python {platform.python_version()} on {platform.platform(terse=True)} {platform.machine()}"
        sys.exit(
            f"run.py: pip could not install the project for {here}. If the lines above find no version "
            "of a package, it has no wheel for this system: docs/install.md lists those that work"
        )
    say("compiling, so that the first start need not; this takes about a minute, once")
    succeeds(PYTHON, "-P", "-m", "handforest_app", "compile")
    STAMP.write_text(" ".join([digest, *sorted(extras)]))
    return True


def install_system_packages(testing: bool) -> None:
    from handforest_app import system

    needs = system.WINDOW + system.REALSENSE + (system.TESTS if testing else ())
    if lacking := system.missing(needs):
        as_root(system.install_commands(lacking))
    if lacking := system.missing(needs):
        say(system.advice(lacking))
        if testing:
            sys.exit(1)


def main(args: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"run.py: handforest needs Python 3.11 or later; this is {sys.version.split()[0]}")
    testing = args[:1] == ["test"]
    extras = {"test"} if testing else set()
    if testing and os.environ.get("CI"):
        extras |= {"lint", "locator"}
    if install_project(extras) or testing:
        install_system_packages(testing)
    if testing:
        os.chdir(ROOT)
    arguments = ["pytest", *args[1:]] if testing else ["handforest_app", *args]
    command = [str(PYTHON), "-P", "-m", *arguments]
    if os.name == "nt":  # there, exec returns to the shell at once and loses the exit status
        sys.exit(subprocess.run(command).returncode)
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
