"""The `locator:` section of a model's recipe."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from handforest.support.schema import Schema

Channels = Annotated[int, Field(gt=0, multiple_of=8)]  # ONNX Runtime's fast convolutions work in eights
Side = Annotated[int, Field(ge=64, multiple_of=32)]
Share = Annotated[float, Field(ge=0, le=1)]


class Widths(Schema):
    """Channels at each stride. The defaults are those of the whole MobileNetV4, and the most there can be."""

    stride2: Annotated[Channels, Field(le=32)] = 32
    stride4: Annotated[Channels, Field(le=32)] = 32
    inner8: Annotated[Channels, Field(le=96)] = 96
    stride8: Annotated[Channels, Field(le=64)] = 64
    inner16: Annotated[Channels, Field(le=384)] = 384
    stride16: Annotated[Channels, Field(le=96)] = 96
    inner32: Annotated[Channels, Field(le=576)] = 576
    stride32: Annotated[Channels, Field(le=128)] = 128


class Stage(Schema):
    """One run of the optimiser."""

    steps: PositiveInt
    batch: PositiveInt = 128
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat = 0.05
    settling: Share = 0.0  # the last share of the steps, in which batch normalisation is frozen


class StudentStage(Stage):
    tight_batch: NonNegativeInt = 0  # further crops in each step, like those of the closer look


class Scenery(Schema):
    """Frames without hands that the trainer makes."""

    count: PositiveInt
    weight: PositiveFloat


class Panoramas(Scenery):
    """Views of a folder of equirectangular images. The first of every `hold_out`, by name, is not used."""

    folder: str
    hold_out: Annotated[int, Field(ge=2)] = 4


class Videos(Schema):
    """Unlabelled clips, whose frames the teacher labels."""

    patterns: tuple[str, ...] = Field(min_length=1)
    every: PositiveInt = 5
    weight: PositiveFloat


class Mixing(Schema):
    """The share of each batch that gets each change. See `mixing.py`."""

    skin: Share = 0.25
    sleeves: Share = 0.25
    tint: Share = 0.35
    clutter: Share = 0.2
    paste: Share = 0.3


class LocatorRecipe(Schema):
    """Paths are relative to the data folder. A weight says how often a source is drawn."""

    area: Annotated[int, Field(ge=32 * 32)] = 320 * 192  # pixels in a frame as the locator sees it
    sets: dict[str, PositiveFloat] = Field(min_length=1)  # labelled folder: weight
    videos: Videos | None = None
    panoramas: Panoramas | None = None
    textures: Scenery = Scenery(count=600, weight=4)
    stored_size: Annotated[int, Field(ge=32)] = 384  # frames are kept in memory as squares of this side
    crop: Side = 256
    tight_crop: Side = 128
    mixing: Mixing = Mixing()

    widths: Widths
    n_features: Channels = 48
    teacher_backbone: str = "vit_small_patch14_dinov2.lvd142m"  # a vision transformer in timm
    pretrained: bool = True
    distillation: NonNegativeFloat = 1.0  # the weight of imitating the teacher's features

    teacher: Stage
    thinning: StudentStage
    student: StudentStage
    checkpoint_every: PositiveInt = 1000
