"""A contact sheet of the frames that a model gets most wrong."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from handforest.data.labels import Part, is_hand
from handforest.evaluation.evaluate import FrameScore, Scores
from handforest.pipeline.segmenter import Segmenter
from handforest.support.files import atomic
from handforest.views import Style, render

_CELL, _COLUMNS, _LINE = (320, 240), 4, 16
_KEY = {"right": (0, 158, 115), "false": (213, 94, 0), "missed": (86, 180, 233)}


def write_worst(path: Path, rows: Sequence[Scores], count: int = 8) -> None:
    """Write the `count` worst frames of each set, tinted by where the mask is right, false or missed."""
    n_rows = -(-count // _COLUMNS)
    pitch = _CELL[1] + _LINE
    sheet = Image.new("RGB", (_COLUMNS * _CELL[0], _LINE + len(rows) * n_rows * pitch))
    draw = ImageDraw.Draw(sheet)
    for i, (meaning, colour) in enumerate(_KEY.items()):
        draw.text((4 + 60 * i, 2), meaning, colour)
    for row, scores in enumerate(rows):
        for i, frame in enumerate(sorted(scores.frames, key=lambda frame: -frame.error)[:count]):
            x, y = i % _COLUMNS * _CELL[0], _LINE + (row * n_rows + i // _COLUMNS) * pitch
            sheet.paste(
                ImageOps.pad(Image.fromarray(_tinted(scores.segmenter, frame)), _CELL), (x, y + _LINE)
            )
            score = f"false area {frame.marked:.1f}%" if frame.f is None else f"F {frame.f:.0f}"
            draw.text((x + 4, y + 2), f"{score}  {scores.name}/{frame.sample.name}")
    with atomic(path) as partial:
        sheet.save(partial, "PNG" if path.suffix.lower() == ".png" else "JPEG")


def _tinted(segment: Segmenter, score: FrameScore) -> np.ndarray:
    frame, labels = score.sample.read()
    mask = segment(frame).mask & (labels != int(Part.UNKNOWN))
    truth = is_hand(labels, segment.settings.forearm)
    picture = render(frame, None, Style(on_depth="colour" not in segment.model.needs))
    for area, colour in zip((mask & truth, mask & ~truth, truth & ~mask), _KEY.values(), strict=True):
        picture[area] = picture[area] // 2 + np.array(colour, np.uint8) // 2
    return picture
