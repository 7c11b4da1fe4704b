"""The thorough search of a frame. A stream spreads it out, or one frame would take five times as long."""

from functools import partial

import numpy as np

from handforest.methods.hands.bars import inside_bars
from handforest.methods.hands.finding import Candidate, Finder, accepted
from handforest.support.later import Later
from handforest.threads import in_background, thread_map


class Renewal:
    def __init__(self, finder: Finder, rgb: np.ndarray) -> None:
        """`rgb` must stay as it is until `finish`."""
        self.within = within = inside_bars(rgb)
        judge = partial(finder.judge, rgb, within, [])
        self._judged = Later(
            lambda: [Later(partial(judge, hint)) for hint in finder.leads(rgb, within, None)]
        )
        self._n_steps, self._is_given = 0, False

    def step(self) -> None:
        """Give the work to a spare core. With none, scan the frame or judge one more of its hints."""
        self._is_given = self._is_given or in_background(self.finish)
        if not self._is_given:
            for judged in self._judged()[: self._n_steps]:
                judged()
            self._n_steps += 1

    def finish(self) -> list[Candidate]:
        return accepted(thread_map(Later.__call__, self._judged()), None)
