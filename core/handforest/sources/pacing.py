"""Playing recorded frames at the speed at which they were taken."""

import time

LONGEST_WAIT = 1.0  # seconds; a longer gap between frames is skipped
CATCH_UP = 0.2  # seconds; after a longer delay, play goes on from there and does not rush


class Pacer:
    def __init__(self) -> None:
        self._origin = -float("inf")  # the clock's reading at the source's time 0

    def wait(self, frame_time: float) -> None:
        """Sleep until `frame_time` is due."""
        early = self._origin + frame_time - time.monotonic()
        if -CATCH_UP <= early <= LONGEST_WAIT:
            time.sleep(max(early, 0))
        else:
            self._origin = time.monotonic() - frame_time
