"""A CSV table with a row for each hand in each frame."""

import csv
from pathlib import Path
from typing import Any

from handforest.data.frames import Frame
from handforest.data.labels import DIGITS
from handforest.exporting.formats.base import Format, Notes
from handforest.exporting.formats.hand_notes import hand_json
from handforest.exporting.job import ExportJob
from handforest.results.segmentation import Segmentation
from handforest.support.spreadsheets import FORMULA_STARTS

_POINTS = ("wrist", *DIGITS)
COLUMNS = (
    *("file", "frame", "time", "id", "x", "y", "width", "height", "centre_x", "centre_y", "area", "side"),
    "score",
    *(f"{point}_{axis}" for point in _POINTS for axis in "xy"),
    *(f"{point}_{axis}_m" for point in ("palm", *_POINTS) for axis in "xyz"),
)


class Table(Format):
    has_ids = True

    def write(self, job: ExportJob, frame: Frame, result: Segmentation) -> list[dict[str, Any]]:
        return [hand_json(hand) | {"landmarks": None} for hand in result.hands]

    def join(self, job: ExportJob, notes: Notes, path: Path) -> None:
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            table = csv.writer(file)
            table.writerow(COLUMNS)
            for row, hands in notes:
                name = f"./{row.file}" if row.file.lstrip(" ").startswith(FORMULA_STARTS) else row.file
                start = (name, row.index, f"{row.time:.6f}" if job.sequence else "")
                table.writerows((*start, *_cells(hand)) for hand in row.named(hands))
                if not hands:
                    table.writerow(start + ("",) * (len(COLUMNS) - len(start)))


def _cells(hand: dict[str, Any]) -> list[Any]:
    points = [value for point in (hand["wrist"], *hand["fingertips"]) for value in point or (None, None)]
    places = hand["position"], hand["wrist_position"], *hand["fingertip_positions"]
    points += [value for place in places for value in place or (None,) * 3]
    return [hand["id"], *hand["box"], *hand["centre"], hand["area"], hand["side"], hand["score"], *points]
