"""The `handforest` command."""

import atexit
import gc
import io
import os
import sys
from difflib import get_close_matches
from importlib import import_module
from typing import Annotated

import typer

from handforest.errors import HandforestError, describe
from handforest_app.cli.groups import spread_groups

COMMANDS = ("open", "demo", "export", "live", "train", "teach", "eval", "models", "devices", "compile")


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Label every hand pixel. With no command, or with only a SOURCE, open the window.",
        callback=_options,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in COMMANDS:
        app.command(name)(spread_groups(import_module(f"handforest_app.cli.{name}").command))
    return app


def main() -> None:
    if len(sys.argv) < 2 or not _is_for_the_app(sys.argv[1]):
        sys.argv.insert(1, "open")  # Typer expands wildcards on Windows only if it reads `sys.argv` itself
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name need not fit the output's encoding
    atexit.register(gc.freeze)  # or the exit would wait while Numba's many objects are collected
    try:
        build_app()(prog_name="handforest")
    except (HandforestError, OSError) as error:
        sys.exit(f"handforest: {describe(error)}")


def _is_for_the_app(word: str) -> bool:
    """Whether the first argument is a command, a mistyped one or a general option, and so not a source."""
    if word in (*COMMANDS, "-h", "--help", "--version"):
        return True
    return (
        word.isalpha() and bool(get_close_matches(word, COMMANDS, cutoff=0.7)) and not os.path.lexists(word)
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"handforest {version('handforest')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the release and exit.")
    ] = False,
) -> None:
    """Those that come before a command."""
