"""Depth images, and the `camera.yaml` that says what their numbers mean."""

import math
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image
from pydantic import Field

from handforest.data.frames import Depth, Kind, is_deep
from handforest.data.images import images_of, is_deep_file, list_images, open_image, read_image
from handforest.errors import InputError, SourceError
from handforest.support.files import atomic
from handforest.support.schema import Schema, read_yaml, write_yaml

CAMERA_FILE = "camera.yaml"
COLOUR_FOLDER = "colour"  # beside the depth images or their folder: aligned colour, under the same names
DEPTH_FOLDERS = ("images", "depth")
Encoding = Literal["plain", "nyu"]
_SUFFIXES = (".png", ".tif", ".tiff", ".pgm")
_ANY_CAMERA = 0.01, 100.0  # metres; a depth image with no reading between these has the wrong unit


class DepthCamera(Schema):
    version: Literal[1] = 1
    metres_per_unit: float = Field(gt=0)
    fx: float = Field(gt=0)  # in pixels
    fy: float = Field(gt=0)
    cx: float | None = None  # by default the middle of the picture
    cy: float | None = None
    encoding: Encoding = "plain"  # "nyu": an RGB PNG, with the high byte in green and the low byte in blue

    def depth(self, units: np.ndarray, path: Path) -> Depth:
        """What `units` mean, which were read from `path`."""
        depth = Depth(units, self.metres_per_unit, self.fx, self.fy, self.cx, self.cy)
        if not depth.reaches(*_ANY_CAMERA) and (metres := depth.readings()).size:
            raise SourceError(
                f"{path}: at {self.metres_per_unit:g} m per unit its depth runs from {metres.min():.3g} to "
                f"{metres.max():.3g} m, so the unit is wrong; millimetres are 0.001"
            )
        return depth


def _home(path: Path) -> Path:
    """The folder that describes an image or a folder of images: a dataset's is above `images/`."""
    folder = (path if path.is_dir() else path.parent).absolute()
    return folder.parent if folder.name in DEPTH_FOLDERS and not (folder / CAMERA_FILE).is_file() else folder


def camera_file(path: Path) -> Path | None:
    """The `camera.yaml` of an image, a folder of images or a dataset."""
    file = _home(path) / CAMERA_FILE
    return file if file.is_file() else None


def is_depth(path: Path) -> bool:
    return camera_file(path) is not None


def _candidates(path: Path) -> list[Path]:
    is_pair = (path / "depth").is_dir() and (path / COLOUR_FOLDER).is_dir()
    images = images_of(path) or (list_images(path / "depth") if is_pair else [])
    return [image for image in images if image.suffix.lower() in _SUFFIXES]


def colour_images(depth_image: Path) -> dict[str, Path]:
    """The aligned colour of the depth images in one folder, by their stems."""
    folder = depth_image.absolute().parent
    places = [folder, *[folder.parent] * (folder.name in DEPTH_FOLDERS)]
    found = next((colour for place in places if (colour := place / COLOUR_FOLDER).is_dir()), None)
    return {path.stem: path for path in list_images(found)} if found else {}


def read_aligned(path: Path, depth: Depth) -> np.ndarray:
    rgb = read_image(path)
    if rgb.shape[:2] != depth.array.shape:
        raise SourceError(f"{path} is not the size of its depth image, so the two are not aligned")
    return rgb


def depth_images(path: Path) -> list[Path]:
    """The images of a file, folder or dataset that may be depth. Only a PNG may have it packed in colour."""
    images = _candidates(path)
    return [image for image in images if image.suffix.lower() == ".png" or is_deep_file(image)] or images


def holds_depth(path: Path, kind: Kind | None, described: bool) -> bool:
    """Whether an image, a folder of them or a dataset is depth. It is `described` if the user said so."""
    first = _candidates(path)[:8]
    if described or is_depth(path):
        return bool(first)
    return kind is None and bool(first) and all(map(is_deep_file, first))


def find_camera(
    path: Path,
    metres_per_unit: float | None = None,
    fx: float | None = None,
    fy: float | None = None,
    encoding: Encoding | None = None,
) -> DepthCamera:
    """The camera of an image or folder: its `camera.yaml`, overridden by the options that are given."""
    file = camera_file(path)
    values = (read_yaml(file) if file else None) or {}
    if not isinstance(values, dict):
        raise InputError(f"{file}: expected keys and values")
    options = {
        "metres_per_unit": metres_per_unit,
        "fx": fx,
        "fy": fx if fy is None else fy,
        "encoding": encoding,
    }
    values |= {key: value for key, value in options.items() if value is not None}
    for key, meaning, option in (("metres_per_unit", "unit", "--unit"), ("fx", "focal length", "--focal")):
        if key not in values:
            hint = "" if values else "; if it is a grey photograph, save it with 8 bits"
            raise SourceError(
                f"{path}: the depth's {meaning} is unknown: give {option}, or {key} in {CAMERA_FILE}{hint}"
            )
    return DepthCamera.check({"fy": values["fx"]} | values, file or path)


def read_depth(path: Path, camera: DepthCamera | None = None) -> Depth:
    camera = camera or find_camera(path)
    with open_image(path) as image:
        mode, deep, pixels = image.mode, is_deep(image), np.array(image)
        if deep and image.format == "PPM":  # Pillow stretches a PGM's values to fill 16 bits
            pixels = np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED))
    if camera.encoding == "nyu":
        if mode not in ("RGB", "RGBA"):
            raise SourceError(f"{path}: NYU's encoding needs an RGB PNG, and this one is not")
        pixels = pixels[..., 1].astype(np.uint16) << 8 | pixels[..., 2]
    elif not deep:
        raise SourceError(
            f"{path}: not a 16-bit grey PNG, TIFF or PGM; if depth is packed in green and blue, give --nyu"
        )
    return camera.depth(pixels.astype(pixels.dtype.newbyteorder("="), copy=False), path)


def write_depth(path: Path, depth: Depth) -> None:
    """Save a 16-bit PNG, and its folder's `camera.yaml` if it has none. A folder holds only one camera."""
    units = np.nan_to_num(depth.array, posinf=0, neginf=0)
    unit = depth.metres_per_unit
    if units.dtype.kind == "f":
        units, unit = np.round(units * (unit / 0.001)), 0.001
    if units.min() < 0 or units.max() > np.iinfo(np.uint16).max:
        raise InputError(f"{path}: depths of {units.min():g} to {units.max():g} units do not fit in 16 bits")
    values = {"version": 1, "metres_per_unit": float(unit), "fx": float(depth.fx), "fy": float(depth.fy)}
    middle = Depth(units, 1, 1, 1)
    if (depth.cx, depth.cy) != (middle.cx, middle.cy):
        values |= {"cx": float(depth.cx or 0), "cy": float(depth.cy or 0)}
    if file := camera_file(path):
        kept = find_camera(path)
        stored = kept.model_dump(exclude_none=True)  # an older folder has no centre
        same = all(math.isclose(stored.get(key, value), value, rel_tol=1e-5) for key, value in values.items())
        if not same or kept.encoding != "plain":
            raise InputError(f"{file} describes another camera; keep this frame in a folder of its own")
    else:
        write_yaml(_home(path) / CAMERA_FILE, values)
    with atomic(path) as partial:
        Image.fromarray(units.astype(np.uint16)).save(partial, "PNG", compress_level=1)
