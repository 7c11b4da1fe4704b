"""`handforest devices`."""

import typer


def command() -> None:
    """List the cameras, each after the SOURCE that opens it."""
    from handforest.sources.devices import list_devices

    devices = list_devices()
    for name, spec in devices:
        typer.echo(f"{spec}\t{name}")
    if not devices:
        typer.echo("No camera was found. `handforest demo` needs none.", err=True)
