"""The `handforest` command with nobody at it: a window closes itself when it has shown an overlay."""

import os
import sys

from handforest_app.cli.main import COMMANDS, main


def close_at_the_first_overlay():
    from handforest_app.window import launch

    open_window = launch.open_window

    def open_and_watch(*request):
        window = open_window(*request)
        session = window.session
        closing = []

        def look():
            if closing:
                return
            if errors := [each.text for each in session.notices.current.values() if each.level == "error"]:
                print(*errors, file=sys.stderr, flush=True)
                os._exit(1)
            if session.screen.has_result:
                hands = session.screen.picture.panes[-1].result.hands
                print(f"{session.player.source.name}: {len(hands)} hands", flush=True)
                closing.append(True)
                window.close()

        session.notices.changed.connect(look)
        session.screen.changed.connect(look)
        return window

    launch.open_window = open_and_watch


if __name__ == "__main__":
    if sys.argv[1] in ("open", "demo") or sys.argv[1] not in COMMANDS:
        close_at_the_first_overlay()
    main()
