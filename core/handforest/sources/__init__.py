"""Where frames come from. Each kind of source is imported only when it is opened."""

import os
import re
from pathlib import Path

from handforest.data.frames import Kind
from handforest.data.images import is_image, list_images, open_image
from handforest.errors import SourceError
from handforest.sources.base import Source
from handforest.sources.depth_files import is_depth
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
    kind: "colour" reads 16-bit grey PNGs as pictures; otherwise a folder of them is depth.
    unit, focal, nyu: metres per unit, focal length in pixels and NYU's packing, for depth PNGs.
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

        return Stream(text, name_of(text), timeout)
    path = expand_home(text)
    if is_live(spec):
        from handforest.sources.camera import Camera

        return Camera(text, resolution)
    if not (path.is_file() or path.is_dir()):
        raise SourceError(f"{path}: no such file or folder")
    if path.suffix.lower() in RECORDING_SUFFIXES:
        from handforest.sources.realsense_file import RealSenseFile

        return RealSenseFile(path)
    if not (path.is_dir() or is_image(path)):
        from handforest.sources.video import Video

        return Video(path, threads)
    if _holds_depth(path, kind, described=unit is not None or focal is not None or nyu):
        from handforest.sources.depth_folder import DepthFolder

        return DepthFolder(
            path, metres_per_unit=unit, fx=focal, encoding="nyu" if nyu else None, sequence=sequence
        )
    from handforest.sources.stills import Stills

    return Stills(path, sequence)


def is_live(spec: Spec) -> bool:
    """Whether `spec` can only be a camera or a stream: it is no file, folder or demo."""
    if not isinstance(spec, str):
        return isinstance(spec, int)
    path = expand_home(spec) if spec else ""  # pathlib reads "" as ".", and raises on an overlong URL
    return spec not in DEMOS and not (os.path.isfile(path) or os.path.isdir(path))  # noqa: PTH112, PTH113


def name_of(spec: Spec) -> str:
    """`spec` for a message. A URL loses its password and its query, which may hold one."""
    text = str(spec)
    return re.sub(r"(?<=://).*@", "", text).partition("?")[0] if "://" in text else text


def _holds_depth(path: Path, kind: Kind | None, described: bool) -> bool:
    """Whether an image, or a folder of images, is depth."""
    images = list_images(path) if path.is_dir() else [path]
    if images and not any(image.suffix.lower() == ".png" for image in images):
        return False
    if is_depth(path) or described or kind == "depth":
        return True
    return kind is None and path.is_dir() and bool(images) and all(map(_is_deep_grey, images[:8]))


def _is_deep_grey(path: Path) -> bool:
    try:
        with open_image(path) as image:
            return image.mode.startswith("I")
    except SourceError:  # reported when its turn comes to be read
        return False
