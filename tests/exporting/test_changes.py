"""Sources and results that change on the disk, and sources that are easily mistaken for one another."""

import json
import os
import shutil
from functools import partial
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.exporting import ExportError
from handforest.exporting.inputs import find_inputs
from handforest.exporting.record import read_record
from handforest.pipeline.replay import Replay
from media import number_of, numbered, restamp, write_video


@pytest.fixture
def export(blob_model, tmp_path):
    return partial(handforest.export, out=tmp_path / "out", model=blob_model, workers=1)


def write_frames(folder, numbers):
    """All of one size and date."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, number in enumerate(numbers):
        Image.fromarray(numbered(100)[number]).save(folder / f"{index}.bmp")
        os.utime(folder / f"{index}.bmp", (1e9, 1e9))
    return folder


def numbers_in(folder):
    return [number_of(frame.rgb) for frame in handforest.open(folder / "images")]


@pytest.mark.parametrize("change", ["video", "image", "image in disguise"])
def test_a_source_that_changes_midway_gives_no_result_and_is_then_done_afresh(
    export, tmp_path, monkeypatch, change
):
    source = tmp_path / "clip.mp4" if change == "video" else tmp_path / "clip"
    write_video(source, numbered(20)) if change == "video" else write_frames(source, range(20))
    label, after = Replay.label, list(range(50, 70))

    def label_and_change(self, index):
        if index == 9:
            write_video(source, numbered(70)[50:]) if change == "video" else write_frames(source, after)
            if change == "image":
                (source / "10.bmp").touch()
        return label(self, index)

    with monkeypatch.context() as patch, pytest.raises(ExportError, match="changed during the export"):
        patch.setattr(Replay, "label", label_and_change)
        export(source, formats="images")
    assert not (tmp_path / "out" / "clip" / "images").exists()
    assert numbers_in(*export(source, formats="images")) == after


def test_folders_that_differ_only_in_a_later_frame_get_their_own_results(export, tmp_path):
    [first] = export(write_frames(tmp_path / "a" / "clip", [0, 1, 2]), formats="images")
    [second] = export(write_frames(tmp_path / "b" / "clip", [0, 7, 2]), formats="images")
    assert (numbers_in(first), numbers_in(second)) == ([0, 1, 2], [0, 7, 2])


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_stray_file_neither_hides_a_lost_output_nor_spoils_a_whole_one(export, tmp_path, harm):
    source = write_frames(tmp_path / "clip", range(3))
    [folder] = export(source, formats="images")
    (folder / "images" / "Thumbs.db").write_text("stray")
    export(source, formats="images")
    assert not (folder / "earlier-1").exists()
    harm(folder / "images" / "1.png")
    assert numbers_in(*export(source, formats="images")) == [0, 1, 2]


def test_videos_in_and_beside_a_dataset_are_found(tmp_path):
    videos = [tmp_path / name for name in ("a.mp4", "images/b.mp4", "videos/c.mp4")]
    for name in ("images", "labels"):
        write_frames(tmp_path / name, [0])
    (tmp_path / "videos").mkdir()
    for video in videos:
        video.touch()
    assert [item.spec for item in find_inputs([tmp_path])] == [tmp_path, *videos]


def test_a_video_named_like_a_frame_has_its_frames_named_in_coco(export, tmp_path):
    [folder] = export(write_video(tmp_path / "000003.mp4", numbered(5)), formats="coco")
    images = json.loads((folder / "coco.json").read_text())["images"]
    assert [image["file_name"] for image in images] == [f"{index:06}.png" for index in range(5)]


@pytest.mark.parametrize("apart", [0, 1])  # milliseconds between the packets of a burst
def test_sound_that_is_stamped_in_bursts_is_kept_whole(export, tmp_path, apart):
    even = write_video(tmp_path / "even.webm", numbered(30), "libvpx", audio="libopus")
    bursts = restamp(even, tmp_path / "bursts.webm", audio=lambda n, _: n // 12 * 240 + n % 12 * apart)
    with av.open(str(export(bursts)[0] / "overlay.mp4")) as overlay:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in overlay.decode(audio=0)])
        [sound] = overlay.streams.audio
        assert sound.duration * sound.time_base == pytest.approx(1, abs=0.05)
    assert np.abs(samples[2400:45_600]).reshape(-1, 240).max(axis=1).min() > 0.3


def test_results_of_release_1_are_known_and_kept(export, tmp_path):
    source, folder = write_frames(tmp_path / "clip", range(3)), tmp_path / "out" / "clip"
    write_frames(folder / "labels", [9])
    record = json.loads((Path(__file__).parent / "formats" / "1-record.json").read_text())
    record["origin"]["source"] = str(source)
    (folder / "record.json").write_text(json.dumps(record))
    read = read_record(folder / "record.json").model_dump(mode="json", exclude_unset=True)
    assert read == record
    before = shutil.copytree(folder, tmp_path / "before")
    assert export(source, formats="labels") == [folder]
    for name in ("record.json", "labels/0.bmp"):
        assert (folder / "earlier-1" / name).read_bytes() == (before / name).read_bytes()
