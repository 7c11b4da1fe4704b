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
    worst: Annotated[Path | None, typer.Option(help="Write a sheet of each set's worst frames here.")] = None,
    sweep: options.Sweep = None,
    report: options.Report = None,
    hand_classes: options.HandClasses = None,
    *,
    settings: options.Settings,
) -> None:
    """Score a model on labelled frames. --sweep takes stride, scales, k, threshold and trees."""
    from handforest.evaluation.report import require_plots, table, write_report
    from handforest.evaluation.sheet import write_worst
    from handforest.evaluation.sweep import sweep_settings

    if worst and (worst.suffix.lower() not in (".png", ".jpg", ".jpeg") or worst.is_dir()):
        raise typer.BadParameter(f"--worst takes the name of a .png or .jpg file, not {str(worst)!r}")
    if report:
        require_plots()
    with progress_bars() as progress:
        trials = sweep_settings(
            datasets,
            options.parse_sweep(sweep),
            model,
            hand_classes=hand_classes,
            progress=progress,
            **settings,
        )
    print_table(*table(trials))
    if report:
        write_report(report, trials)
    if worst:
        write_worst(worst, [trial.scores for trial in trials])
