"""Commands that label frames and teach the model."""

from functools import partial

from handforest.labelling.drawing import LABEL_COLOURS
from handforest.labels import PARTS, Part
from handforest_app.window import theme
from handforest_app.window.commands import prompts
from handforest_app.window.commands.command import Commands
from handforest_app.window.state.preferences import BRUSH_RANGE
from handforest_app.window.state.session import Session

TOOLS = {
    "brush": ("&Brush", "B", "Drag to paint the chosen label"),
    "eraser": ("&Eraser", "E", "Drag to make pixels unknown again"),
    "polygon": ("&Polygon", "P", "Click each corner, and double-click the last"),
}
LABELS = (Part.HAND, Part.BACKGROUND, *PARTS)


def add_painting(commands: Commands, session: Session) -> None:
    add, labeller, preferences = commands.add, session.labeller, session.preferences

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
            "Paint hand, without saying which part" if part == Part.HAND else f"Paint {part.name.lower()}",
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


def add_teaching(commands: Commands, session: Session) -> None:
    add = commands.add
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
        commands.prompt(prompts.choose_labels),
        "",
        lambda: session.tuning.current and session.player.source,
    )
    tip = "Open the dataset that holds this source's labels"
    add(
        "show labels",
        "&Show the labels' folder",
        "",
        tip,
        commands.prompt(prompts.show_labels),
        "",
        lambda: book.thumbnails,
    )
