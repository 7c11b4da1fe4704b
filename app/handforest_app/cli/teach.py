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
) -> None:
    """Adapt a model to your own scene, in seconds."""
    from handforest import teach

    with progress_bars() as progress:
        taught = teach(dataset, out, model, progress=progress)
    print(f"Wrote {taught.path}")
