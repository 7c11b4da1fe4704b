"""`handforest demo`: a rendered scene, for trying everything with no camera and no files."""

from pathlib import Path
from typing import Annotated

import typer

from handforest_app.cli import open as window
from handforest_app.cli import options
from handforest_app.cli.progress import progress_bars


def command(
    model: options.Model = None,
    dataset: Annotated[
        Path | None,
        typer.Option(help="Open no window: write small labelled datasets and recipes to this folder."),
    ] = None,
    frames: Annotated[int, typer.Option(min=1, help="With --dataset: how many frames to render.")] = 60,
    seed: Annotated[int, typer.Option(min=0, help="With --dataset: which scenes to render.")] = 0,
) -> None:
    """Play a synthetic scene. It has depth and colour, and goes through the real pipeline."""
    if dataset is None:
        window.command("demo", model, settings={}, reading={})
        return
    from handforest.datasets.demo import write_dataset

    with progress_bars() as progress:
        write_dataset(dataset, n_frames=frames, seed=seed, progress=progress)
    print(dataset)
