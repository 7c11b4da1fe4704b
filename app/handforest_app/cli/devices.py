"""`handforest devices`."""

import typer


def command() -> None:
    """List the cameras, each after the SOURCE that opens it."""
    from handforest.sources.camera import list_cameras
    from handforest.sources.realsense import list_realsense

    devices = [(str(camera.number), camera.name) for camera in list_cameras()]
    devices += [(device.spec, device.name) for device in list_realsense()]
    for spec, name in devices:
        typer.echo(f"{spec}\t{name}")
    if not devices:
        typer.echo("No camera was found. `handforest demo` needs none.", err=True)
