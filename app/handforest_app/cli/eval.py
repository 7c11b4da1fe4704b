"""`handforest eval`."""

from pathlib import Path
from typing import Annotated

import typer

from handforest_app.cli import options
from handforest_app.cli.progress import progress_bars
from handforest_app.cli.tables import print_table


def command(
    datasets: Annotated[list[Path], typer.Argument(help="Folders of labelled frames.")],
    model: options.Model = None,
    stride: options.Stride = None,
    scales: options.Scales = None,
    k: options.K = None,
    threshold: options.Threshold = None,
    forearm: options.Forearm = None,
    worst: Annotated[Path | None, typer.Option(help="Write a sheet of each set's worst frames here.")] = None,
) -> None:
    """Score a model on labelled frames."""
    from handforest.evaluation.evaluate import evaluate, segmenter_for
    from handforest.evaluation.sheet import write_worst

    settings = {"stride": stride, "scales": options.parse_scales(scales), "k": k}
    settings |= {"threshold": threshold, "forearm": forearm}
    with progress_bars() as progress:
        scores = evaluate(datasets, model, progress=progress, **settings)
    print_table(
        ("set", "frames", "F", "boundary F", "part accuracy", "false area %", "ms"),
        [
            (s.dataset.name, len(s.frames), s.f, s.boundary_f, s.part_accuracy, s.false_area, s.milliseconds)
            for s in scores
        ],
    )
    if worst:
        write_worst(worst, [(segmenter_for(s.frames[0].sample, model, settings), s.frames) for s in scores])
