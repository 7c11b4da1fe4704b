"""How long each side is in view, how often it appears and how far its wrist goes; and a plot of when."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from handforest.data.frames import Frame
from handforest.data.labels import Side
from handforest.drawing.hands import SIDE_COLOURS
from handforest.exporting.formats.base import Format, Notes
from handforest.exporting.job import ExportJob
from handforest.results.segmentation import Segmentation

_SIDES: dict[Side | None, str] = {"left": "left", "right": "right", None: "unknown"}
_WIDTH, _LANE, _MARGIN, _TOP = 1200, 44, 110, 50  # pixels of the plot


@dataclass
class _Tally:
    frames: int = 0
    seconds: float = 0.0
    ids: set[int] = field(default_factory=set)
    pixels: float = 0.0
    metres: float | None = None
    times: list[float] = field(default_factory=list)


class Summary(Format):
    """Its file is the plot. Its figures go into the record, from where the job's one table is made."""

    has_ids = True

    def write(self, job: ExportJob, frame: Frame, result: Segmentation) -> list[Any]:
        return [(hand.wrist, hand.wrist_position) for hand in result.hands]

    def join(self, job: ExportJob, notes: Notes, path: Path) -> list[dict[str, Any]]:
        tallies, last, start = {side: _Tally() for side in _SIDES}, dict[int, Any](), math.inf
        shown, time = list[_Tally](), 0.0
        for row, wrists in notes:
            for tally in shown:  # a frame lasts until the next, whatever the frame rate does
                tally.seconds += row.time - time
            start, time = min(start, row.time), row.time
            shown = [tallies[side] for side in {name["side"] for name in row.names}]
            for tally in shown:
                tally.frames += 1
                tally.times.append(time)
            for name, (pixel, place) in zip(row.names, wrists, strict=True):
                tally, (old_pixel, old_place) = tallies[name["side"]], last.get(name["id"], (None, None))
                tally.ids.add(name["id"])
                tally.pixels += math.dist(pixel, old_pixel) if pixel and old_pixel else 0
                if place and old_place:
                    tally.metres = (tally.metres or 0) + math.dist(place, old_place)
            last = {name["id"]: wrist for name, wrist in zip(row.names, wrists, strict=True)}
        for tally in shown:
            tally.seconds += 1 / job.fps
        _plot(job, tallies, start, time + 1 / job.fps).save(path, "PNG")
        return [
            {"side": _SIDES[side], "frames_in_view": tally.frames, "appearances": len(tally.ids)}
            | (_motion(tally, time - start + 1 / job.fps) if job.sequence else {})
            for side, tally in tallies.items()
            if side or tally.frames
        ]


def _motion(tally: _Tally, duration: float) -> dict[str, float | None]:
    return {
        "seconds_in_view": round(tally.seconds, 3),
        "wrist_path_pixels": round(tally.pixels, 1),
        "wrist_path_metres": tally.metres and round(tally.metres, 3),
        "seconds_exported": round(duration, 3),
    }


def _plot(job: ExportJob, tallies: dict[Side | None, _Tally], start: float, end: float) -> Image.Image:
    lanes = {side: tally for side, tally in tallies.items() if side or tally.frames}
    bottom, span, font = _TOP + len(lanes) * _LANE, _WIDTH - _MARGIN - 40, ImageFont.load_default(15)
    image = Image.new("RGB", (_WIDTH, bottom + 60), "white")
    draw = ImageDraw.Draw(image)
    name = job.work.parent.name  # Pillow's own font has no other letters
    draw.text((_MARGIN, 16), "Hands in view" + f": {name}" * name.isascii(), "black", font)
    for lane, (side, tally) in enumerate(lanes.items()):
        top, lefts = _TOP + lane * _LANE, (np.array(tally.times) - start) * span / (end - start)
        draw.text((_MARGIN - 12, top + _LANE / 2), _SIDES[side].title(), "black", font, "rm")
        draw.rectangle((_MARGIN, top + 4, _MARGIN + span, top + _LANE - 4), (243, 243, 243))
        for left in np.unique(lefts.astype(int)).tolist():
            right = min(left + math.ceil(span / job.fps / (end - start)), span)
            draw.rectangle((_MARGIN + left, top + 4, _MARGIN + right, top + _LANE - 4), SIDE_COLOURS[side])
    unit, scale = ("Seconds", 1.0) if end < 300 else ("Minutes", 1 / 60)
    unit, scale = (unit, scale) if job.sequence else ("Image", job.fps * job.frames.step)
    rough = max((end - start) * scale / 10, 0.01 if job.sequence else 1)
    step = next(step for n in (1, 2, 5, 10) if (step := n * 10 ** math.floor(math.log10(rough))) >= rough)
    for tick in np.arange(math.ceil(start * scale / step), end * scale / step + 1e-6) * step:
        x = _MARGIN + (tick / scale - start) * span / (end - start)
        draw.line((x, bottom, x, bottom + 5), "black")
        draw.text((x, bottom + 9), f"{tick:g}", "black", font, "mt")
    draw.text((_MARGIN + span / 2, bottom + 34), unit, "black", font, "mt")
    return image
