"""Options that several commands share. `None` leaves the choice to the model."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypedDict

import typer

Model = Annotated[str | None, typer.Option(help="A model's name or file. [default: hands, depth or rgbd]")]
Sweep = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=A,B,...", help="Try each value; repeat it for more keys. Write a list as [1,2]."
    ),
]
Background = Annotated[
    str | None,
    typer.Option(metavar="COLOUR|FILE", help="Lay the cut-out over a colour, an image or a video."),
]
HandClasses = Annotated[
    str | None,
    typer.Option(
        metavar="A,B=left,...", help="Another tool's classes or colours that are hands, with any side."
    ),
]
Report = Annotated[Path | None, typer.Option(help="Write a CSV table and plots into this folder.")]


def parse_sweep(texts: list[str] | None) -> dict[str, list[Any]]:
    from handforest.errors import InputError
    from handforest.support.schema import parse_yaml

    grid: dict[str, list[Any]] = {}
    for text in texts or ():
        key, _, values = text.partition("=")
        with suppress(InputError):
            grid[key] = grid.get(key, []) + parse_yaml(f"[{values}]", "--sweep")
        if not grid.get(key):
            raise typer.BadParameter(
                f"--sweep takes a key and its values, such as stride=2,4,8, not {text!r}"
            )
    return grid


def _parse_scales(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(scale) for scale in text.split(","))
    except ValueError:
        raise typer.BadParameter(f"it takes numbers such as 0.7,1,1.4, not {text!r}") from None


class Settings(TypedDict, total=False):
    """For `Segmenter`. `groups.py` turns the keys into options."""

    stride: Annotated[int, typer.Option(help="Pixels between patches: 1 to the patch size.")]
    scales: Annotated[
        Any,
        typer.Option(parser=_parse_scales, metavar="A,B,...", help="The image pyramid, such as 0.7,1,1.4."),
    ]
    k: Annotated[float, typer.Option("--k", help="How much more a sure tree counts: -1 to 32.")]
    threshold: Annotated[float, typer.Option(help="A pixel is hand above this probability.")]
    forearm: Annotated[bool, typer.Option(help="Whether the mask includes the forearm.")]
    mirrored: Annotated[
        bool, typer.Option("--mirrored", help="The footage was recorded as in a mirror, so sides swap.")
    ]
    near: Annotated[float, typer.Option(help="Depth: ignore what is nearer, in metres.")]
    far: Annotated[float, typer.Option(help="Depth: ignore what is farther, in metres.")]


class Reading(TypedDict, total=False):
    """For `handforest.open`."""

    sequence: Annotated[bool, typer.Option("--sequence", help="A folder's images are frames of one video.")]
    unit: Annotated[float, typer.Option(help="Depth files without camera.yaml: metres per unit.")]
    focal: Annotated[float, typer.Option(help="Depth files without camera.yaml: focal length in pixels.")]
    nyu: Annotated[bool, typer.Option("--nyu", help="Depth PNGs use NYU's packed RGB encoding.")]
