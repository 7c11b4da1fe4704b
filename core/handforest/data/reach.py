"""Telling a wrong unit or working range from a scene that is empty for a while."""

from handforest.data.frames import Depth
from handforest.errors import InputError


class Reach:
    """Watches a source's depth for any reading from `near` to `far` metres."""

    def __init__(self, near: float, far: float) -> None:
        self.is_met = False
        self._near, self._far = near, far
        self._missed: Depth | None = None  # the first image that had readings, but none in range

    def see(self, depth: Depth | None) -> None:
        if depth and not self.is_met:
            self.is_met = depth.reaches(self._near, self._far)
            if not (self.is_met or self._missed) and depth.readings().size:
                self._missed = depth

    def check(self) -> None:
        """Raise if there were readings, and all of them were out of range."""
        if self._missed and not self.is_met:
            metres = self._missed.readings()
            raise InputError(
                f"no depth is in the working range of {self._near:g} to {self._far:g} m: at "
                f"{self._missed.metres_per_unit:g} m per unit it runs from {metres.min():.3g} to "
                f"{metres.max():.3g} m; check the unit, near and far"
            )
