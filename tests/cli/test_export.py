import json
import sys

import pytest

from handforest.exporting import FORMATS
from handforest_app.cli.export import FORMAT_HELP
from handforest_app.cli.main import main
from media import read_video, scene, write_video


def run(monkeypatch, *arguments):
    """The exit status, or the message that ends the program with status 1."""
    monkeypatch.setattr(sys, "argv", ["handforest", "export", *map(str, arguments)])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "[red]my clip.mp4", scene())


def test_the_overlay_is_the_default(clip, tmp_path, monkeypatch, capsys):
    assert run(monkeypatch, clip, "--out", tmp_path / "out") == 0
    folder = tmp_path / "out" / "[red]my clip"
    assert capsys.readouterr().out == f"{folder}\n"
    assert sorted(path.name for path in folder.iterdir()) == [".kept", "overlay.mp4", "record.json"]
    assert len(read_video(folder / "overlay.mp4")[1]) == 12


def test_options_reach_the_record(clip, tmp_path, monkeypatch):
    options = "-f overlay,labels -f table --scales 0.7,1 --k 0 --start 0:00.1 --every 2 --view mask"
    assert run(monkeypatch, clip, "--out", tmp_path, *options.split()) == 0
    record = json.loads((tmp_path / clip.stem / "record.json").read_text())
    assert (record["origin"]["frames"], record["origin"]["settings"]["scales"]) == ([3, 12, 2], [0.7, 1])
    assert list(record["outputs"]) == ["overlay", "labels", "table"]
    assert record["outputs"]["overlay"]["style"]["view"] == "mask"


def test_a_bad_file_gives_one_line_and_a_failure(clip, tmp_path, monkeypatch):
    (tmp_path / "empty.mp4").touch()
    status = run(monkeypatch, tmp_path / "empty.mp4", clip, "--out", tmp_path / "out")
    assert status == f"handforest: {tmp_path / 'empty.mp4'}: the file is empty"
    assert (tmp_path / "out" / clip.stem / "overlay.mp4").exists()


def test_the_help_names_every_format():
    assert FORMAT_HELP.partition(": ")[2].rstrip(".").split(", ") == list(FORMATS)
