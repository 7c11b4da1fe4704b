"""Commands that change what the picture shows."""

from handforest_app.window.commands import prompts
from handforest_app.window.commands.command import Commands
from handforest_app.window.state.session import Session

VIEWS = {
    "mask": ("&Mask", "Tint the hands in one colour"),
    "parts": ("&Parts", "Colour thumb, fingers, palm and forearm"),
    "probability": ("Pro&bability", "Show how likely each pixel is to be hand"),
    "cutout": ("C&ut-out", "Show only the hands"),
}


def add_viewing(commands: Commands, session: Session) -> None:
    add = commands.add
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
        commands.prompt(prompts.show_usage),
        enabled=lambda: tuning.current,
    )
    tip = "Go back to the default model, settings and view"
    add("reset", "&Reset settings", "Ctrl+Shift+Backspace", tip, session.reset_settings)
