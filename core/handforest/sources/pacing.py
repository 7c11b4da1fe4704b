"""Playing recorded frames at the speed at which they were taken."""

import time

LONGEST_WAIT = 1.0  # seconds; a longer gap between frames is skipped


class Pacer:
    def __init__(self) -> None:
        self._origin = -float("inf")  # the clock's reading at the source's time 0

    def wait(self, frame_time: float) -> None:
        """Sleep until `frame_time` is due. After a delay, play on from there and do not rush to catch up."""
        early = self._origin + frame_time - time.monotonic()
        if 0 <= early <= LONGEST_WAIT:
            time.sleep(early)
        else:
            self._origin = time.monotonic() - frame_time
