"""What each command runs, and when it is enabled or checked."""

from functools import partial
from pathlib import Path

import numpy as np
from PyQt5.QtWidgets import QWidget

from handforest.drawing.hands import SIDE_COLOURS
from handforest.labelling.drawing import LABEL_COLOURS
from handforest.views import VIEWS
from handforest_app.window.commands.command import Commands
from handforest_app.window.dialogs import prompts
from handforest_app.window.dialogs.address import AddressDialog
from handforest_app.window.dialogs.export import ExportDialog
from handforest_app.window.kit import theme
from handforest_app.window.state.labeller import LABELS, TOOLS
from handforest_app.window.state.session import Session


def bind_commands(window: QWidget, session: Session) -> Commands:
    """The commands that act on the state. The window and the side bar add those that act on them."""
    commands = Commands(window, session)
    for bind in (_sources, _playing, _viewing, _saving, _reviewing, _painting, _teaching):
        bind(commands, window, session)
    return commands


def _sources(commands: Commands, window: QWidget, session: Session) -> None:
    add, player, devices = commands.add, session.player, session.devices
    add("open", lambda: prompts.open_file(window, session))
    add("folder", lambda: prompts.open_folder(window, session))
    add("depth", lambda: prompts.open_depth(window, session))
    add("stream", lambda: AddressDialog(window, session).open())
    add("demo", lambda: player.open("demo"))
    add("close", player.close, enabled=lambda: player.spec is not None)
    add(
        "exposure",
        devices.lock_exposure,
        enabled=lambda: devices.camera,
        checked=lambda: devices.exposure_locked,
    )


def _playing(commands: Commands, window: QWidget, session: Session) -> None:
    add, player, preferences = commands.add, session.player, session.preferences
    seek = partial(add, enabled=lambda: player.length > 1)
    add("play", lambda: player.play(not player.playing), enabled=lambda: player.source and player.length != 1)
    seek("back", lambda: player.step(-1))
    seek("forward", lambda: player.step(1))
    seek("start", lambda: player.seek(0))
    seek("end", lambda: player.step(player.length))
    seek("go", lambda: prompts.go_to(window, session))
    seek("slower", lambda: preferences.change_speed(0.5))
    seek("faster", lambda: preferences.change_speed(2))
    seek("loop", lambda on: preferences.set(loop=on), checked=lambda: preferences.now.loop)
    add(
        "sequence",
        lambda on: player.open(player.spec or "", **player.options | {"sequence": on}),
        enabled=lambda: isinstance(player.spec, Path) and player.spec.is_dir(),
        checked=lambda: isinstance(player.spec, Path) and player.options.get("sequence"),
    )


def _viewing(commands: Commands, window: QWidget, session: Session) -> None:
    add, preferences, tuning, inspector = commands.add, session.preferences, session.tuning, session.inspector
    for view in VIEWS:
        add(
            view,
            lambda _, view=view: preferences.set_style(view=view),
            checked=lambda view=view: preferences.now.style.view == view,
        )
    add(
        "on depth",
        lambda on: preferences.set_style(on_depth=on),
        enabled=lambda: (first := session.player.first) and first.depth and first.rgb is not None,
        checked=lambda: preferences.now.style.on_depth,
    )
    add(
        "beside",
        lambda on: preferences.set(beside=on),
        enabled=commands["on depth"].isEnabled,
        checked=lambda: preferences.now.beside,
    )
    add(
        "difference", tuning.show_difference, enabled=lambda: tuning.pinned, checked=lambda: tuning.difference
    )
    add("scenery", lambda: prompts.choose_background(window, session))
    add("backdrop", lambda: prompts.choose_backdrop(window, session))
    add("mirror", lambda on: preferences.set(mirror=on), checked=lambda: preferences.now.mirror)
    add(
        "compare",
        tuning.compare,
        enabled=lambda: tuning.current and session.player.source and not session.teacher.trial,
        checked=lambda: tuning.pinned,
    )
    add(
        "regions",
        lambda on: inspector.show(regions=on),
        enabled=lambda: inspector.active,
        checked=lambda: inspector.layers.regions,
    )
    add("fit", session.viewport.fit)
    add("usage", lambda: prompts.show_usage(window, session), enabled=lambda: tuning.current)
    add("reset", session.reset_settings)


def _saving(commands: Commands, window: QWidget, session: Session) -> None:
    add, screen, outputs, devices = commands.add, session.screen, session.outputs, session.devices
    broadcast = session.broadcast
    add("snapshot", outputs.snapshot, enabled=lambda: screen.picture)
    add(
        "record",
        outputs.record,
        enabled=lambda: screen.picture or outputs.recording,
        checked=lambda: outputs.recording,
    )
    add(
        "record depth",
        devices.record_depth,
        enabled=lambda: devices.realsense,
        checked=lambda: devices.recording_depth,
    )
    add(
        "broadcast",
        broadcast.switch,
        enabled=lambda: screen.picture or broadcast.camera,
        checked=lambda: broadcast.camera,
    )
    add("export", lambda: ExportDialog(window, session).open(), enabled=lambda: outputs.can_export)
    add("captures", lambda: prompts.choose_captures(window, session))
    add("cancel", session.jobs.cancel_shown, enabled=lambda: session.jobs.shown)


def _reviewing(commands: Commands, window: QWidget, session: Session) -> None:
    add, review, selection = commands.add, session.review, session.selection
    add("doubt", review.next_doubt, enabled=lambda: review.timeline)
    add("next hand", selection.next, enabled=lambda: review.timeline)
    add("swap", selection.swap, enabled=lambda: selection.can_edit)
    add("remove", selection.delete, enabled=lambda: selection.can_edit)
    add(
        "split",
        selection.split,
        enabled=lambda: selection.can_edit and review.tracks and review.tracks.sequence,
    )
    add(
        "join",
        lambda _: selection.join(),
        enabled=lambda: selection.joining is not None or commands["split"].isEnabled(),
        checked=lambda: selection.joining is not None,
    )


def _painting(commands: Commands, window: QWidget, session: Session) -> None:
    add, labeller = commands.add, session.labeller
    in_tab = partial(add, enabled=lambda: labeller.active)
    for tool in TOOLS:
        in_tab(
            tool,
            lambda _, tool=tool: labeller.pick(tool=tool),
            checked=lambda tool=tool: labeller.tool == tool,
        )
    for part in LABELS:
        in_tab(
            part.name.lower(),
            lambda _, part=part: labeller.pick(part=part),
            checked=lambda part=part: labeller.part == part,
            icon=theme.swatch(LABEL_COLOURS[part]),
        )
    for side, colour in SIDE_COLOURS.items():
        in_tab(
            side or "any side",
            lambda _, side=side: labeller.pick(side=side),
            checked=lambda side=side: labeller.side == side,
            icon=theme.swatch(np.array(colour)) if side else None,
        )
    in_tab("thinner", lambda: session.preferences.change_brush(0.85))
    in_tab("wider", lambda: session.preferences.change_brush(1.15))
    in_tab("clip", lambda on: labeller.pick(clip=on), checked=lambda: labeller.clip)
    add("grabcut", labeller.grab_cut, enabled=lambda: labeller.page)
    add("accept", labeller.accept, enabled=lambda: labeller.page)
    add("undo", labeller.undo, enabled=lambda: labeller.can_undo)
    add("redo", labeller.redo, enabled=lambda: labeller.can_redo)


def _teaching(commands: Commands, window: QWidget, session: Session) -> None:
    add, teacher, book, labeller = commands.add, session.teacher, session.book, session.labeller
    add("delete", labeller.delete, enabled=lambda: labeller.page and labeller.page.name in book.thumbnails)
    add("teach", teacher.teach, enabled=lambda: teacher.can_teach)
    add(
        "labels",
        lambda: prompts.choose_labels(window, session),
        enabled=lambda: session.tuning.current and session.player.source,
    )
    add("show labels", lambda: prompts.show_labels(session), enabled=lambda: book.thumbnails)
