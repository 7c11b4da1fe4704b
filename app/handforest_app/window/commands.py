"""Everything that the user can ask for, with its shortcut and tooltip. Menus and buttons show these."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtWidgets import QWidget

from handforest.labelling.drawing import LABEL_COLOURS
from handforest.labels import PARTS, Part
from handforest_app.window import prompts, theme
from handforest_app.window.command import Command
from handforest_app.window.state.preferences import BRUSH_RANGE, SPEEDS
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.export_dialog import ExportDialog

VIEWS = {
    "mask": ("&Mask", "Tint the hands in one colour"),
    "parts": ("&Parts", "Colour thumb, fingers, palm and forearm"),
    "probability": ("Pro&bability", "Show how likely each pixel is to be hand"),
    "cutout": ("C&ut-out", "Show only the hands"),
}
TOOLS = {
    "brush": ("&Brush", "B", "Drag to paint the chosen label"),
    "eraser": ("&Eraser", "E", "Drag to make pixels unknown again"),
    "polygon": ("&Polygon", "P", "Click each corner, and double-click the last"),
}
LABELS = (Part.HAND, Part.BACKGROUND, *PARTS)


class Commands(dict[str, Command]):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__()
        self._window = window
        self._session = session
        for group in (
            self._sources,
            self._outputs,
            self._playing,
            self._viewing,
            self._painting,
            self._teaching,
        ):
            group()
        session.changed.connect(self.refresh)

    def add(self, name: str, *args: Any, **kwargs: Any) -> None:
        self[name] = Command(self._window, *args, **kwargs)

    def refresh(self) -> None:
        for command in self.values():
            command.refresh()

    def _prompt(self, ask: Callable[[QWidget, Session], object]) -> Callable[[], object]:
        return partial(ask, self._window, self._session)

    def _sources(self) -> None:
        add, player, devices = self.add, self._session.player, self._session.devices
        tip = "Open a video, an image or a RealSense recording"
        add("open", "&Open file…", "Ctrl+O", tip, self._prompt(prompts.open_file), "open")
        tip = "Open a folder of images"
        add("folder", "Open &folder…", "Ctrl+Shift+O", tip, self._prompt(prompts.open_folder), "folder")
        tip = "Open 16-bit depth PNGs that have no camera.yaml"
        add("depth", "Open d&epth images…", "Ctrl+Shift+D", tip, self._prompt(prompts.open_depth))
        tip = "Open a network camera by its address"
        add("stream", "Open s&tream…", "Ctrl+U", tip, self._prompt(prompts.open_stream), "stream")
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

    def _outputs(self) -> None:
        add, session = self.add, self._session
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
            "export",
            "E&xport…",
            "Ctrl+E",
            "Write overlays, labels, cut-outs or tables for every frame of the open file",
            lambda: ExportDialog(self._window, session).open(),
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
            self._prompt(prompts.choose_captures),
        )

    def _playing(self) -> None:
        add, player, preferences = self.add, self._session.player, self._session.preferences

        def seekable() -> bool:
            return player.length > 1

        def change_speed(steps: int) -> None:
            index = sum(speed < preferences.now.speed for speed in SPEEDS) + steps
            preferences.set(speed=SPEEDS[min(max(index, 0), len(SPEEDS) - 1)])

        add(
            "play",
            "&Play or pause",
            "Space",
            "Play or pause",
            lambda: player.play(not player.playing),
            "play",
            lambda: player.source and player.length != 1,
        )
        add("back", "Step &back", "Left", "One frame back", lambda: player.step(-1), "back", seekable)
        add(
            "forward",
            "Step &forward",
            "Right",
            "One frame forward",
            lambda: player.step(1),
            "forward",
            seekable,
        )
        add("start", "Go to the &start", "Home", "The first frame", lambda: player.seek(0), "", seekable)
        add(
            "end", "Go to the &end", "End", "The last frame", lambda: player.step(player.length), "", seekable
        )
        add(
            "go",
            "&Go to frame…",
            "Ctrl+G",
            "A frame by its number",
            self._prompt(prompts.go_to),
            "",
            seekable,
        )
        add("slower", "Slo&wer", "<", "Play at half the speed", lambda: change_speed(-1), "", seekable)
        add("faster", "F&aster", ">", "Play at twice the speed", lambda: change_speed(1), "", seekable)
        add(
            "loop",
            "&Loop",
            "O",
            "Start again at the end",
            lambda on: preferences.set(loop=on),
            "loop",
            seekable,
            lambda: preferences.now.loop,
        )
        add(
            "sequence",
            "&Images are a sequence",
            "Q",
            "Treat the folder's images as consecutive frames of a video",
            lambda on: player.open(player.spec or "", **player.options | {"sequence": on}),
            enabled=lambda: isinstance(player.spec, Path) and player.spec.is_dir(),
            checked=lambda: isinstance(player.spec, Path) and player.options.get("sequence"),
        )

    def _viewing(self) -> None:
        add, session = self.add, self._session
        preferences, tuning, inspector = session.preferences, session.tuning, session.inspector
        for number, (view, (text, tip)) in enumerate(VIEWS.items(), 1):
            add(
                view,
                text,
                f"Ctrl+{number}",
                tip,
                lambda _, view=view: preferences.set_style(view=view),
                checked=lambda view=view: preferences.now.style.view == view,
            )
        add(
            "on depth",
            "Draw on &depth",
            "D",
            "Show the colour-mapped depth instead of the aligned colour",
            lambda on: preferences.set_style(on_depth=on),
            enabled=lambda: (first := session.player.first) and first.depth and first.rgb is not None,
            checked=lambda: preferences.now.style.on_depth,
        )
        tip = "Flip the picture, as in a mirror. Labels and exports are not flipped"
        add(
            "mirror",
            "M&irror",
            "M",
            tip,
            lambda on: preferences.set(mirror=on),
            checked=lambda: preferences.now.mirror,
        )
        add(
            "compare",
            "&Compare",
            "C",
            "Pin this model and its settings on the left, then change them on the right",
            tuning.compare,
            "compare",
            lambda: tuning.current and not session.teacher.trial,
            lambda: tuning.pinned,
        )
        add(
            "regions",
            "Outline the regions",
            "R",
            "Outline the regions in which the forest runs",
            lambda on: inspector.show(regions=on),
            enabled=lambda: inspector.active,
            checked=lambda: inspector.layers.regions,
        )
        tip = "Count the features that the model's trees test"
        add(
            "usage",
            "Feature usage…",
            "U",
            tip,
            self._prompt(prompts.show_usage),
            enabled=lambda: tuning.current,
        )
        tip = "Go back to the default model, settings and view"
        add("reset", "&Reset settings", "Ctrl+Shift+Backspace", tip, session.reset_settings)

    def _painting(self) -> None:
        add, labeller, preferences = self.add, self._session.labeller, self._session.preferences

        def active() -> bool:
            return labeller.active

        def has_page() -> bool:
            return labeller.page is not None

        def resize_brush(factor: float) -> None:
            width = round(preferences.now.brush * factor) + (1 if factor > 1 else -1)
            preferences.set(brush=min(max(width, BRUSH_RANGE[0]), BRUSH_RANGE[1]))

        for tool, (text, key, tip) in TOOLS.items():
            pick = partial(lambda tool, _: labeller.pick(tool=tool), tool)
            add(tool, text, key, tip, pick, tool, active, lambda tool=tool: labeller.tool == tool)
        for part in LABELS:
            add(
                part.name.lower(),
                part.name.title(),
                str(part.value),
                "Paint hand, without saying which part"
                if part == Part.HAND
                else f"Paint {part.name.lower()}",
                lambda _, part=part: labeller.pick(part=part),
                theme.swatch(LABEL_COLOURS[part]),
                active,
                lambda part=part: labeller.part == part,
            )
        add("thinner", "Thinner brush", "[", "A thinner brush", lambda: resize_brush(0.85), "", active)
        add("wider", "Wider brush", "]", "A wider brush", lambda: resize_brush(1.15), "", active)
        tip = "Clip strokes of thumb, finger, palm and forearm to the hand, so that they can be rough"
        add(
            "clip",
            "Keep parts inside the hand",
            "K",
            tip,
            lambda on: labeller.pick(clip=on),
            "",
            active,
            lambda: labeller.clip,
        )
        tip = "Grow the strokes to the whole hand, by colour"
        add("grabcut", "&GrabCut", "G", tip, labeller.grab_cut, "grabcut", has_page)
        tip = "Take the model's labels for every pixel that is not painted"
        add("accept", "&Accept rest", "A", tip, labeller.accept, "accept", has_page)
        tip = "Undo the last stroke"
        add("undo", "&Undo", "Ctrl+Z", tip, labeller.undo, "undo", lambda: labeller.can_undo)
        tip = "Redo what was undone"
        add("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", tip, labeller.redo, "redo", lambda: labeller.can_redo)

    def _teaching(self) -> None:
        add, session = self.add, self._session
        teacher, book, labeller = session.teacher, session.book, session.labeller
        add(
            "delete",
            "&Delete this frame's labels",
            "Del",
            "Remove this frame from the labelled ones. Undo brings it back",
            labeller.delete,
            "delete",
            lambda: labeller.page and labeller.page.name in book.thumbnails,
        )
        tip = "Go to the frame where the model is least sure"
        add(
            "suggest",
            "&Next frame to label",
            "N",
            tip,
            teacher.suggest,
            "suggest",
            lambda: book.store and labeller.active,
        )
        tip = "Adapt the model to the labelled frames"
        add("teach", "&Teach", "Ctrl+T", tip, teacher.teach, enabled=lambda: teacher.can_teach)
        tip = "Keep labels in another folder, for example one that several clips share"
        add(
            "labels",
            "&Choose the labels' folder…",
            "",
            tip,
            self._prompt(prompts.choose_labels),
            "",
            lambda: session.tuning.current and session.player.source,
        )
        tip = "Open the dataset that holds this source's labels"
        add(
            "show labels",
            "&Show the labels' folder",
            "",
            tip,
            self._prompt(prompts.show_labels),
            "",
            lambda: book.thumbnails,
        )
