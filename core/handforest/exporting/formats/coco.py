"""COCO annotations: an image for each frame, and a run-length mask for each hand."""

import json
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from pycocotools import mask as coco_mask

from handforest.data.boxes import Box
from handforest.data.frames import Frame
from handforest.data.labels import DIGITS, N_LANDMARKS
from handforest.exporting.formats.base import Format, Notes, class_names, class_of
from handforest.exporting.formats.hand_notes import hand_json
from handforest.exporting.job import ExportJob, Row
from handforest.results.segmentation import Segmentation

_JOINTS = [f"{digit} {joint}" for digit in DIGITS for joint in ("base", "middle joint", "last joint", "tip")]
_CATEGORY = {
    "supercategory": "person",
    "keypoints": ["wrist", *_JOINTS],
    "skeleton": [[number - 1 if number % 4 != 2 else 1, number] for number in range(2, N_LANDMARKS + 1)],
}


class Coco(Format):
    has_ids = has_classes = True

    def write(self, job: ExportJob, frame: Frame, result: Segmentation) -> list[dict[str, Any]]:
        return [
            hand_json(hand) | {"counts": run_lengths(hand.pixels, hand.box, result.shape)}
            for hand in result.hands
        ]

    def join(self, job: ExportJob, notes: Notes, path: Path) -> None:
        ids = count(1)
        annotations = (
            _annotation(next(ids), row, hand, 1 + class_of(hand["side"], job.classes))
            for row, hands in notes
            for hand in row.named(hands)
        )
        categories = [
            {"id": n, "name": name} | _CATEGORY for n, name in enumerate(class_names(job.classes), 1)
        ]
        with path.open("w", encoding="ascii") as file:
            info = {"description": "Hands, model-labelled by handforest", "mirrored": job.mirrored}
            file.write(f'{{"info": {json.dumps(info)}, "licenses": [],\n')
            file.write(f'"categories": {json.dumps(categories)},\n"images": ')
            _write_list(file, (_image(job, row) for row in job.rows() if not row.loss))
            file.write(',\n"annotations": ')
            _write_list(file, annotations)
            file.write("}\n")


def run_lengths(mask: np.ndarray, box: Box, shape: tuple[int, int]) -> str:
    """COCO's string for a bool mask that fills `box` in a frame of `shape`. Only the box is read."""
    height, width = shape
    changes = np.flatnonzero(np.diff(mask, axis=0, prepend=False, append=False))
    y, x = np.divmod(changes, box.width)
    # COCO counts down the columns. A run that goes on at the top of the next gives one place twice.
    places, repeats = np.unique((box.x + x) * height + box.y + y, return_counts=True)
    counts = np.diff(np.union1d(places[repeats == 1], height * width), prepend=0)
    return coco_mask.frPyObjects({"size": shape, "counts": counts.tolist()}, *shape)["counts"].decode()


def _image(job: ExportJob, row: Row) -> dict[str, Any]:
    image = {
        "id": row.index + 1,
        "file_name": row.file if job.has_image_files else f"{row.name}.png",
        "width": row.width,
        "height": row.height,
    }
    return image | {"frame": row.index, "time": round(row.time, 6)} if job.sequence else image


def _annotation(number: int, row: Row, hand: dict[str, Any], category: int) -> dict[str, Any]:
    points = hand["landmarks"] or [(-1, -1)] * N_LANDMARKS
    keypoints = [(x, y, 1) if 0 <= x < row.width and 0 <= y < row.height else (0, 0, 0) for x, y in points]
    return {
        "id": number,
        "image_id": row.index + 1,
        "category_id": category,
        "iscrowd": 0,
        "track_id": hand["id"],
        "bbox": hand["box"],
        "area": hand["area"],
        "segmentation": {"size": [row.height, row.width], "counts": hand["counts"]},
        **{key: hand[key] for key in ("side", "score", "wrist", "fingertips")},
        "keypoints": [value for point in keypoints for value in point],
        "num_keypoints": sum(point[2] for point in keypoints),
    }


def _write_list(file: TextIO, items: Iterable[Any]) -> None:
    """Write a JSON list without holding it in memory."""
    file.write("[")
    for position, item in enumerate(items):
        file.write((",\n" if position else "\n") + json.dumps(item))
    file.write("\n]")
