"""Directions and rotations. A rotation is a (3, 3) array whose columns are its x, y and z axes."""

import math

import numpy as np
from numpy.typing import ArrayLike

X, Y, Z = np.eye(3)


def unit(vector: ArrayLike) -> np.ndarray:
    array = np.asarray(vector, float)
    return array / max(math.hypot(*array), 1e-12)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`np.cross` for one pair, which it does ten times faster."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def turn(axis: ArrayLike, degrees: float) -> np.ndarray:
    """The right-handed rotation about `axis`."""
    x, y, z = unit(axis)
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    angle = math.radians(degrees)
    return np.eye(3) + math.sin(angle) * skew + (1 - math.cos(angle)) * skew @ skew


def aim(y: ArrayLike, z: ArrayLike = (0.01, 0.02, 1.0)) -> np.ndarray:
    """The rotation whose y axis is along `y`, and whose z axis is as near to `z` as it can be."""
    y_axis = unit(y)
    x_axis = unit(cross(y_axis, unit(z)))
    return np.array([x_axis, y_axis, cross(x_axis, y_axis)]).T


def bearing(azimuth: float, elevation: float) -> np.ndarray:
    """The direction that is `azimuth` from z towards x, and `elevation` above the ground."""
    return turn(Y, azimuth) @ turn(X, -elevation) @ Z


def ripple(points: np.ndarray, wavelengths: ArrayLike, rng: np.random.Generator) -> np.ndarray:
    """Smooth noise of about unit size at (N, 3) points, with a wavelength for all axes or for each."""
    waves = rng.normal(size=(3, 6)) * 3.6 / np.reshape(wavelengths, (-1, 1))
    angles = (points @ waves + rng.uniform(0, 2 * np.pi, 6)).astype(np.float32)
    return np.sin(angles) @ np.full(6, 3**-0.5, np.float32)
