import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.errors import SourceError
from handforest.pipeline import segmenter
from handforest.sources.ahead import map_source
from media import number_of, numbered, write_video


@pytest.fixture
def source(tmp_path):
    with handforest.open(write_video(tmp_path / "clip.mp4", numbered(20))) as source:
        yield source


def number(frame):
    return number_of(frame.rgb)


@pytest.mark.parametrize("depth", [0, 6])
def test_the_caller_may_read_and_seek_between_results(source, depth):
    numbers = map_source(number, source, depth)
    assert [next(numbers), number(source.read()), next(numbers), next(numbers)] == [0, 1, 2, 3]
    source.seek(15)
    assert next(numbers) == 15
    assert number(source.frame_at(1)) == 1
    assert list(numbers) == list(range(2, 20))


def test_a_fault_comes_in_its_turn_and_reading_goes_on(tmp_path):
    for index, rgb in enumerate(numbered(5)):
        Image.fromarray(rgb).save(tmp_path / f"{index}.png")
    (tmp_path / "2.png").write_text("words")
    source, seen = handforest.open(tmp_path), []
    with pytest.raises(SourceError, match=r"2\.png"):
        seen.extend(map_source(number, source, 6))
    assert (seen, list(map_source(number, source, 6))) == ([0, 1], [3, 4])


def test_breaking_out_of_a_stream_skips_no_frame(source, blob_model, monkeypatch):
    monkeypatch.setattr(segmenter, "thread_count", lambda: 2)
    segment = handforest.Segmenter(blob_model)
    results = segment.stream(source)
    assert isinstance(next(results).mask, np.ndarray)
    assert source.read().index == 1
    assert len(list(segment.stream(source))) == 18


@pytest.mark.parametrize("n_read", [0, 2])
def test_a_stream_that_outlives_its_source_is_an_error(source, blob_model, n_read):
    results = handforest.Segmenter(blob_model).stream(source)
    for _ in range(n_read):
        next(results)
    source.close()
    for frames in (results, source):
        with pytest.raises(SourceError, match=r"clip\.mp4: the source is closed"):
            list(frames)
