"""The `networks:` section of a model's recipe."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from handforest.support.schema import Schema
from handforest.training.networks.stage import Stage

Share = Annotated[float, Field(ge=0, le=1)]


class Drawn(Schema):
    """Pictures that the trainer makes."""

    count: PositiveInt
    weight: PositiveFloat


class Panoramas(Drawn):
    """Views of a folder of equirectangular images. The first of every `hold_out`, by name, is not used."""

    folder: str
    hold_out: Annotated[int, Field(ge=2)] = 4


class Mixing(Schema):
    """The share of the crops that gets each change. See `pictures/dressing.py`."""

    skin: Share = 0.22
    gloves: Share = 0.13
    tattoos: Share = 0.11
    sleeves: Share = 0.2
    tint: Share = 0.2
    clutter: Share = 0.2
    paste: Share = 0.26


class NetworksRecipe(Schema):
    """Paths are relative to the data folder. A weight says how often a source is drawn."""

    start: str = "hands"  # the model whose networks are trained further
    sets: dict[str, PositiveFloat] = Field(min_length=1)  # labelled folder: weight
    cutouts: dict[str, PositiveFloat] = Field(default_factory=dict)  # the same, for hands to lay over others
    panoramas: Panoramas | None = None
    textures: Drawn = Drawn(count=400, weight=3)
    rendered: Drawn | None = None  # the renderer's arms
    mixing: Mixing = Mixing()

    locator: Stage
    reader: Stage = Stage(steps=0)
    checkpoint_every: PositiveInt = 250
