"""A model `rgbd` is put together from a colour model and a depth model. Nothing is trained."""

from pydantic import Field

from handforest.errors import InputError
from handforest.forest.trees import Forest
from handforest.methods.depth.method import DepthMethod
from handforest.methods.hands.method import Hands
from handforest.methods.rgbd.method import Rgbd
from handforest.model.model import Model
from handforest.model.store import load_model
from handforest.training.recipe import Work, WristRecipe


class RgbdRecipe(WristRecipe):
    sets: tuple[str, ...] = Field((), max_length=0)
    colour: str = "hands"  # the name or file of each model
    depth: str = "depth"

    def train(self, work: Work) -> tuple[Rgbd, Forest]:
        colour, depth = (_part(name, work) for name in (self.colour, self.depth))
        if not (isinstance(colour.method, Hands) and isinstance(depth.method, DepthMethod)):
            raise InputError(
                "colour must name a model of the method hands, and depth one of the method depth"
            )
        return Rgbd(colour.method, depth.method, depth.forest), colour.forest


def _part(name: str, work: Work) -> Model:
    return load_model(work.data / name if (work.data / name).is_file() else name)
