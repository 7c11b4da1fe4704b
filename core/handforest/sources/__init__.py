"""Where frames come from. Each kind of source is imported only when it is opened."""

import os
from pathlib import Path
from typing import Any

from handforest.data.frames import Kind
from handforest.data.images import is_image
from handforest.errors import SourceError
from handforest.sources.address import name_of
from handforest.sources.base import Source
from handforest.sources.depth_files import holds_depth
from handforest.support.files import expand_home

__all__ = ["DEMOS", "RECORDING_SUFFIXES", "Kind", "Source", "Spec", "is_live", "name_of", "open"]

Spec = int | str | Path
DEMOS = ("demo", "demo:colour")
RECORDING_SUFFIXES = (".bag", ".db3")


def open(
    spec: Spec = 0,
    *,
    resolution: tuple[int, int] | None = None,
    sequence: bool = False,
    kind: Kind | None = None,
    unit: float | None = None,
    focal: float | None = None,
    nyu: bool = False,
    timeout: float = 5.0,
    threads: int = 0,
) -> Source:
    """Open a camera (index or name), file, folder, URL, "realsense", "realsense:SERIAL" or "demo".

    resolution: the (width, height) to ask of a camera.
    sequence: a folder's colour images are consecutive frames, not unrelated stills.
    kind: "colour" reads 16-bit and floating-point grey as pictures; otherwise it is depth.
    unit, focal, nyu: metres per unit, focal length in pixels and NYU's packing, for depth files.
    timeout: seconds after which a silent stream counts as lost.
    threads: how many decode a video file; 0 means one for each core.
    """
    text = str(spec)
    is_word = isinstance(spec, str)  # a Path always means a file, even one called "demo"
    if is_word and text in DEMOS:
        from handforest.sources.demo import Demo

        return Demo("colour" if text == "demo:colour" else kind or "depth")
    if is_word and text.partition(":")[0] == "realsense":
        from handforest.sources.realsense import RealSenseCamera

        return RealSenseCamera(text.partition(":")[2] or None)
    if is_word and "://" in text:
        from handforest.sources.stream import Stream

        return Stream(text, timeout)
    path = expand_home(text)
    if is_live(spec):
        from handforest.sources.camera import Camera

        return Camera(text, resolution)
    if not (path.is_file() or path.is_dir()):
        raise SourceError(f"{path}: no such file or folder")
    if path.suffix.lower() in RECORDING_SUFFIXES:
        from handforest.sources.realsense_file import RealSenseFile

        return RealSenseFile(path)
    if path.suffix.lower() == ".exr" and path.is_file():
        raise SourceError(f"{path}: EXR is not read; save depth as a TIFF or 16-bit PNG, and colour as a PNG")
    camera: dict[str, Any] = {"metres_per_unit": unit, "fx": focal, "encoding": "nyu" if nyu else None}
    described = kind == "depth" or any(value is not None for value in camera.values())
    if not (path.is_dir() or is_image(path)):
        from handforest.sources.depth_video import open_video

        return open_video(path, threads, kind, described, camera)
    if holds_depth(path, kind, described):
        from handforest.sources.depth_folder import DepthFolder

        return DepthFolder(path, sequence=sequence, **camera)
    from handforest.sources.stills import Stills

    return Stills(path, sequence, deep_grey=kind == "colour")


def is_live(spec: Spec) -> bool:
    """Whether `spec` can only be a camera or a stream: it is no file, folder or demo."""
    if not isinstance(spec, str):
        return isinstance(spec, int)
    path = expand_home(spec) if spec else ""  # pathlib reads "" as ".", and raises on an overlong URL
    return spec not in DEMOS and not (os.path.isfile(path) or os.path.isdir(path))  # noqa: PTH112, PTH113
