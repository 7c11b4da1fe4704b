"""The Linux libraries that Qt and the RealSense SDK load, and the line that installs them.

`run.py` imports this before anything is installed, so it uses only the standard library.
"""

import ctypes
import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from typing import NamedTuple


class Need(NamedTuple):
    file: str  # a shared library, or a program's path; dnf and zypper install by this name
    debian: str
    arch: str


WINDOW = (
    Need("libGL.so.1", "libgl1", "libglvnd"),
    Need("libX11-xcb.so.1", "libx11-xcb1", "libx11"),
    Need("libXext.so.6", "libxext6", "libxext"),
    Need("libdbus-1.so.3", "libdbus-1-3", "dbus"),
    Need("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    Need("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    Need("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    Need("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
    Need("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    Need("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
    Need("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
    Need("libxcb-render.so.0", "libxcb-render0", "libxcb"),
    Need("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
    Need("libxcb-shm.so.0", "libxcb-shm0", "libxcb"),
    Need("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
    Need("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
    Need("libxcb-xinerama.so.0", "libxcb-xinerama0", "libxcb"),
    Need("libxcb-xkb.so.1", "libxcb-xkb1", "libxcb"),
    Need("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
)
REALSENSE = (
    Need("libudev.so.1", "libudev1", "systemd-libs"),
    Need("libusb-1.0.so.0", "libusb-1.0-0", "libusb"),
)
TESTS = (Need("/usr/bin/Xvfb", "xvfb", "xorg-server-xvfb"),)


def missing(needs: Iterable[Need]) -> list[Need]:
    """Those of `needs` that this machine lacks. On other systems the wheels bring everything."""
    return [need for need in needs if sys.platform == "linux" and not _present(need.file)]


def install_commands(needs: list[Need]) -> list[list[str]]:
    """The commands that install `needs` when root runs them; none under an unknown package manager."""
    provided = [need.file if _is_program(need.file) else f"{need.file}()(64bit)" for need in needs]
    commands = {
        "apt-get": [["update"], ["install", "-y", *(need.debian for need in needs)]],
        "dnf": [["install", "-y", *provided]],
        "zypper": [["install", "-y", *provided]],
        "pacman": [["-S", "--needed", "--noconfirm", *sorted({need.arch for need in needs})]],
    }
    manager = next(filter(shutil.which, commands), None)
    return [[manager, *arguments] for arguments in commands[manager]] if manager else []


def advice(needs: list[Need]) -> str:
    """What to tell a user who lacks `needs`."""
    sudo = "sudo " if os.geteuid() else ""
    line = " && ".join(sudo + shlex.join(command) for command in install_commands(needs))
    if not line:
        return f"install the system packages that provide {', '.join(need.file for need in needs)}"
    return f"some system packages are missing. Install them with: {line}"


def _is_program(file: str) -> bool:
    return file.startswith("/")


def _present(file: str) -> bool:
    if _is_program(file):
        return shutil.which(file.rpartition("/")[2]) is not None
    try:
        ctypes.CDLL(file)
    except OSError:
        return False
    return True
