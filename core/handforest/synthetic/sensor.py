"""What cameras make of a drawn scene: depth with its noise, shadows and holes, and a colour picture."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numba import njit

from handforest.data.frames import Depth
from handforest.data.labels import Part
from handforest.synthetic.canvas import Canvas
from handforest.synthetic.mesh import LEFT_MARK, SLEEVE

_METRES_PER_UNIT = 0.001
_SLACK = 128  # noise is cut from a stored field that is this much larger than the picture


@dataclass(frozen=True)
class DepthSensor:
    """The defaults are those of a good sensor. `random` spans stereo, coded light and time of flight."""

    swell: int = 0  # pixels by which near things spread over far ones
    wobble: float = 0.0  # of edges, in pixels
    melt: float = 0.0  # steps in depth smaller than this are smoothed over, as stereo matching does
    smear: float = 1.3  # over about this many pixels
    baseline: float = 0.015  # sideways to the projector, whose shadows have no reading
    range: float = 8.0  # where a white surface that faces the sensor fades out
    mottle: float = 0.1  # how unevenly it fades
    fussiness: float = 0.0  # dark things, up to this brightness of 255, give patchy readings or none
    edge_loss: float = 0.0  # the share of readings lost at a step in depth
    grain: float = 0.0006  # noise from pixel to pixel, at 1 m
    waves: float = 0.0008  # noise over several pixels, at 1 m

    @classmethod
    def random(cls, rng: np.random.Generator) -> "DepthSensor":
        stereo = rng.random() < 0.55
        return cls(
            swell=rng.choice(3, p=(0.6, 0.28, 0.12)),
            wobble=rng.uniform(0, 0.9 if stereo else 0.5),
            melt=rng.uniform(0.01, 0.08) if stereo else rng.uniform(0, 0.015),
            smear=rng.uniform(1, 3) if stereo else 1.3,
            baseline=rng.uniform(-0.06, 0.06) * (rng.random() < 0.7),
            range=rng.uniform(3, 12) if stereo else 0.9 * 7 ** rng.random(),
            mottle=rng.uniform(0.05, 0.6),
            fussiness=0 if stereo else rng.uniform(0, 110),
            edge_loss=rng.choice((0, rng.random(), 1), p=(0.45, 0.3, 0.25)),
            grain=rng.uniform(0, 0.001 if stereo else 0.005),
            waves=rng.uniform(0, 0.004),
        )

    def capture(self, canvas: Canvas, rng: np.random.Generator) -> tuple[Depth, np.ndarray]:
        """The depth, and its (H, W) uint8 labels. A hole is background, and a sleeve is forearm."""
        depth, marks = self.capture_marks(canvas, rng)
        return depth, marks % LEFT_MARK

    def capture_marks(self, canvas: Canvas, rng: np.random.Generator) -> tuple[Depth, np.ndarray]:
        """As `capture`, with `LEFT_MARK` added to the labels of a left arm."""
        nearness, marks, shape = canvas.nearness, canvas.marks, canvas.marks.shape
        if self.swell:
            nearness, marks = _swell(nearness, marks, self.swell)
        if self.wobble:
            v, u = np.indices(shape, np.float32)
            u, v = (axis + np.float32(self.wobble) * _noise(shape, 1.5, rng) for axis in (u, v))
            nearness, marks = (
                cv2.remap(image, u, v, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
                for image in (nearness, marks)
            )
        depth = 1 / np.maximum(nearness, np.float32(0.05))
        if self.melt:
            depth = cv2.bilateralFilter(depth, 1 + 2 * round(1.5 * self.smear), self.melt, self.smear)
        way = np.s_[:, :: -1 if self.baseline < 0 else 1]  # the kernel's projector is on the right
        depth, marks, infrared = (
            np.ascontiguousarray(plane[way]) for plane in (depth, marks, canvas.rgb[..., 0])
        )
        units, labels = np.zeros_like(marks, np.uint16), np.zeros_like(marks)
        noises = _noise(shape, 0, rng), _noise(shape, 2.5, rng), _noise(shape, rng.choice((2.5, 7)), rng)
        faults = self.range, self.mottle, self.fussiness, self.edge_loss, self.grain, self.waves
        table = np.array([abs(self.baseline), *faults], np.float32)
        _measure(depth, marks, infrared, canvas.focal, noises, table, units, labels)
        units, labels = np.ascontiguousarray(units[way]), np.ascontiguousarray(labels[way])
        return Depth(units, _METRES_PER_UNIT, canvas.focal, canvas.focal), labels


def photograph(canvas: Canvas, rng: np.random.Generator) -> np.ndarray:
    """(H, W, 3) uint8 RGB, with soft shadows behind near things, a lens's blur and a little grain."""
    height, width = canvas.marks.shape
    small = cv2.resize(canvas.nearness, (160, 160 * height // width), interpolation=cv2.INTER_NEAREST)
    overhang = cv2.GaussianBlur(small, (0, 0), 3) - small
    shade = cv2.GaussianBlur(255 - np.clip(overhang * 220, 0, 45), (0, 0), 0.8).astype(np.uint8)
    shade = cv2.add(
        cv2.resize(shade, (width, height)), -2 * np.abs(_noise((height, width), 0, rng)), dtype=cv2.CV_8U
    )
    rgb = cv2.multiply(canvas.rgb, cv2.cvtColor(shade, cv2.COLOR_GRAY2RGB), scale=1 / 250)
    return cv2.GaussianBlur(rgb, (3, 3), 0.65)


@cache
def _field(shape: tuple[int, ...], blur: float) -> np.ndarray:
    white = np.random.default_rng(int(10 * blur)).standard_normal(np.add(shape, _SLACK), np.float32)
    field = cv2.GaussianBlur(white, (0, 0), blur) if blur else white
    return field / field.std()


def _noise(shape: tuple[int, ...], blur: float, rng: np.random.Generator) -> np.ndarray:
    """Gaussian noise of unit size, smooth over `blur` pixels."""
    top, left = rng.integers(_SLACK, size=2)
    return _field(shape, blur)[top : top + shape[0], left : left + shape[1]]


def _swell(nearness: np.ndarray, marks: np.ndarray, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """Give each pixel the reading and the label of whichever within `pixels` is nearest to the camera."""
    packed = np.floor(nearness * 20_000) * 16 + marks  # exact in float32, for the marks are below 16
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * pixels + 1,) * 2)
    packed = cv2.dilate(packed, disc).astype(np.int32)
    return (packed >> 4).astype(np.float32) / 20_000, (packed & 15).astype(np.uint8)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _measure(
    depth: np.ndarray,
    marks: np.ndarray,
    infrared: np.ndarray,
    focal: float,
    noises: tuple[np.ndarray, np.ndarray, np.ndarray],
    faults: np.ndarray,
    units: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Fill `units` and `labels` wherever enough of the projector's light comes back."""
    baseline, reach, mottle, fussiness, edge_loss, grain, waves = faults
    white, wavy, blotchy = noises
    height, width = depth.shape
    for v in range(height):
        above, below = max(v - 1, 0), min(v + 1, height - 1)
        lit_up_to = np.inf  # the projector's column; a nearer surface further right has taken those past it
        for u in range(width - 1, -1, -1):
            z = depth[v, u]
            column = u - baseline * focal / z
            shadowed, lit_up_to = column > lit_up_to + 0.5, min(lit_up_to, column)
            left, right = abs(depth[v, max(u - 1, 0)] - z), abs(depth[v, min(u + 1, width - 1)] - z)
            up, down = abs(depth[above, u] - z), abs(depth[below, u] - z)
            slope = (min(left, right) ** 2 + min(up, down) ** 2) * (focal / z) ** 2
            signal = (0.25 + infrared[v, u] / 340) * (reach / z) ** 2 / np.sqrt(1 + slope)
            dark = marks[v, u] == 0 and infrared[v, u] < fussiness * (1 + 0.3 * blotchy[v, u] + 0.1 * slope)
            if shadowed or dark or z > 10 or signal < 1 + mottle * (blotchy[v, u] + 0.4 * white[v, u]):
                continue
            at_step = max(left, right, up, down) > 0.06 * z + 0.03
            if edge_loss and at_step and wavy[v, u] < 5 * edge_loss - 2.5:  # from none to all of the noise
                continue
            z += grain * white[v, u] * (0.5 + 0.5 * z) + waves * wavy[v, u] * z * z
            units[v, u] = max(z / _METRES_PER_UNIT + 0.5, 1)
            labels[v, u] = marks[v, u] - (marks[v, u] % LEFT_MARK == SLEEVE) * (SLEEVE - Part.FOREARM.value)
