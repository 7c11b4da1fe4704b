import runpy
import sys
from pathlib import Path

import pytest

import handforest
from media import scene, write_video

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "clip.mp4", scene(6, (320, 240)))


def test_a_pinch_draws_and_an_open_hand_does_not(run, tmp_path):
    with handforest.open("demo:colour") as demo:
        for index, draws in ((0, False), (85, True)):
            clip = write_video(tmp_path / "clip.mp4", [demo.frame_at(index + n).rgb for n in range(3)])
            assert ("Drew 0 lines" not in run("pinch_to_draw", clip, tmp_path / "drawing.mp4")) == draws
    with handforest.open(tmp_path / "drawing.mp4") as drawing:
        assert drawing.length == 3


def test_the_ported_loop_names_both_hands_in_each_frame(run, clip):
    printed = run("from_mediapipe", clip)
    assert printed.count("left hand") == printed.count("right hand") == 6


def test_trajectories_have_a_row_for_each_hand(run, clip, tmp_path):
    rows = [line.split() for line in run("trajectories", clip, tmp_path / "out").splitlines()[-2:]]
    assert sorted(row[1] for row in rows) == ["left", "right"] and all(float(row[4]) > 0 for row in rows)
