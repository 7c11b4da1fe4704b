"""Each format is read back with the library that its users read it with."""

import copy
import json
from dataclasses import replace

import av
import cv2
import numpy as np
import pandas
import pytest
import yaml
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

import handforest
from handforest import views
from handforest.data.boxes import Box
from handforest.errors import SourceError
from handforest.exporting import FORMATS
from handforest.exporting.formats.coco import run_lengths
from handforest.exporting.formats.yolo import polygon
from handforest.sources.demo import Demo
from handforest.sources.depth_files import write_depth
from handforest.views import Style, render
from media import difference, overlap, read_video, scene, write_video

UNEVEN = np.cumsum([0, *[0.02, 0.033, 0.15] * 10])[:30].tolist()


def pictures(folder):
    return [np.array(Image.open(path)) for path in sorted(folder.iterdir())]


def read_table(path):
    return pandas.read_csv(path).to_dict("records")


def sound_of(path):
    with av.open(str(path)) as container:
        track = container.streams.audio[0]
        frames = list(container.decode(track))
        return track.codec_context.name, np.concatenate([frame.to_ndarray()[0] for frame in frames])


def test_picture_formats(clip, tmp_path, straight):
    [folder] = handforest.export(clip, tmp_path / "out", "labels,masks,probability,cutouts,images")
    frames, results = straight(clip)
    assert folder == tmp_path / "out" / "clip"
    assert sorted(path.name for path in (folder / "labels").iterdir()) == [f"{i:06}.png" for i in range(30)]
    assert Image.open(folder / "labels" / "000000.png").mode == "P"
    assert all(result.mask.any() for result in results)
    assert np.array_equal(pictures(folder / "labels"), [result.parts for result in results])
    assert np.array_equal(pictures(folder / "masks"), [result.mask * 255 for result in results])
    assert np.allclose(
        pictures(folder / "probability"), [result.probability * 255 for result in results], atol=0.51
    )
    assert np.array_equal(pictures(folder / "images"), [frame.rgb for frame in frames])
    for cutout, frame, result in zip(pictures(folder / "cutouts"), frames, results, strict=True):
        assert np.array_equal(cutout, views.cutout(frame, result, Style()))
        assert np.array_equal(cutout[..., 3], result.alpha) and not cutout[result.alpha == 0].any()


@pytest.mark.parametrize("name", ["clip.mp4", "clip.ts", "clip.mkv"])
def test_videos_keep_the_timing_colours_and_sound(tmp_path, straight, name):
    clip = write_video(tmp_path / name, scene(30), times=UNEVEN, audio="aac")
    [folder] = handforest.export(clip, tmp_path / "out", "overlay,matte,cutout-video")
    frames, results = straight(clip)

    times, overlays = read_video(folder / "overlay.mp4")
    assert times == pytest.approx(UNEVEN, abs=1e-4)
    for overlay, frame, result in zip(overlays, frames, results, strict=True):
        assert difference(overlay, render(frame, result, Style())) < 5
    with av.open(str(folder / "overlay.mp4")) as container:
        video = container.streams.video[0]
        assert (video.codec_tag, video.profile, video.pix_fmt, video.colorspace) == (
            "avc1",
            "High",
            "yuv420p",
            1,
        )
    data = (folder / "overlay.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    (codec, copied), (_, original) = sound_of(folder / "overlay.mp4"), sound_of(clip)
    assert codec == "aac" and abs(len(copied) - len(original)) <= 2048

    times, mattes = read_video(folder / "matte.mp4")
    assert times == pytest.approx(UNEVEN, abs=1e-4)
    assert (np.median(mattes[0][results[0].mask]), np.median(mattes[0][~results[0].mask])) == pytest.approx(
        (255, 0), abs=2
    )
    assert (
        min(
            overlap(matte[..., 0] > 127, result.alpha > 127)
            for matte, result in zip(mattes, results, strict=True)
        )
        > 0.98
    )

    with av.open(str(folder / "cutout.mov")) as container:
        assert (container.streams.video[0].codec_tag, container.streams.video[0].profile) == ("ap4h", "4444")
    for cutout, frame, result in zip(
        read_video(folder / "cutout.mov", "rgba")[1], frames, results, strict=True
    ):
        assert np.abs(cutout[..., 3] - 1.0 * result.alpha).max() <= 1
        assert difference(cutout[result.alpha == 255][:, :3], frame.rgb[result.alpha == 255]) < 3


def test_sound_is_copied_exactly(clip, tmp_path):
    [folder] = handforest.export(clip, tmp_path / "out")
    assert np.array_equal(sound_of(folder / "overlay.mp4")[1], sound_of(clip)[1])


@pytest.mark.parametrize(
    ("name", "audio"), [("clip.mov", "pcm_s16le"), ("clip.mkv", "libopus"), ("clip.mp4", "aac")]
)
def test_a_time_range_has_its_own_sound_as_aac(tmp_path, name, audio):
    clip = write_video(tmp_path / name, scene(60), audio=audio)
    [folder] = handforest.export(clip, tmp_path / "out", start=0.5, end=1.5, every=3)
    assert read_video(folder / "overlay.mp4")[0] == pytest.approx(np.arange(10) / 10, abs=1e-3)
    codec, samples = sound_of(folder / "overlay.mp4")
    assert codec == "aac" and len(samples) / 48_000 == pytest.approx(1, abs=0.06)
    assert np.abs(np.fft.rfft(samples, 48_000)).argmax() == 440


def test_the_label_video_is_lossless_and_seeks(clip, tmp_path, straight):
    [folder] = handforest.export(clip, tmp_path / "out", "label-video", start=0.1, every=2)
    frames, results = straight(clip)
    labels = handforest.read_label_video(folder / "labels.mov")
    assert labels.indices.tolist() == list(range(3, 30, 2))
    assert labels.times == pytest.approx([frame.time for frame in frames[3::2]])
    assert all(np.array_equal(labels[index], results[index].parts) for index in (29, 3, 15, 5))
    expected = [result.parts for result in results[3::2]]
    assert np.array_equal(list(labels), expected)
    assert np.array_equal(read_video(folder / "labels.mov", "gray")[1], expected)
    assert np.array_equal(cv2.VideoCapture(str(folder / "labels.mov")).read()[1][..., 0], expected[0])
    with pytest.raises(IndexError, match="no frame 4"):
        labels[4]
    with pytest.raises(SourceError, match="not a label video"):
        handforest.read_label_video(clip)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
def test_coco_yolo_and_the_table_hold_each_hand(clip, tmp_path, straight):
    [folder] = handforest.export(clip, tmp_path / "out", ["coco", "yolo", "table"])
    coco, table = COCO(folder / "coco.json"), read_table(folder / "hands.csv")
    assert yaml.safe_load((folder / "yolo" / "data.yaml").read_text())["names"] == {0: "hand"}
    for image, frame, result in zip(coco.loadImgs(coco.getImgIds()), *straight(clip), strict=True):
        assert (image["file_name"], image["height"], image["width"]) == (f"{frame.index:06}.png", 120, 160)
        jpeg = np.array(Image.open(folder / "yolo" / "images" / f"{frame.index:06}.jpg"))
        assert difference(jpeg, frame.rgb) < 3
        annotations = coco.loadAnns(coco.getAnnIds(image["id"]))
        lines = (folder / "yolo" / "labels" / f"{frame.index:06}.txt").read_text().splitlines()
        rows = [row for row in table if row["frame"] == frame.index]
        for hand, annotation, line, row in zip(result.hands, annotations, lines, rows, strict=True):
            piece = hand.mask
            assert np.array_equal(coco.annToMask(annotation), piece)
            assert (annotation["track_id"], annotation["bbox"], annotation["area"]) == (
                hand.id,
                [*hand.box],
                hand.area,
            )
            corners = (np.array(line.split()[1:], np.float32).reshape(-1, 2) * (160, 120)).astype(np.int32)
            assert overlap(cv2.fillPoly(np.zeros((120, 160), np.uint8), [corners], 1) > 0, piece) > 0.98
            assert row.pop("file") == "clip.mp4"
            expected = [frame.index, frame.time, hand.id, *hand.box, *hand.centre, hand.area]
            points = [value for point in (hand.wrist, *hand.fingertips) for value in point or [np.nan] * 2]
            assert annotation["side"] == hand.side and row.pop("side") in (hand.side or np.nan,)
            assert list(row.values()) == pytest.approx(
                [*expected, hand.score, *points, *[np.nan] * 21], abs=0.006, nan_ok=True
            )
            assert annotation["fingertips"][1] == pytest.approx(hand.fingertips[1], abs=0.006)
            assert len(annotation["keypoints"]) == 3 * len(coco.cats[1]["keypoints"]) == 63


def test_the_hands_overlay_has_the_ids_of_a_straight_run(clip, tmp_path, straight):
    style = Style(view="hands")
    [folder] = handforest.export(clip, tmp_path / "out", style=style, workers=2)
    for overlay, frame, result in zip(read_video(folder / "overlay.mp4")[1], *straight(clip), strict=True):
        drawn, renumbered = render(frame, result, style), copy.copy(result)
        renumbered.hands = [replace(hand, id=hand.id + 1) for hand in result.hands]
        assert difference(overlay, drawn) < min(7, difference(overlay, render(frame, renumbered, style)))
    assert sound_of(folder / "overlay.mp4")[0] == "aac"


def test_a_changed_background_is_drawn_again(clip, tmp_path):
    for level in (40, 200):
        Image.new("L", (level, 50), level).save(tmp_path / "slide.png")
        style = Style(view="cutout", background=str(tmp_path / "slide.png"))
        [folder] = handforest.export(clip, tmp_path / "out", style=style, end=0.2)
        assert np.median(read_video(folder / "overlay.mp4")[1]) == pytest.approx(level, abs=3)


@pytest.mark.parametrize("seed", range(20))
def test_polygons_and_run_lengths_hold_a_hand_of_many_pieces_and_holes(seed):
    mask = np.zeros((20, 30), bool)
    mask[seed % 2 :, 3:] = np.random.default_rng(seed).random((20 - seed % 2, 27)) < 0.3 + seed / 30
    box = Box(*cv2.boundingRect(mask.view(np.uint8)))
    expected = coco_mask.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    assert run_lengths(mask[box.slices], box, mask.shape) == expected
    filled = cv2.fillPoly(np.zeros(mask.shape, np.uint8), [polygon(mask[box.slices]) + box[:2]], 1) > 0
    n_cuts = cv2.connectedComponents(mask.view(np.uint8))[0] - 2
    assert filled[mask].all() and np.count_nonzero(filled & ~mask) <= 15 * n_cuts


def test_stills_keep_their_names_as_text(tmp_path, segment):
    names = ["-1.png", "0012.png", "=SUM(A1).png", "@x.png", "café, 手.png"]
    (tmp_path / "photos").mkdir()
    for name in names:
        Image.fromarray(scene()[0] * (name != "0012.png")).save(tmp_path / "photos" / name)
    [folder] = handforest.export(tmp_path / "photos", tmp_path / "out", FORMATS)
    for output in ("overlay", "labels", "matte", "cutout"):
        assert sorted(path.name for path in (folder / output).iterdir()) == names
    assert np.array_equal(Image.open(folder / "labels" / "@x.png"), segment(scene()[0]).parts)
    table = read_table(folder / "hands.csv")
    assert {row["file"] for row in table} == {
        "./-1.png",
        "0012.png",
        "./=SUM(A1).png",
        "./@x.png",
        "café, 手.png",
    }
    assert [np.isnan(row["id"]) for row in table if row["file"] == "0012.png"] == [True]
    assert (
        sorted(image["file_name"] for image in json.loads((folder / "coco.json").read_text())["images"])
        == names
    )


@pytest.mark.parametrize("size", [(65, 49), (1, 1)])
def test_odd_and_tiny_frames_go_through_every_format(tmp_path, size):
    clip = write_video(
        tmp_path / "odd.mkv", [cv2.resize(rgb, size) for rgb in scene(3)], "ffv1", pixels="bgr0"
    )
    [folder] = handforest.export(clip, tmp_path / "out", FORMATS)
    assert np.shape(pictures(folder / "labels")) == (3, size[1], size[0])
    assert np.shape(read_video(folder / "overlay.mp4")[1]) == (3, size[1] + 1, size[0] + 1, 3)
    assert np.shape(read_video(folder / "cutout.mov")[1]) == (3, size[1], size[0], 3)


def test_labels_follow_a_size_that_changes(tmp_path):
    parts = [
        write_video(tmp_path / "part.ts", scene(5, size), audio="aac").read_bytes()
        for size in [(160, 120), (64, 96)]
    ]
    (tmp_path / "both.ts").write_bytes(b"".join(parts))
    [folder] = handforest.export(tmp_path / "both.ts", tmp_path / "out", FORMATS)
    shapes = [(120, 160)] * 5 + [(96, 64)] * 5
    assert [labels.shape for labels in pictures(folder / "labels")] == shapes
    assert [labels.shape for labels in handforest.read_label_video(folder / "labels.mov")] == shapes
    assert np.shape(read_video(folder / "overlay.mp4")[1]) == (10, 120, 160, 3)


def test_depth_gets_the_depth_model_and_every_format(tmp_path):
    with Demo("depth", (320, 240)) as demo:
        depths = [demo.seek(index) or demo.read().depth for index in (60, 61, 62)]
    for index, depth in enumerate(depths):
        write_depth(tmp_path / "depth" / f"{index}.png", depth)
    [folder] = handforest.export(tmp_path / "depth", tmp_path / "out", FORMATS, sequence=True)
    results = list(handforest.Segmenter("depth").stream(depths))
    assert results[0].mask.any()
    assert np.array_equal(pictures(folder / "masks"), [result.mask * 255 for result in results])
    assert np.shape(read_video(folder / "overlay.mp4")[1]) == (3, 240, 320, 3)
    with pytest.raises(handforest.HandforestError, match="reads colour, but this is depth"):
        handforest.export(tmp_path / "depth", tmp_path / "out", model="paper")
