"""What live and recorded RealSense sources share: loading the SDK, and turning its frames into ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np

from handforest.data.frames import Depth
from handforest.errors import SourceError

_TO_RGB = {
    "rgb8": None,
    "bgr8": cv2.COLOR_BGR2RGB,
    "rgba8": cv2.COLOR_RGBA2RGB,
    "bgra8": cv2.COLOR_BGRA2RGB,
    "yuyv": cv2.COLOR_YUV2RGB_YUYV,
    "uyvy": cv2.COLOR_YUV2RGB_UYVY,
}
_KNOTS = 25  # along each side of the grid on which the SDK projects depth pixels into the colour picture
_NEAR, _FAR = 0.4, 2.0  # metres at which it does so


def load_sdk() -> Any:
    try:
        import pyrealsense2
    except ImportError as error:
        raise SourceError(f"RealSense needs the package pyrealsense2, which did not load: {error}") from None
    return pyrealsense2


@contextmanager
def sdk_errors(what: str) -> Iterator[None]:
    """The SDK raises `RuntimeError` for every fault, often over several lines."""
    try:
        yield
    except RuntimeError as error:
        raise SourceError(f"{what}: {' '.join(str(error).split())}") from None


def is_colour(stream: Any) -> bool:
    """Whether a stream profile is colour that `Converter` can read."""
    return stream.stream_type() == load_sdk().stream.color and stream.format().name in _TO_RGB


class Converter:
    """Copies a device's frames out of the SDK, which drops new frames while old ones are held.

    Colour is aligned to depth as `rs.align` would. That needs both in one frameset, which a recording
    does not give for every frame, and it leaves black wherever the depth has a hole.
    """

    def __init__(self, device: Any, depth: Any, colour: Any = None) -> None:
        """`depth` and `colour` are stream profiles."""
        self._unit = float(f"{device.first_depth_sensor().get_depth_scale():.6g}")  # stored as float32
        self._lens = depth.as_video_stream_profile().get_intrinsics()
        if colour is not None:
            self._to_rgb = _TO_RGB[colour.format().name]
            near, far = (self._project(depth, colour, distance) for distance in (_NEAR, _FAR))
            self._parallax = (near - far) / np.float32(1 / _NEAR - 1 / _FAR)  # (2, H, W), pixels times metres
            self._far = far

    def depth(self, frame: Any) -> Depth:
        return Depth(
            np.array(frame.get_data()),
            self._unit,
            self._lens.fx,
            self._lens.fy,
            self._lens.ppx,
            self._lens.ppy,
        )

    def colour(self, frame: Any, depth: Depth) -> np.ndarray:
        """The colour of each depth pixel. A hole is taken to be far away."""
        pixels = np.asarray(frame.get_data())
        if self._to_rgb is not None:
            pixels = cv2.cvtColor(pixels.view(np.uint8).reshape(*pixels.shape[:2], -1), self._to_rgb)
        metres = np.where(depth.array > 0, depth.array * np.float32(self._unit), np.float32(_FAR))
        u, v = self._far + self._parallax * (1 / metres - np.float32(1 / _FAR))
        return cv2.remap(pixels, u, v, cv2.INTER_LINEAR)

    def _project(self, depth: Any, colour: Any, distance: float) -> np.ndarray:
        """(2, H, W) float32: where each depth pixel falls in the colour picture, if it is `distance` away."""
        rs = load_sdk()
        shift, lens = depth.get_extrinsics_to(colour), colour.as_video_stream_profile().get_intrinsics()
        sides = self._lens.width, self._lens.height
        us, vs = (np.linspace(0, side - 1, _KNOTS) for side in sides)
        points = (rs.rs2_deproject_pixel_to_point(self._lens, [u, v], distance) for v in vs for u in us)
        knots = [
            rs.rs2_project_point_to_pixel(lens, rs.rs2_transform_point_to_point(shift, p)) for p in points
        ]
        across, down = (
            np.array([np.interp(np.arange(side), places, row) for row in np.eye(_KNOTS)])
            for side, places in zip(sides, (us, vs), strict=True)
        )
        return (down.T @ np.transpose(knots).reshape(2, _KNOTS, _KNOTS) @ across).astype(np.float32)
