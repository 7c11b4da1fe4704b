"""The second paper's square: cells of one size in the world, laid round a seed."""

import math

import numpy as np
from pydantic import Field

from handforest.forest.trees import MAX_PATCH_SIZE
from handforest.methods.depth.sampling import Grid, Readings
from handforest.methods.depth.seeds import Seed
from handforest.support.schema import Schema


class RegionOptions(Schema):
    side: float = Field(0.36, ge=0.1, le=1)  # of the square, in metres
    band: float = Field(0.16, ge=0.02, le=1)  # metres in front of the seed and behind it
    size: int = Field(64, ge=16, le=256, multiple_of=4)  # the working size

    @property
    def pitch(self) -> float:
        """Of the cells, in millimetres."""
        return 1000 * self.side / self.size


class DepthOptions(Schema):
    """What a model file holds beside its arrays."""

    patch_size: int = Field(ge=1, le=MAX_PATCH_SIZE)  # of the labeller, whose patches must cover a region
    region: RegionOptions
    bias: float = 0.0  # added to the guide's log odds of a hand
    sure_side: float = Field(3.0, gt=0)  # the guide's log odds of a side from which it is given


def square(readings: Readings, seed: Seed, options: RegionOptions) -> Grid:
    """Eq. 2, through the focal length, so that its side is the same at any distance. The fingers point up."""
    pitch, fx, fy = options.pitch / seed.millimetres, readings.fx, readings.fy
    cos, sin = pitch * math.cos(seed.angle), pitch * math.sin(seed.angle)
    middle = (options.size - 1) / 2
    matrix = [
        [fx * cos, -fx * sin, seed.x - middle * fx * (cos - sin)],
        [fy * sin, fy * cos, seed.y - middle * fy * (sin + cos)],
    ]
    return Grid.over(readings, np.array(matrix), (options.size, options.size))
