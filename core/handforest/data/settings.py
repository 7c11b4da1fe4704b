"""The options that can change after training."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from handforest.support.schema import Schema

K_RANGE = (-1.0, 32.0)
SCALE_RANGE = (0.25, 4.0)
MAX_SCALES = 8

Scale = Annotated[float, Field(ge=SCALE_RANGE[0], le=SCALE_RANGE[1])]


class Settings(Schema):
    """Live options. Each model stores its own defaults."""

    stride: int = Field(4, ge=1)  # pixels of the working size between patches, up to the patch size
    scales: tuple[Scale, ...] = Field((1.0,), min_length=1, max_length=MAX_SCALES)  # on the working size
    k: float = Field(0.0, ge=K_RANGE[0], le=K_RANGE[1])  # Eq. 4: how much more a sure tree counts
    threshold: float = Field(0.5, ge=0, le=1)  # a pixel is hand above this probability
    forearm: bool = True  # whether the mask includes the forearm
    mirrored: bool = False  # whether the footage was recorded as in a mirror, so that sides swap
    near: float = Field(0.1, ge=0)  # depth only: the working range in metres
    far: float = Field(2.0, gt=0)

    @model_validator(mode="after")
    def _range_is_open(self) -> Self:
        if self.near >= self.far:
            raise ValueError("near must be less than far")
        return self
