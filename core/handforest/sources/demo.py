"""The synthetic demo, drawn as it is read."""

import numpy as np

from handforest.data.frames import Frame, Kind
from handforest.sources.base import Numbered
from handforest.synthetic.animation import SECONDS, Animation
from handforest.synthetic.sensor import DepthSensor, photograph


class Demo(Numbered):
    """Of kind "depth", frames have depth and colour, as from a RealSense; otherwise only colour."""

    def __init__(self, kind: Kind = "depth", size: tuple[int, int] = (640, 480)) -> None:
        super().__init__("demo (synthetic)")
        self.kind, self.has_both = kind, kind == "depth"
        self.length = round(SECONDS * self.fps)
        self._animation = Animation(size)

    def _frame(self, index: int) -> Frame:
        canvas, rng = self._animation.draw(self.time_of(index)), np.random.default_rng(index)
        rgb = photograph(canvas, rng)
        depth = DepthSensor().capture(canvas, rng)[0] if self.kind == "depth" else None
        return Frame(index, self.time_of(index), rgb, depth)
