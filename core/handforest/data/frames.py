"""What goes into the pipeline: colour arrays, depth images and the frames that carry them."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import PIL.Image

from handforest.errors import InputError

Kind = Literal["colour", "depth"]  # what a frame may hold, and what a model may need

Position = tuple[float, float, float]  # metres from the camera: to the right, down and ahead

MAX_SIDE = 16384
MAX_PIXELS = 64_000_000


def check_size(width: int, height: int) -> None:
    """Refuse a frame that is empty or past the documented limits."""
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE and width * height <= MAX_PIXELS):
        raise InputError(
            f"a frame of {width}x{height} is outside the limits: "
            f"1 to {MAX_SIDE} pixels a side and {MAX_PIXELS // 10**6} megapixels in all"
        )


def is_deep(image: PIL.Image.Image) -> bool:
    """Whether it is grey of more than 8 bits, as depth is. Pillow would convert it by clipping at 255."""
    return image.mode[0] in "IF"


def as_rgb(image: object) -> np.ndarray:
    """Return `image` as contiguous (H, W, 3) uint8. Grey is repeated and alpha is dropped."""
    if isinstance(image, PIL.Image.Image):
        if is_deep(image):
            raise InputError(
                f"a Pillow image of mode {image.mode} has no set white: scale it to 8 bits, "
                "or give depth as handforest.Depth"
            )
        image = image.convert("RGB")
    array = np.asarray(image)
    if array.dtype != np.uint8 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))):
        raise InputError(
            f"expected an (H, W, 3) uint8 RGB array with values 0 to 255, not {array.dtype} {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    array = np.atleast_3d(array)
    return np.repeat(array, 3, axis=2) if array.shape[2] == 1 else np.ascontiguousarray(array[..., :3])


@dataclass(frozen=True, eq=False)
class Depth:
    """A depth image and the camera that took it."""

    array: np.ndarray  # (H, W) in units; 0, or NaN in a float array, where there is no reading
    metres_per_unit: float
    fx: float  # focal lengths, in pixels
    fy: float
    cx: float | None = None  # the pixel on the lens's axis; by default the middle of the picture
    cy: float | None = None

    def __post_init__(self) -> None:
        array = np.asarray(self.array)
        if array.ndim != 2 or array.dtype.kind not in "uif":
            raise InputError(f"expected an (H, W) array of depths, not {array.dtype} {array.shape}")
        check_size(array.shape[1], array.shape[0])
        for name in ("metres_per_unit", "fx", "fy"):
            if not 0 < getattr(self, name) < math.inf:
                raise InputError(f"{name} must be a number above 0, not {getattr(self, name)}")
        object.__setattr__(self, "array", array)
        for name, side in (("cx", array.shape[1]), ("cy", array.shape[0])):
            if getattr(self, name) is None:
                object.__setattr__(self, name, (side - 1) / 2)
            elif not math.isfinite(getattr(self, name)):
                raise InputError(f"{name} must be a number, not {getattr(self, name)}")

    def position(self, x: float, y: float, metres: float) -> Position:
        """What is seen at a pixel, if it lies `metres` ahead."""
        assert self.cx is not None and self.cy is not None
        return (x - self.cx) * metres / self.fx, (y - self.cy) * metres / self.fy, metres

    def point_at(self, x: float, y: float) -> Position | None:
        """`None` at a hole, and outside the picture."""
        height, width = self.array.shape
        if not (-0.5 <= x < width - 0.5 and -0.5 <= y < height - 0.5):
            return None
        metres = float(self.array[int(y + 0.5), int(x + 0.5)]) * self.metres_per_unit
        return self.position(float(x), float(y), metres) if 0 < metres < math.inf else None

    def readings(self) -> np.ndarray:
        """(n,) metres: those of the pixels that have one."""
        return self.array[(self.array > 0) & (self.array < math.inf)] * self.metres_per_unit

    def reaches(self, near: float, far: float) -> bool:
        """Whether any reading is from `near` to `far` metres. A sample of the pixels usually tells."""
        least, most = near / self.metres_per_unit, far / self.metres_per_unit
        samples = self.array[::8, ::8], self.array
        return any(((units > 0) & (units >= least) & (units <= most)).any() for units in samples)


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture from a source. When it has both, colour is aligned to depth."""

    index: int  # from 0 at the start of the source
    time: float  # seconds from the start of the source
    rgb: np.ndarray | None = None  # (H, W, 3) uint8
    depth: Depth | None = None
    name: str | None = None  # an image file's stem; None for video and cameras

    @property
    def shape(self) -> tuple[int, int]:
        """Height and width."""
        pixels = self.depth.array if self.depth else self.rgb
        assert pixels is not None
        return pixels.shape[0], pixels.shape[1]

    @property
    def holds(self) -> frozenset[Kind]:
        held: dict[Kind, object] = {"colour": self.rgb, "depth": self.depth}
        return frozenset(kind for kind, pixels in held.items() if pixels is not None)

    @property
    def colour(self) -> np.ndarray:
        """`rgb`, for code that was promised it."""
        assert self.rgb is not None
        return self.rgb


Image = np.ndarray | Depth | Frame  # what a `Segmenter` takes


def as_frame(image: Image) -> Frame:
    """A frame that holds something, with any colour as `as_rgb` gives it."""
    if isinstance(image, Depth):
        return Frame(0, 0.0, depth=image)
    if not isinstance(image, Frame):
        return Frame(0, 0.0, as_rgb(image))
    if image.depth and image.rgb is None:
        return image
    frame = replace(image, rgb=as_rgb(image.rgb))
    if frame.colour.shape[:2] != frame.shape:
        raise InputError("the frame's colour and depth differ in size, so they are not aligned")
    return frame


def in_words(kinds: frozenset[Kind]) -> str:
    return " and ".join(sorted(kinds))


def main_kind(kinds: frozenset[Kind]) -> Kind:
    """The picture that is labelled, where there are both."""
    return "depth" if "depth" in kinds else "colour"
