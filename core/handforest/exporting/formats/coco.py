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
from handforest.data.segmentation import Segmentation
from handforest.exporting.formats.base import Format, Notes
from handforest.exporting.formats.hand_notes import describe, hand_masks, with_ids
from handforest.exporting.job import Job, Row


class Coco(Format):
    def write(self, job: Job, frame: Frame, result: Segmentation) -> list[dict[str, Any]]:
        return [
            describe(hand) | {"counts": run_lengths(mask, hand.box, result.shape)}
            for hand, mask in hand_masks(result)
        ]

    def join(self, job: Job, notes: Notes, path: Path) -> None:
        ids = count(1)
        annotations = (
            _annotation(next(ids), row, hand) for row, hands in with_ids(job, notes) for hand in hands
        )
        with path.open("w", encoding="ascii") as file:
            file.write('{"info": {"description": "Hands, model-labelled by handforest"}, "licenses": [],\n')
            file.write('"categories": [{"id": 1, "name": "hand", "supercategory": "person"}],\n"images": ')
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


def _image(job: Job, row: Row) -> dict[str, Any]:
    own_file = Path(row.file).stem == row.name or row.file == row.name
    image = {
        "id": row.index + 1,
        "file_name": row.file if own_file else f"{row.name}.png",
        "width": row.width,
        "height": row.height,
    }
    return image | {"frame": row.index, "time": round(row.time, 6)} if job.sequence else image


def _annotation(number: int, row: Row, hand: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": number,
        "image_id": row.index + 1,
        "category_id": 1,
        "iscrowd": 0,
        "track_id": hand["id"],
        "bbox": hand["box"],
        "area": hand["area"],
        "segmentation": {"size": [row.height, row.width], "counts": hand["counts"]},
    }


def _write_list(file: TextIO, items: Iterable[Any]) -> None:
    """Write a JSON list without holding it in memory."""
    file.write("[")
    for position, item in enumerate(items):
        file.write((",\n" if position else "\n") + json.dumps(item))
    file.write("\n]")
