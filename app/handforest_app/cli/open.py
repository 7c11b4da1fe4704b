"""`handforest [SOURCE]`: the window."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from handforest.errors import HandforestError
from handforest_app import system
from handforest_app.cli import options


def command(
    source: Annotated[
        str | None,
        typer.Argument(help="A camera, video, image, folder, recording or URL. [default: the first camera]"),
    ] = None,
    model: options.Model = None,
    *,
    settings: options.Settings,
    reading: options.Reading,
) -> None:
    """Open the window. This is what runs when no command is given."""
    _check_request(model, settings)
    spec = None if source is None else _as_spec(source)
    _check_system(str(spec).startswith("realsense"))
    from handforest_app.window.launch import run

    run(spec, reading, model, settings)


def _as_spec(text: str) -> int | str | Path:
    """A word or address as it is, a file as a Path, and a camera by its number. A typo is refused here."""
    from handforest.support.files import expand_home

    if "://" in text or text.partition(":")[0] in ("demo", "realsense"):
        return text
    path = expand_home(text)
    if path.is_file() or path.is_dir():
        return path.absolute()
    if text.isdecimal():  # the window waits for it to be plugged in
        return int(text)
    from handforest.sources.camera import find_camera

    return find_camera(text).number


def _check_request(model: str | None, settings: options.Settings) -> None:
    if settings:
        from handforest.data.settings import Settings

        Settings.check(dict(settings))
    if model:
        from handforest.pipeline.segmenter import Segmenter

        Segmenter(model, **settings)


def _check_system(realsense: bool) -> None:
    if system.missing(system.WINDOW + (system.REALSENSE if realsense else ())):
        raise HandforestError(system.advice(system.missing(system.WINDOW + system.REALSENSE)))
    if not find_spec("PyQt5"):
        raise HandforestError(
            "the window needs PyQt5, which has no wheel for this system; install the system's"
        )
