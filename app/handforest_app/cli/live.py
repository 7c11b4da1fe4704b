"""`handforest live`."""

import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from handforest_app.cli import options
from handforest_app.cli.progress import compile_notice


def command(
    source: Annotated[
        str | None,
        typer.Argument(help="A camera, stream or file. [default: the first camera]", show_default=False),
    ] = None,
    picture: Annotated[
        Literal["matte", "cutout", "overlay", "hands"] | None,
        typer.Option(help="What --pipe and --virtual-camera send. [default: matte]"),
    ] = None,
    background: options.Background = None,
    pipe: Annotated[
        str | None,
        typer.Option(
            help="Send video to this named pipe, or with - to standard output in place of the JSON."
        ),
    ] = None,
    virtual_camera: Annotated[
        bool, typer.Option("--virtual-camera", help="Send video to a virtual camera.")
    ] = False,
    resolution: Annotated[
        str | None, typer.Option(help="The size to ask of a camera, such as 1280x720.")
    ] = None,
    reconnect: Annotated[
        bool, typer.Option("--reconnect", help="Wait for a lost camera or stream to return.")
    ] = False,
    model: options.Model = None,
    *,
    settings: options.Settings,
    reading: options.Reading,
) -> None:
    """Hand results to another program. It prints a line of JSON for each frame, and can send video."""
    from handforest.drawing.backgrounds import parse_background
    from handforest.exporting.live import JsonLines, Picture, VideoPipe, VirtualCamera
    from handforest.exporting.outlet import Outlet, ReaderGone
    from handforest.model.registry import default_model
    from handforest.pipeline.segmenter import Segmenter
    from handforest.sources.playing import Playing
    from handforest.views import Style

    if pipe == "-" and sys.stdout.isatty():
        raise typer.BadParameter("--pipe - writes raw video: pipe it to a program, as in `| ffplay -`")
    if background and picture not in (None, "cutout"):
        raise typer.BadParameter(f"--background goes behind the cut-out, not behind --picture {picture}")
    drawing = parse_background(background) | {"view": "cutout"} if background else {}
    drawing |= {"view": "hands"} if picture == "hands" else {}
    sent: Picture = "overlay" if background or picture == "hands" else picture or "matte"
    with ExitStack() as stack, compile_notice(), suppress(ReaderGone):
        playing = Playing(source, _complain if reconnect else None, resolution=_size(resolution), **reading)
        frames = stack.enter_context(playing)
        segmenter = Segmenter(model or default_model(frames.holds), **settings)
        style = Style.check(segmenter.settings.model_dump(include={"near", "far"}) | drawing)
        outlets: list[Outlet] = []
        if pipe != "-":
            outlets.append(stack.enter_context(JsonLines(sys.stdout.fileno())))
        if pipe:
            target = sys.stdout.fileno() if pipe == "-" else Path(pipe)
            outlets.append(stack.enter_context(VideoPipe(target, sent, style, frames.fps)))
        if virtual_camera:
            outlets.append(stack.enter_context(VirtualCamera(sent, style, frames.fps)))
        label = segmenter.follow().push if frames.sequence else segmenter
        reach = segmenter.reach()
        for frame in frames:
            reach.see(frame.depth)
            result = label(frame)
            for outlet in outlets:
                outlet.send(frame, result)
        reach.check()


def _complain(message: str) -> None:
    typer.echo(f"handforest: {message}; waiting for it to return", err=True)


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise typer.BadParameter(f"--resolution takes a size such as 1280x720, not {text!r}")
    return int(width), int(height)
