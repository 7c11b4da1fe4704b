"""The `handforest` command."""

import sys
from importlib import import_module

import typer

from handforest.errors import HandforestError
from handforest_app.cli.groups import spread_groups

COMMANDS = ("open", "demo", "export", "live", "train", "teach", "eval", "models", "devices")


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Label every hand pixel. With no command, or with only a SOURCE, open the window.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in COMMANDS:
        app.command(name)(spread_groups(import_module(f"handforest_app.cli.{name}").command))
    return app


def main() -> None:
    args = sys.argv[1:]
    if not args or args[0] not in (*COMMANDS, "-h", "--help"):
        args.insert(0, "open")
    try:
        build_app()(args, prog_name="handforest")
    except (HandforestError, OSError) as error:
        sys.exit(f"handforest: {error}")
