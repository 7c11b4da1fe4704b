"""Formats that list each frame's hands: a CSV table, and COCO annotations."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from pycocotools import mask as coco_mask

from handforest.boxes import Box
from handforest.exporting.formats.base import Format, Notes
from handforest.exporting.job import Job, Row
from handforest.frames import Frame
from handforest.hands import Hand, Tracker, label_hands
from handforest.segmentation import Segmentation
from handforest.spreadsheets import FORMULA_STARTS

COLUMNS = ("file", "frame", "time", "id", "x", "y", "width", "height", "centre_x", "centre_y", "area")


class Table(Format):
    def write(self, job: Job, frame: Frame, result: Segmentation) -> list[dict[str, Any]]:
        return [describe(hand) for hand in result.hands]

    def join(self, job: Job, notes: Notes, path: Path) -> None:
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            table = csv.writer(file)
            table.writerow(COLUMNS)
            for row, hands in _with_ids(job, notes):
                name = f"./{row.file}" if row.file.lstrip(" ").startswith(FORMULA_STARTS) else row.file
                start = (name, row.index, f"{row.time:.6f}" if job.sequence else "")
                table.writerows(
                    (*start, hand["id"], *hand["box"], *hand["centre"], hand["area"]) for hand in hands
                )
                if not hands:
                    table.writerow(start + ("",) * (len(COLUMNS) - len(start)))


class Coco(Format):
    def write(self, job: Job, frame: Frame, result: Segmentation) -> list[dict[str, Any]]:
        if not result.hands:
            return []
        numbers = np.asfortranarray(label_hands(result.mask))  # COCO counts runs down the columns
        return [
            describe(hand)
            | {"counts": coco_mask.encode((numbers == number).view(np.uint8))["counts"].decode()}
            for number, hand in enumerate(result.hands, 1)
        ]

    def join(self, job: Job, notes: Notes, path: Path) -> None:
        ids = count(1)
        annotations = (
            _annotation(next(ids), row, hand) for row, hands in _with_ids(job, notes) for hand in hands
        )
        with path.open("w", encoding="ascii") as file:
            file.write('{"info": {"description": "Hands, model-labelled by handforest"}, "licenses": [],\n')
            file.write('"categories": [{"id": 1, "name": "hand", "supercategory": "person"}],\n"images": ')
            _write_list(file, (_image(job, row) for row in job.rows() if not row.loss))
            file.write(',\n"annotations": ')
            _write_list(file, annotations)
            file.write("}\n")


def describe(hand: Hand) -> dict[str, Any]:
    """A hand as JSON."""
    return {
        "id": hand.id,
        "box": [int(value) for value in hand.box],
        "centre": [round(float(value), 2) for value in hand.centre],
        "area": int(hand.area),
    }


def _with_ids(job: Job, notes: Notes) -> Iterator[tuple[Row, list[dict[str, Any]]]]:
    """Give ids over the whole source, since each worker saw only a part. Unrelated stills share no ids."""
    tracker, fresh = Tracker(), count(1)
    for row, hands in notes:
        if job.sequence:
            found = tuple(Hand(Box(*hand["box"]), tuple(hand["centre"]), hand["area"]) for hand in hands)
            ids = [hand.id for hand in tracker.assign(found)]
        else:
            ids = [next(fresh) for _ in hands]
        yield row, [hand | {"id": id_} for hand, id_ in zip(hands, ids, strict=True)]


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
