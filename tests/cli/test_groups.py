import subprocess
import sys

import typer

from handforest_app.cli import options
from handforest_app.cli.groups import spread_groups


def test_a_command_gets_only_the_options_that_were_given():
    calls = []

    def command(name: str, *, settings: options.Settings, reading: options.Reading):
        calls.append((name, settings, reading))

    app = typer.Typer()
    app.command()(spread_groups(command))
    app(["a"], standalone_mode=False)
    app(["b", "--scales", "0.7,1", "--no-forearm", "--k", "0", "--nyu"], standalone_mode=False)
    assert calls == [("a", {}, {}), ("b", {"scales": (0.7, 1), "k": 0, "forearm": False}, {"nyu": True})]


def test_help_waits_for_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "handforest_app", "export", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--stride" in done.stdout and "typer" in imported
    assert not imported & {"numpy", "numba", "cv2", "av", "PyQt5"}
