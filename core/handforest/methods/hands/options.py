"""What a model file says of how its networks are used."""

from typing import Annotated

from pydantic import Field

from handforest.support.schema import Schema

Chance = Annotated[float, Field(gt=0, le=1)]


class Zoom(Schema):
    """How large things are to the locator and the forest. A hand's size is the root of its area."""

    frame_area: int = Field(320 * 192, ge=32**2, le=1024**2)  # pixels of the frame that the locator sees
    search_area: int = Field(640 * 352, ge=0, le=1024**2)  # and of the finer search for distant hands
    closer_area: int = Field(160**2, ge=0, le=512**2)  # and of one hand and its forearm; more if it is near
    hand_size: float = Field(48, ge=16, le=128)  # in that closer look...
    near_hand_size: float = Field(96, ge=16, le=128)  # ...and at most, for one that fills much of the frame
    region_area: int = Field(96**2, ge=32**2, le=512**2)  # of a region's working size, within these limits:
    least: float = Field(6, ge=2, le=16)  # working pixels to one of the locator's cells
    most: float = Field(12, ge=2, le=32)


class Presence(Schema):
    """The log odds of a hand are the sum of these, each times the log odds of an opinion."""

    bias: float = -1.1
    first: tuple[float, float] = (1.0, 0.4)  # the whole frame's: that there is a centre, and that it is skin
    closer: tuple[float, float] = (1.2, 0.25)  # the same of the closer look
    reader: float = 0.4
    smallness: float = -1.1  # times the log of how far under a tenth of the frame it is
    surprise: float = -2.3  # times the log of how far its size is from what the whole frame said
    sideless: float = -0.6  # the reader's again, if it sees a clear hand of neither side, as in a plant
    least: float = -2.5  # without the reader, below which that is not asked


class Judgement(Schema):
    """Thresholds and weights that were tuned to one pair of networks."""

    hint: Chance = 0.2  # a centre above this in a whole frame earns a closer look
    later_hint: Chance = 0.4  # the same between a stream's fresh starts
    distant_hint: tuple[Chance, Chance] = (0.18, 0.33)  # in the finer search, beside 0 or 1 near hands
    distant_size: float = Field(24, gt=0)  # the largest hand that counts there
    presence: Presence = Field(default_factory=Presence)
    # Weights on the side's log odds in the whole frame, the closer look and the reader, for `Sighting.lean`.
    side: tuple[float, float, float] = (0.8, 0.4, 2.0)
    second_reading: float = 3.0  # if the reader is less sure of the side, it reads the mirror image too
    lost: Chance = 0.2  # a hand that is followed is lost when its centre falls below this
    legible: float = -2.0  # the reader's log odds of a hand, below which it gives no points


class Options(Zoom):
    judgement: Judgement = Field(default_factory=Judgement)
