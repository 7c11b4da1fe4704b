"""How fast pictures reach the screen."""

import time
from collections import deque
from typing import NamedTuple

from handforest_app.window.state.events import Event
from handforest_app.window.state.inference import Picture, Shot

HISTORY = 1200  # frames


class Reading(NamedTuple):
    at: float  # when it was painted, on `time.perf_counter`
    delay: float  # seconds from capture to the end of painting
    dropped: int  # frames captured just before this one and never painted
    timings: dict[str, float]  # seconds in each stage


class Meter:
    def __init__(self) -> None:
        self.changed: Event[[]] = Event()
        self.readings: deque[Reading] = deque(maxlen=HISTORY)
        self.dropped = 0
        self._last: Shot | None = None

    def reset(self) -> None:
        self.readings.clear()
        self.dropped = 0
        self._last = None
        self.changed.emit()

    def painted(self, picture: Picture, seconds: float) -> None:
        """Count a picture that took `seconds` to paint. Only frames that were playing count, each once."""
        last, shot = self._last, picture.shot
        self._last = shot
        if shot.playing and shot is not last:
            now = time.perf_counter()
            dropped = shot.serial - last.serial - 1 if last and last.playing else 0
            self.dropped += dropped
            self.readings.append(Reading(now, now - shot.at, dropped, {**picture.timings, "paint": seconds}))
            self.changed.emit()

    def latest(self, seconds: float, until: float | None = None) -> list[Reading]:
        since = (until or time.perf_counter()) - seconds
        return [reading for reading in self.readings if reading.at > since]


def frame_rate(readings: list[Reading]) -> float:
    return (len(readings) - 1) / (readings[-1].at - readings[0].at) if len(readings) > 1 else 0.0
