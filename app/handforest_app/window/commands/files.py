"""Commands that open sources and write files."""

from handforest_app.window.commands import prompts
from handforest_app.window.commands.command import Commands
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.export_dialog import ExportDialog


def add_sources(commands: Commands, session: Session) -> None:
    add, player, devices = commands.add, session.player, session.devices
    tip = "Open a video, an image or a RealSense recording"
    add("open", "&Open file…", "Ctrl+O", tip, commands.prompt(prompts.open_file), "open")
    tip = "Open a folder of images"
    add("folder", "Open &folder…", "Ctrl+Shift+O", tip, commands.prompt(prompts.open_folder), "folder")
    tip = "Open 16-bit depth PNGs that have no camera.yaml"
    add("depth", "Open d&epth images…", "Ctrl+Shift+D", tip, commands.prompt(prompts.open_depth))
    tip = "Open a network camera by its address"
    add("stream", "Open s&tream…", "Ctrl+U", tip, commands.prompt(prompts.open_stream), "stream")
    tip = "Play a synthetic scene, in depth and colour"
    add("demo", "Play the &demo", "Ctrl+D", tip, lambda: player.open("demo"), "demo")
    tip = "Let go of the camera or file"
    add("close", "Close sou&rce", "Ctrl+W", tip, player.close, enabled=lambda: player.spec is not None)
    add(
        "exposure",
        "Lock &exposure",
        "X",
        "Hold the camera's exposure and white balance, so that colours stay steady",
        devices.lock_exposure,
        enabled=lambda: devices.camera,
        checked=lambda: devices.exposure_locked,
    )


def add_outputs(commands: Commands, session: Session) -> None:
    add = commands.add
    outputs, devices = session.outputs, session.devices
    tip = "Save the picture as a PNG"
    add(
        "snapshot",
        "&Snapshot",
        "Ctrl+S",
        tip,
        outputs.snapshot,
        "snapshot",
        lambda: session.screen.picture,
    )
    add(
        "record",
        "&Record",
        "Ctrl+R",
        "Record the picture to a video, until this is pressed again",
        outputs.record,
        "record",
        lambda: session.screen.picture or outputs.recording,
        lambda: outputs.recording,
    )
    add(
        "record depth",
        "Record RealSense &depth",
        "Ctrl+Shift+R",
        "Record the camera's own depth and colour, to replay later",
        devices.record_depth,
        enabled=lambda: devices.realsense,
        checked=lambda: devices.recording_depth,
    )
    add(
        "broadcast",
        "Send to a &virtual camera",
        "Ctrl+Shift+V",
        "Let other programs use this view as a camera; Mask is sent as a matte",
        session.broadcast.switch,
        enabled=lambda: session.screen.picture or session.broadcast.camera,
        checked=lambda: session.broadcast.camera,
    )
    add(
        "export",
        "E&xport…",
        "Ctrl+E",
        "Write overlays, labels, cut-outs or tables for every frame of the open file",
        lambda: ExportDialog(commands.window, session).open(),
        "export",
        lambda: session.player.length and session.tuning.current and "export" not in session.jobs.running,
    )
    add(
        "cancel",
        "Cancel",
        "Ctrl+.",
        "Stop the work that is shown in the status bar",
        session.jobs.cancel_shown,
        enabled=lambda: session.jobs.shown,
    )
    tip = "Choose where snapshots and recordings go"
    add(
        "captures",
        "Folder for snapshots &and recordings…",
        "",
        tip,
        commands.prompt(prompts.choose_captures),
    )
