from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest
from PIL import Image

import handforest
from handforest import Frame, Segmenter
from handforest.evaluation.scores import f_score
from handforest.methods.hands.reader import Reader
from handforest.sources.demo import Demo
from handforest.threads import work_alone


@pytest.fixture(scope="module")
def clip(data):
    with handforest.open(data / "video/technique2-1.mp4") as source:
        return list(islice(source, 36))


def noisy(rgb, count):
    rng = np.random.default_rng(0)
    return [(rgb + rng.normal(0, 4, rgb.shape)).clip(0, 255).astype(np.uint8) for _ in range(count)]


def test_a_noisy_still_hardly_flickers(clip):
    segment, frames = Segmenter(), noisy(clip[0].rgb, 24)
    streamed, single = (
        sum(np.count_nonzero(a.mask != b.mask) for a, b in pairwise(results))
        for results in (segment.stream(frames), map(segment, frames))
    )
    assert 0 < streamed <= single / 3


def test_a_stream_agrees_with_single_calls_and_keeps_ids(clip):
    segment = Segmenter()
    results = list(segment.stream(clip))
    assert (
        np.mean([f_score(a.mask, segment(frame).mask) for a, frame in zip(results, clip, strict=True)]) > 95
    )
    assert len({frozenset((hand.id, hand.side) for hand in result.hands) for result in results}) == 1
    assert {hand.side for hand in results[0].hands} == {"left", "right"}


@pytest.mark.parametrize("start", [1, 9, 14, 28])
def test_a_chunk_gets_the_labels_of_a_straight_run(clip, start):
    pictures = [frame.rgb for frame in clip[:10]] + noisy(clip[10].rgb, 24)
    segment, frames = Segmenter(), [Frame(index, 0, rgb) for index, rgb in enumerate(pictures)]
    first, stream = segment.first_needed(start), segment.follow()
    chunk = [stream.push(frame) for frame in frames[first:]][start - first :]
    for whole, part in zip(list(segment.stream(pictures))[start:], chunk, strict=True):
        assert np.array_equal(whole.parts, part.parts) and np.array_equal(whole.probability, part.probability)


@pytest.mark.parametrize("model", ["hands", "depth", "rgbd"])
def test_a_chunk_after_a_fresh_search_is_the_same_with_or_without_a_spare_core(model):
    with Demo(size=(320, 240)) as demo:
        frames = [demo.frame_at(index) for index in range(30, 66)]
    frames[6:9] = [replace(frame, rgb=0 * frame.rgb) for frame in frames[6:9]]
    segment, first = Segmenter(model), Segmenter(model).first_needed(55) - 30
    whole = list(map(segment.follow().push, frames))[25:]
    with ThreadPoolExecutor(1, initializer=work_alone) as pool:
        chunk = list(pool.map(segment.follow().push, frames[first:]))[25 - first :]
    assert first > 9 and all(len(result.hands) == 2 for result in whole)
    for one, other in zip(whole, chunk, strict=True):
        assert np.array_equal(one.probability, other.probability)
        assert [hand.fingertips for hand in one.hands] == [hand.fingertips for hand in other.hands]


def test_after_a_cut_the_sides_are_right_at_once():
    with Demo("colour") as demo:
        frames = [demo.frame_at(index) for index in range(174, 184)]  # facing, then first-person from 180
    results = list(Segmenter().stream(frames))
    sides = [[hand.side for hand in sorted(each.hands, key=lambda hand: hand.centre)] for each in results]
    assert sides[5] == ["right", "left"] and sides[6:] == [["left", "right"]] * 4


def test_points_keep_up_with_a_sliding_hand_with_fewer_readings(clip, monkeypatch):
    frames, readings, read = [np.roll(clip[0].rgb, 3 * n, axis=1) for n in range(7)], [], Reader.read
    stream = Segmenter().follow()
    first = {hand.id: hand.landmarks for hand in stream.push(frames[0]).hands}
    monkeypatch.setattr(Reader, "read", lambda *args: readings.append(1) or read(*args))
    for n, frame in enumerate(frames[1:], 1):
        for hand in stream.push(frame).hands:
            assert np.abs(hand.landmarks - first[hand.id] - (3 * n, 0)).mean() < 0.08 * hand.place[1]
    assert len(readings) <= 8


def test_any_frame_of_a_recording_gets_the_labels_of_a_straight_run(data, clip):
    segment = Segmenter()
    straight = list(segment.stream(clip))
    with handforest.open(data / "video/technique2-1.mp4") as source:
        replay = segment.replay(source)
        for index in (30, 29, 2, 3, 12, 35, 19, 19):
            frame, result = replay.label(index)
            assert frame.index == index and np.array_equal(result.probability, straight[index].probability)
            assert np.array_equal(result.parts, straight[index].parts)


@pytest.mark.parametrize("before", [6, 7, 8])
def test_a_cut_leaves_no_ghost_and_a_new_hand_is_soon_found(clip, before):
    hand, wall = clip[0].rgb, np.full_like(clip[0].rgb, 150)
    results = list(Segmenter().stream([hand] * before + [wall] * 6 + [hand] * 3))
    assert not any(result.mask.any() for result in results[before : before + 6])
    assert f_score(results[-1].mask, results[0].mask) > 97


def test_unrelated_stills_are_labelled_alone(clip, tmp_path):
    for index, rgb in enumerate([np.zeros_like(clip[0].rgb), clip[0].rgb, clip[30].rgb]):
        Image.fromarray(rgb).save(tmp_path / f"{index}.png")
    with handforest.open(tmp_path) as source:
        assert [result.mask.any() for result in Segmenter().stream(source)] == [False, True, True]


def test_one_picture_is_not_a_stream():
    with pytest.raises(handforest.HandforestError, match="one picture"):
        Segmenter().stream(np.zeros((48, 64, 3), np.uint8))


def test_the_size_may_change_and_a_buffer_may_be_reused(clip):
    def reusing(pictures):
        buffer = np.empty_like(pictures[0])
        for picture in pictures:
            buffer[:] = picture
            yield buffer

    segment, pictures = Segmenter(), [frame.rgb for frame in clip[:9]]
    for a, b in zip(list(segment.stream(reusing(pictures))), segment.stream(pictures), strict=True):
        assert np.array_equal(a.parts, b.parts)
    odd = [pictures[0], pictures[0][:, :301], pictures[0][:1, :1], pictures[0][:2], pictures[0][:2]]
    assert [result.shape for result in segment.stream(odd)] == [picture.shape[:2] for picture in odd]
