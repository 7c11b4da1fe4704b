"""`handforest teach`."""

from pathlib import Path
from typing import Annotated

import typer

from handforest_app.cli import options
from handforest_app.cli.progress import progress_bars


def command(
    dataset: Annotated[Path, typer.Argument(help="A folder of labelled frames. A few strokes are enough.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The model file to write, such as gloves.hforest.")
    ],
    model: options.Model = None,
    hand_classes: options.HandClasses = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the model file if it exists.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Of the random changes to the frames.")] = 0,
) -> None:
    """Adapt a model to your own scene, in seconds."""
    from handforest import teach
    from handforest.teaching.checking import report

    with progress_bars() as progress:
        taught = teach(
            dataset, out, model, hand_classes=hand_classes, overwrite=overwrite, seed=seed, progress=progress
        )
    print(report(taught))
    print(f"Wrote {taught.path}")
