"""`handforest train`."""

from pathlib import Path
from typing import Annotated

import typer

from handforest_app.cli.progress import progress_bars


def command(
    recipe: Annotated[Path, typer.Argument(help="A YAML recipe, such as models/paper.yaml.")],
    data: Annotated[Path | None, typer.Option(help="The folder that holds the recipe's sets.")] = None,
    out: Annotated[Path | None, typer.Option(help="The model file. [default: beside the recipe]")] = None,
    locator: Annotated[str | None, typer.Option(help="Reuse the locator of this model or ONNX file.")] = None,
) -> None:
    """Train a model from a recipe. An interrupted run resumes."""
    from handforest import train

    with progress_bars() as progress:
        model = train(recipe, data, out, locator=locator, progress=progress)
    print(f"Wrote {model.path}")
