"""How long a network trains. Recipes read this without PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field, NonNegativeInt, PositiveFloat

from handforest.errors import InputError
from handforest.support.schema import Schema


class Stage(Schema):
    """One run of the optimiser. With no steps, the network stays as it was."""

    steps: NonNegativeInt
    batch: int = Field(36, ge=3)
    learning_rate: PositiveFloat = 0.002  # the share of its own size by which a layer moves in a step
    decay: float = Field(0.5, gt=0, le=1)  # the last share of the steps, over which that falls to 0


@contextmanager
def needing_torch(alternative: str) -> Iterator[None]:
    """Import a trainer in this block."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"training a network needs {error.name}: install the extra with pip install '.[locator]', "
            f"or {alternative}"
        ) from None
