import json
import shutil
from pathlib import Path

import pytest

from handforest_app.window.state.preferences import Preferences, Remembered


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"\xff\xfe"])
def test_a_damaged_file_gives_the_defaults(home, content):
    (home / "window.json").write_bytes(content)
    assert Preferences().now == Remembered()


def test_a_wrong_value_costs_only_itself_and_newer_keys_are_kept(home):
    (home / "window.json").write_text('{"speed": -3, "mirror": true, "theme": "light"}', "utf-8-sig")
    preferences = Preferences()
    assert (preferences.now.speed, preferences.now.mirror) == (1, True)
    preferences.set(loop=False)
    preferences.save()
    assert json.loads((home / "window.json").read_text())["theme"] == "light"


def test_a_reset_keeps_the_way_to_the_users_labels():
    preferences = Preferences()
    preferences.set(mirror=True, label_folders={"clip": "elsewhere"})
    preferences.reset()
    assert preferences.now == Remembered(label_folders={"clip": "elsewhere"})


def test_the_settings_of_release_1_open_whole(home):
    file = shutil.copy(Path(__file__).parent / "formats" / "1-window.json", home / "window.json")
    stored, now = json.loads(file.read_text()), Preferences().now.model_dump(mode="json")
    assert stored.pop("style").items() <= now["style"].items() and stored.items() <= now.items()
