"""`handforest export`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from handforest_app.cli import options
from handforest_app.cli.progress import progress_bars

FORMAT_HELP = (
    "With commas between them: overlay, labels, masks, probability, label-video, cutouts, cutout-video, "
    "matte, table, summary, coco, yolo, images."
)
TIME_HELP = "in seconds or as H:MM:SS."


def command(
    sources: Annotated[list[str], typer.Argument(help="Videos, images, recordings, or folders of them.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FOLDER", help="Each source gets a folder in this one.")
    ],
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", "-f", metavar="A,B,...", help=f"{FORMAT_HELP} [default: overlay]"),
    ] = None,
    start: Annotated[str | None, typer.Option(metavar="TIME", help=f"Where to start, {TIME_HELP}")] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help=f"Where to stop, {TIME_HELP}")] = None,
    every: Annotated[int, typer.Option(help="Export every n-th frame.")] = 1,
    dataset: Annotated[
        bool, typer.Option("--dataset", help="Gather coco or yolo from all sources, as train and val.")
    ] = False,
    classes: Annotated[
        str, typer.Option(help="Of coco and yolo: hand, or sides for left and right.")
    ] = "hand",
    corrections: Annotated[
        bool, typer.Option(help="Honour what was painted and edited in the window.")
    ] = True,
    view: Annotated[
        str | None,
        typer.Option(help="The overlay: mask, parts, hands, probability or cutout. [default: parts]"),
    ] = None,
    background: options.Background = None,
    opacity: Annotated[float | None, typer.Option(help="Of the overlay: 0 to 1.")] = None,
    on_depth: Annotated[
        bool, typer.Option("--on-depth", help="Draw on the depth, not the aligned colour.")
    ] = False,
    workers: Annotated[int | None, typer.Option(help="Tasks at once. [default: one for each core]")] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask cluster to run on.")] = None,
    model: options.Model = None,
    *,
    settings: options.Settings,
    reading: options.Reading,
) -> None:
    """Write overlays, masks or tables for files and folders. Run it again to resume."""
    import cv2

    from handforest.drawing.backgrounds import parse_background
    from handforest.exporting import ExportError, export
    from handforest.exporting.gathering import DATASET, SUMMARY
    from handforest.views import Style

    if workers != 1:
        cv2.setNumThreads(1)  # each core has a worker; this is for the whole process, so `export` may not
    drawing: dict[str, object] = {"view": view, "opacity": opacity, "on_depth": on_depth}
    if background:
        if view not in (None, "cutout"):
            raise typer.BadParameter(f"--background goes behind the cut-out, not behind --view {view}")
        drawing |= parse_background(background) | {"view": "cutout"}
    arguments: dict[str, Any] = {
        "style": Style.check({key: value for key, value in drawing.items() if value is not None}),
        "start": _seconds(start),
        "end": _seconds(end),
        **{"dataset": dataset, "classes": classes, "corrections": corrections},
        **settings,
        **reading,
    }
    failures: list[str] = []
    wanted = ",".join(formats or ["coco" if dataset else "overlay"])
    try:
        with progress_bars() as progress:
            folders = export(
                sources, out, wanted, model=model, every=every, workers=workers,
                scheduler=scheduler, progress=progress, **arguments,
            )  # fmt: skip
    except ExportError as error:
        folders, failures = error.folders, error.failures
    gathered = [
        out.absolute() / name
        for name, made in ((SUMMARY, "summary" in wanted.lower()), (DATASET, dataset))
        if made
    ]
    for path in folders + gathered * bool(folders):
        print(path)
    if failures:
        sys.exit("\n".join(f"handforest: {failure}" for failure in failures))


def _seconds(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":", 2))))
    except ValueError:
        raise typer.BadParameter(f"a time is written as 90, 1:30 or 0:01:30.5, not {text!r}") from None
