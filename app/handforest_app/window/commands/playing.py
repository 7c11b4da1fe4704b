"""Commands that replay a source."""

from pathlib import Path

from handforest_app.window.commands import prompts
from handforest_app.window.commands.command import Commands
from handforest_app.window.state.preferences import SPEEDS
from handforest_app.window.state.session import Session


def add_playing(commands: Commands, session: Session) -> None:
    add, player, preferences = commands.add, session.player, session.preferences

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
    add("end", "Go to the &end", "End", "The last frame", lambda: player.step(player.length), "", seekable)
    add(
        "go",
        "&Go to frame…",
        "Ctrl+G",
        "A frame by its number",
        commands.prompt(prompts.go_to),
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
