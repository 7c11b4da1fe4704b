"""A YOLO segmentation dataset: each frame, and one polygon for each hand in it."""

from pathlib import Path

import cv2
import numpy as np

from handforest.data.frames import Frame
from handforest.data.segmentation import Segmentation
from handforest.exporting.formats.base import Format, Notes, frame_name
from handforest.exporting.formats.hand_notes import hand_masks
from handforest.exporting.job import Job
from handforest.views import picture


class Yolo(Format):
    def write(self, job: Job, frame: Frame, result: Segmentation) -> None:
        images, labels = job.work / self.output / "images", job.work / self.output / "labels"
        images.mkdir(parents=True, exist_ok=True)
        labels.mkdir(exist_ok=True)
        bgr = cv2.cvtColor(picture(frame, job.style), cv2.COLOR_RGB2BGR)
        jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 95))[1]
        (images / f"{frame_name(frame)}.jpg").write_bytes(jpeg.data)
        lines = []
        for hand, mask in hand_masks(result):
            shares = (polygon(mask) + hand.box[:2] + 0.5) / result.shape[::-1]  # the centres of the pixels
            lines.append("0" + " %.6f" * shares.size % tuple(shares.ravel().tolist()) + "\n")
        (labels / f"{frame_name(frame)}.txt").write_text("".join(lines), "ascii")

    def join(self, job: Job, notes: Notes, path: Path) -> None:
        (path / "data.yaml").write_text("train: images\nval: images\nnames:\n  0: hand\n", "ascii")


def polygon(piece: np.ndarray) -> np.ndarray:
    """The outline of one connected bool piece, as (n, 2) x and y with n at least 3.

    YOLO has no holes, so each hole is joined to the outline by a cut of no width.
    """
    contours, hierarchy = cv2.findContours(piece.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    is_hole = hierarchy[0, :, 3] >= 0
    outline = contours[int(is_hole.argmin())][:, 0]
    holes = [contour[:, 0] for contour, hole in zip(contours, is_hole, strict=True) if hole]
    for hole in sorted(holes, key=lambda hole: hole[:, 0].min()):
        # Cut leftwards from the hole's leftmost point. Whatever lies that way is already in the outline.
        hole = np.roll(hole, -hole[:, 0].argmin(), axis=0)
        x, y = hole[0]
        at = np.where((outline[:, 1] == y) & (outline[:, 0] <= x), outline[:, 0], -1).argmax()
        outline = np.concatenate([outline[: at + 1], hole, hole[:1], outline[at:]])
    turns = (outline - np.roll(outline, 1, axis=0) != np.roll(outline, -1, axis=0) - outline).any(axis=1)
    corners = outline[turns] if turns.any() else outline
    return np.resize(corners, (max(len(corners), 3), 2))
