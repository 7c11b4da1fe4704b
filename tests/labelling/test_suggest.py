import numpy as np

import handforest
from handforest.labelling.suggest import CANDIDATES, least_sure, spread_frames
from media import number_of, numbered, scene, write_video


def test_candidates_span_the_whole_source(tmp_path):
    with handforest.open(write_video(tmp_path / "count.mp4", numbered(100))) as source:
        numbers = [number_of(frame.rgb) for frame in spread_frames(source)]
    assert (len(set(numbers)), numbers[0], numbers[-1]) == (CANDIDATES, 0, 99)


def test_a_frame_with_hands_is_less_sure_than_a_blank_one():
    blank = np.zeros_like(scene()[0])
    frames = [handforest.Frame(index, 0, rgb) for index, rgb in enumerate([blank, scene()[0], blank])]
    segmenter = handforest.Segmenter("paper")
    assert least_sure(frames, segmenter, lambda frame: False).index == 1
    assert least_sure(frames, segmenter, lambda frame: frame.index == 1).index != 1
    assert least_sure(frames, segmenter, lambda frame: True) is None
