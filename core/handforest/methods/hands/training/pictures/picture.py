"""A picture with every label that the networks learn, in a form that can be warped and pasted."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.labels import N_LANDMARKS, Part, is_hand

NO_LANDMARKS = np.full((N_LANDMARKS, 2), np.nan, np.float32)


class Mark(NamedTuple):
    """One hand of a picture."""

    centre: np.ndarray  # (2,) x and y of the centre of mass, up to the wrist
    size: float  # the root of that area
    side: int  # -1 for left, 1 for right and 0 for unknown
    landmarks: np.ndarray  # (21, 2), NaN where unknown

    def warped(self, matrix: np.ndarray) -> "Mark":
        turn, shift = matrix[:, :2], matrix[:, 2]
        area = float(turn[0, 0] * turn[1, 1] - turn[0, 1] * turn[1, 0])
        side = self.side if area > 0 else -self.side
        return Mark(
            turn @ self.centre + shift, self.size * abs(area) ** 0.5, side, self.landmarks @ turn.T + shift
        )


@dataclass(eq=False)
class Picture:
    rgb: np.ndarray  # (H, W, 3) uint8
    parts: np.ndarray  # (H, W) uint8 `Part`s. Here `HAND` is never forearm
    owners: np.ndarray  # (H, W) uint8: 1 plus the index of the hand that a pixel goes with, as a sleeve does
    hands: list[Mark]
    is_cutout: bool = False  # whether only the pixels with an owner are of use

    @classmethod
    def empty(cls, rgb: np.ndarray) -> "Picture":
        parts, owners = np.zeros((2, *rgb.shape[:2]), np.uint8)
        return cls(rgb, parts, owners, [])

    def warped(self, matrix: np.ndarray, side: int) -> "Picture":
        """A square under a (2, 3) affine map. What comes from outside is unknown."""
        size, nearest = (side, side), cv2.INTER_NEAREST
        return replace(
            self,
            rgb=cv2.warpAffine(self.rgb, matrix, size, borderMode=cv2.BORDER_REPLICATE),
            parts=cv2.warpAffine(self.parts, matrix, size, flags=nearest, borderValue=OUTSIDE),
            owners=cv2.warpAffine(self.owners, matrix, size, flags=nearest),
            hands=[hand.warped(matrix) for hand in self.hands],
        )

    def cover(self, rgb: np.ndarray, where: np.ndarray) -> None:
        """Hide the pixels of a bool mask behind something that is no hand."""
        blend(self.rgb, rgb, soft(where))
        self.parts[where], self.owners[where] = Part.BACKGROUND, 0

    def skin(self, index: int | None = None) -> np.ndarray:
        """The bool mask of one hand and its forearm, or of all."""
        return is_hand(self.parts) if index is None else is_hand(self.parts) & (self.owners == index + 1)


OUTSIDE = 254  # in `parts`, until a crop's backdrop is filled in


def measure(mask: np.ndarray) -> tuple[np.ndarray, float]:
    """A bool mask's centre and size, as in `Mark`."""
    moments = cv2.moments(mask.view(np.uint8), True)
    return np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1), moments["m00"] ** 0.5


def soft(mask: np.ndarray) -> np.ndarray:
    """A bool mask as float32 shares, with the soft edge that a lens gives."""
    return cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.6)


def blend(rgb: np.ndarray, other: np.ndarray, share: np.ndarray) -> None:
    """Move `rgb` towards `other`, in place, by (H, W) float32 shares."""
    rgb[:] = cv2.blendLinear(other, rgb, share, 1 - share)
