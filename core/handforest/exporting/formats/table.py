"""A CSV table with a row for each hand in each frame."""

import csv
from pathlib import Path
from typing import Any

from handforest.data.frames import Frame
from handforest.data.segmentation import Segmentation
from handforest.exporting.formats.base import Format, Notes
from handforest.exporting.formats.hand_notes import describe, with_ids
from handforest.exporting.job import Job
from handforest.support.spreadsheets import FORMULA_STARTS

COLUMNS = ("file", "frame", "time", "id", "x", "y", "width", "height", "centre_x", "centre_y", "area")


class Table(Format):
    def write(self, job: Job, frame: Frame, result: Segmentation) -> list[dict[str, Any]]:
        return [describe(hand) for hand in result.hands]

    def join(self, job: Job, notes: Notes, path: Path) -> None:
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            table = csv.writer(file)
            table.writerow(COLUMNS)
            for row, hands in with_ids(job, notes):
                name = f"./{row.file}" if row.file.lstrip(" ").startswith(FORMULA_STARTS) else row.file
                start = (name, row.index, f"{row.time:.6f}" if job.sequence else "")
                table.writerows(
                    (*start, hand["id"], *hand["box"], *hand["centre"], hand["area"]) for hand in hands
                )
                if not hands:
                    table.writerow(start + ("",) * (len(COLUMNS) - len(start)))
