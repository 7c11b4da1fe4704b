"""The `networks:` section of a model's recipe."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from handforest.support.schema import Schema

Share = Annotated[float, Field(ge=0, le=1)]


class Stage(Schema):
    """One run of the optimiser. With no steps, the network stays as it was."""

    steps: NonNegativeInt
    batch: Annotated[int, Field(ge=3)] = 36
    learning_rate: PositiveFloat = 0.002  # the share of its own size by which a layer moves in a step
    decay: Annotated[float, Field(gt=0, le=1)] = (
        0.5  # the last share of the steps, over which that falls to 0
    )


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
