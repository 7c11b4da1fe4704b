import pytest

import handforest
from handforest.exporting import planning
from media import scene, write_video


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    """So that a short clip is shared among workers and joined again."""
    monkeypatch.setattr(planning, "VIDEO_PIECE", 7)


@pytest.fixture(scope="session")
def segment():
    return handforest.Segmenter()


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "clip.mp4", scene(30), audio="aac")


@pytest.fixture
def straight(segment):
    """The frames of a source and their results, from one plain run."""

    def run(path):
        with handforest.open(path) as source:
            frames = list(source)
        return frames, list(segment.stream(frames))

    return run
