"""`handforest train`."""

from pathlib import Path
from typing import Annotated

import typer

from handforest_app.cli import options
from handforest_app.cli.progress import progress_bars
from handforest_app.cli.tables import print_table


def command(
    recipe: Annotated[Path, typer.Argument(help="A YAML recipe, such as models/paper.yaml.")],
    data: Annotated[Path | None, typer.Option(help="The folder that holds the recipe's sets.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The model file. [default: beside the recipe]")
    ] = None,
    locator: Annotated[str | None, typer.Option(help="Reuse the locator of this model or ONNX file.")] = None,
    sweep: options.Sweep = None,
    test: Annotated[
        list[Path] | None, typer.Option(help="With --sweep: a set to score each model on.")
    ] = None,
    report: options.Report = None,
    hand_classes: options.HandClasses = None,
) -> None:
    """Train a model from a recipe. An interrupted run resumes. --sweep takes any key of the recipe."""
    if sweep or test or report:
        if not (test and report) or out:
            raise typer.BadParameter("a sweep needs --test and --report, which takes the place of --out")
        if hand_classes:
            raise typer.BadParameter("for a sweep, put hand_classes in the recipe")
        return _sweep(recipe, options.parse_sweep(sweep), test, report, data, locator)
    from handforest import train

    with progress_bars() as progress:
        model = train(recipe, data, out, locator=locator, hand_classes=hand_classes, progress=progress)
    print(f"Wrote {model.path}")


def _sweep(
    recipe: Path, grid: dict, test: list[Path], report: Path, data: Path | None, locator: str | None
) -> None:
    from handforest.evaluation.report import require_plots, table, write_report
    from handforest.training.sweep import sweep_recipe

    require_plots()
    with progress_bars() as progress:
        trials = sweep_recipe(recipe, grid, test, report, data, locator=locator, progress=progress)
    print_table(*table(trials))
    write_report(report, trials)
