"""A YOLO segmentation dataset: each frame, and one polygon for each hand in it."""

from pathlib import Path

import cv2
import numpy as np

from handforest.data.frames import Frame
from handforest.exporting.formats.base import Format, Notes, class_names, class_of, frame_name
from handforest.exporting.job import Classes, ExportJob, Row
from handforest.results.segmentation import Segmentation
from handforest.support.files import link
from handforest.views import Style, picture


class Yolo(Format):
    other_stems = ("data",)
    has_classes = True

    def shows_ids(self, style: Style, classes: Classes) -> bool:
        return classes == "sides"

    def write(self, job: ExportJob, frame: Frame, result: Segmentation) -> list[str]:
        bgr = cv2.cvtColor(picture(frame, job.style), cv2.COLOR_RGB2BGR)
        jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 95))[1]
        self._image(job.work, frame_name(frame)).write_bytes(jpeg.data)
        centres = ((polygon(hand.pixels) + hand.box[:2] + 0.5) / result.shape[::-1] for hand in result.hands)
        return [" %.6f" * shares.size % tuple(shares.ravel().tolist()) for shares in centres]

    def reuse(self, job: ExportJob, row: Row) -> None:
        link(self._image(job.work.parent, row.name), self._image(job.work, row.name))

    def join(self, job: ExportJob, notes: Notes, path: Path) -> None:
        (path / "labels").mkdir(exist_ok=True)
        for row, outlines in notes:
            classes = (class_of(name["side"], job.classes) for name in row.names)
            lines = "".join(f"{number}{outline}\n" for number, outline in zip(classes, outlines, strict=True))
            (path / "labels" / f"{row.name}.txt").write_text(lines, "ascii")
        (path / "data.yaml").write_text(data_yaml(job.classes, "images", "images"), "ascii")

    def _image(self, folder: Path, name: str) -> Path:
        (folder / self.output / "images").mkdir(parents=True, exist_ok=True)
        return folder / self.output / "images" / f"{name}.jpg"


def data_yaml(classes: Classes, train: str, val: str) -> str:
    names = "".join(f"  {number}: {name}\n" for number, name in enumerate(class_names(classes)))
    return f"train: {train}\nval: {val}\nnames:\n{names}"


def polygon(pixels: np.ndarray) -> np.ndarray:
    """The outline of a bool mask, as (n, 2) x and y with n at least 3.

    YOLO has no holes and no second piece, so each is joined to the outline by a cut of no width.
    """
    contours, hierarchy = cv2.findContours(pixels.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    parents = hierarchy[0, :, 3]
    outline, *others = (
        _with_holes(
            contours[piece][:, 0],
            [contours[hole][:, 0] for hole in np.flatnonzero(parents == piece).tolist()],
        )
        for piece in np.flatnonzero(parents < 0).tolist()
    )
    for other in others:
        step = 1 + max(len(outline), len(other)) // 256  # the nearest of so many points is near enough
        gaps = np.square(outline[::step, None] - other[::step]).sum(axis=2)
        at, start = (step * index for index in divmod(int(gaps.argmin()), gaps.shape[1]))
        outline = _spliced(outline, at, np.roll(other, -start, axis=0))
    turns = (outline - np.roll(outline, 1, axis=0) != np.roll(outline, -1, axis=0) - outline).any(axis=1)
    corners = outline[turns] if turns.any() else outline
    return np.resize(corners, (max(len(corners), 3), 2))


def _with_holes(outline: np.ndarray, holes: list[np.ndarray]) -> np.ndarray:
    for hole in sorted(holes, key=lambda hole: hole[:, 0].min()):
        # Cut leftwards from the hole's leftmost point. Whatever lies that way is already in the outline.
        hole = np.roll(hole, -hole[:, 0].argmin(), axis=0)
        x, y = hole[0]
        at = np.where((outline[:, 1] == y) & (outline[:, 0] <= x), outline[:, 0], -1).argmax()
        outline = _spliced(outline, int(at), hole)
    return outline


def _spliced(outline: np.ndarray, at: int, loop: np.ndarray) -> np.ndarray:
    return np.concatenate([outline[: at + 1], loop, loop[:1], outline[at:]])
