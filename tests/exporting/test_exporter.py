"""Long jobs: many sources, stopping and resuming, and what is already on the disk."""

import errno
import json
import os
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.errors import Cancelled, InputError
from handforest.exporting import FORMATS, ExportError, job, planning, workers
from handforest.pipeline.replay import Replay
from handforest.views import Style
from media import numbered, read_video, scene, wait_until, write_video

SOME = "overlay,labels,label-video,table,coco"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


@pytest.fixture
def labelled(monkeypatch):
    """The index of each frame that is labelled."""
    indices, label = [], Replay.label
    monkeypatch.setattr(Replay, "label", lambda self, index: indices.append(index) or label(self, index))
    return indices


def test_any_number_of_workers_gives_the_same_bytes(clip, tmp_path):
    one, three = (handforest.export(clip, tmp_path / str(n), FORMATS, workers=n)[0] for n in (1, 3))
    assert contents(one) == contents(three)


@pytest.mark.parametrize(("n_frames", "length"), [(1, 15), (150, 38), (240, 60), (450, 57), (108_000, 60)])
def test_a_video_is_cut_into_equal_pieces(monkeypatch, n_frames, length):
    monkeypatch.undo()
    assert planning._piece_length(n_frames) == length


def test_every_nth_frame_of_a_range_has_the_labels_of_a_straight_run(clip, tmp_path, straight):
    [folder] = handforest.export(clip, tmp_path / "out", "labels", start=0.2, end=0.9, every=4)
    results = straight(clip)[1]
    assert visible(folder / "labels") == [f"{index:06}.png" for index in range(6, 27, 4)]
    for path in (folder / "labels").iterdir():
        assert np.array_equal(Image.open(path), results[int(path.stem)].parts)


def test_the_record_makes_the_result_again(clip, tmp_path):
    [first] = handforest.export(
        clip, tmp_path / "first", "labels", model=handforest.Segmenter("paper", stride=8, k=2)
    )
    origin = json.loads((first / "record.json").read_text())["origin"]
    assert (origin["settings"]["stride"], origin["settings"]["k"]) == (8, 2)
    [again] = handforest.export(
        origin["source"], tmp_path / "again", "labels", model=origin["model"], **origin["settings"]
    )
    assert contents(first) == contents(again)


def test_progress_rises_to_the_total_on_the_calling_thread(clip, tmp_path):
    reports = []
    handforest.export(
        clip, tmp_path / "out", progress=lambda _, *counts: reports.append((*counts, threading.get_ident()))
    )
    assert reports == sorted(reports) and reports[-1] == (30, 30, threading.get_ident())


def test_a_full_disk_leaves_nothing_finished_and_resumes(clip, tmp_path, monkeypatch, labelled):
    write_rows = job.ExportJob.write_rows

    def until_full(self, piece, rows):
        if piece == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_rows(self, piece, rows)

    with monkeypatch.context() as patch, pytest.raises(ExportError, match=r"No space left.*resume"):
        patch.setattr(job.ExportJob, "write_rows", until_full)
        handforest.export(clip, tmp_path / "out", SOME, workers=1)
    assert visible(tmp_path / "out" / "clip") == []
    labelled.clear()
    [resumed] = handforest.export(clip, tmp_path / "out", SOME)
    assert sorted(labelled) == list(range(14, 30))
    assert contents(resumed) == contents(handforest.export(clip, tmp_path / "straight", SOME)[0])


def test_cancelling_stops_the_workers_and_other_settings_start_afresh(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", scene(200))

    def cancel(task, done, total):
        if done > 10:
            raise Cancelled

    with pytest.raises(Cancelled):
        handforest.export(clip, tmp_path / "out", "labels", threshold=0.9, progress=cancel)
    assert visible(tmp_path / "out" / "clip") == []
    assert not any(thread.name.startswith("export") for thread in threading.enumerate())
    folders = [handforest.export(clip, tmp_path / name, "labels", end=1)[0] for name in ("out", "straight")]
    assert contents(folders[0]) == contents(folders[1])


def test_a_killed_export_resumes_to_the_same_result(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", scene(150), audio="aac")
    script = (
        "import sys; from handforest.exporting import export, planning;"
        f"planning.VIDEO_PIECE = {planning.VIDEO_PIECE}; export({str(clip)!r}, sys.argv[1], {SOME!r})"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "out"]) as process:
        wait_until(lambda: any((tmp_path / "out").glob("clip/.unfinished/pieces/*.rows")))
        with pytest.raises(ExportError, match="another export is writing here"):
            handforest.export(clip, tmp_path / "out", SOME)
        process.kill()
    assert visible(tmp_path / "out" / "clip") == []
    for name in ("out", "straight"):
        handforest.export(clip, tmp_path / name, SOME)
    assert contents(tmp_path / "out") == contents(tmp_path / "straight")


@pytest.mark.parametrize("n_moves", range(4))
def test_a_stop_while_outputs_are_moved_into_place_loses_nothing(clip, tmp_path, monkeypatch, n_moves):
    [folder] = handforest.export(clip, tmp_path / "out", "labels,table", end=0.2, threshold=0.9)
    earlier, rename, moves = contents(folder / "labels"), type(folder).rename, []

    def stop_midway(path, target):
        if len(moves) == n_moves:
            raise KeyboardInterrupt
        moves.append(rename(path, target))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(folder), "rename", stop_midway)
        handforest.export(clip, tmp_path / "out", "labels,table", end=0.2)
    handforest.export(clip, tmp_path / "out", "labels,table", end=0.2)
    [straight] = handforest.export(clip, tmp_path / "straight", "labels,table", end=0.2)
    assert contents(straight).items() <= contents(folder).items()
    assert [contents(path) for path in folder.glob("earlier-*/labels")] == [earlier]


def test_finished_work_is_skipped_and_only_what_is_missing_is_made(clip, tmp_path, labelled):
    [folder] = handforest.export(clip, tmp_path / "out", "overlay,labels")
    before = stamps(folder)
    labelled.clear()
    handforest.export(clip, tmp_path / "out", "labels,overlay")
    assert labelled == [] and stamps(folder) == before

    del before[folder / "record.json"], before[folder / "overlay.mp4"]
    (folder / "overlay.mp4").unlink()
    handforest.export(clip, tmp_path / "out", "labels,overlay,table")
    assert visible(folder) == ["hands.csv", "labels", "overlay.mp4", "record.json"]
    handforest.export(clip, tmp_path / "out", "labels,overlay", style=Style(view="mask"))
    assert visible(folder / "earlier-1") == ["overlay.mp4", "record.json"]
    assert before.items() <= stamps(folder).items()


@pytest.mark.parametrize("change", ["settings", "source", "model"])
def test_a_change_makes_new_results_and_keeps_the_earlier_ones(clip, tmp_path, segment, labelled, change):
    model = shutil.copy(segment.model.path, tmp_path / "mine.hforest")
    [folder] = handforest.export(clip, tmp_path / "out", "labels,table", model=model)
    earlier = contents(folder)
    if change == "source":
        write_video(clip, scene(30)[::-1])
    if change == "model":
        with model.open("ab") as file:
            file.write(b"\0")
    labelled.clear()
    handforest.export(
        clip, tmp_path / "out", "labels", model=model, stride=2 if change == "settings" else None
    )
    assert len(labelled) == 30
    assert visible(folder) == ["earlier-1", "labels", "record.json"]
    assert contents(folder / "earlier-1") == earlier


@pytest.mark.parametrize("name", ["overlay.mp4", "labels/000000.png", "record.json"])
def test_a_file_of_the_users_is_never_replaced(clip, tmp_path, name):
    mine = tmp_path / "out" / "clip" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(ExportError, match="is in the way"):
        handforest.export(clip, tmp_path / "out", "overlay,labels")
    assert contents(tmp_path / "out" / "clip") == {os.path.normpath(name): b"mine"}


def test_sources_of_one_name_get_their_parents_names(tmp_path):
    for count, name in enumerate(
        ["a/clip.mp4", "b/clip.mp4", "c/take.mp4", "c/take.mov", "c/d/solo.MP4", "e/solo.mp4"]
    ):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        write_video(tmp_path / "in" / name, numbered(count + 1))
    Image.fromarray(scene()[0]).save(tmp_path / "in" / "b" / "photo.jpg")
    (tmp_path / "in" / "a" / "._clip.mp4").touch()
    out = tmp_path / "in" / "c" / "out"
    for _ in range(2):  # the second time, the results are inside a source folder
        folders = handforest.export([tmp_path / "in" / name for name in "abca"], out, "labels")
        counts = {folder.name: len(visible(folder / "labels")) for folder in folders}
        assert counts == {"a-clip": 1, "b": 1, "b-clip": 2, "take-mp4": 3, "take-mov": 4, "solo": 5}
    assert handforest.export(tmp_path / "in" / "e" / "solo.mp4", out, "labels") == [out / "e-solo"]


def test_bad_files_are_named_at_the_end_and_the_rest_is_done(clip, tmp_path):
    cut = write_video(tmp_path / "cut.mp4", numbered(60), muxer={"movflags": "faststart"})
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "photos").mkdir()
    Image.fromarray(scene()[0]).save(tmp_path / "photos" / "good.png")
    (tmp_path / "photos" / "bad.png").write_text("words")
    sources = [
        tmp_path / "empty.mp4",
        cut,
        tmp_path / "photos",
        "missing.mp4",
        "rtsp://me:secret@127.0.0.1/a",
        clip,
    ]
    for _ in range(2):  # a loss is still reported when the work is skipped
        with pytest.raises(ExportError) as caught:
            handforest.export(sources, tmp_path / "out", SOME)
        causes = [
            "empty.mp4: the file is empty",
            "cut short",
            "bad.png: not an image",
            "no such file",
            "handforest live",
        ]
        assert all(cause in failure for cause, failure in zip(causes, caught.value.failures, strict=True))
        assert "secret" not in str(caught.value)
    assert visible(tmp_path / "out") == ["clip", "cut", "photos"]
    assert visible(tmp_path / "out" / "photos" / "labels") == ["good.png"]
    kept = len(visible(tmp_path / "out" / "cut" / "labels"))
    assert 20 < kept == len(read_video(tmp_path / "out" / "cut" / "overlay.mp4")[0])
    assert len(handforest.read_label_video(tmp_path / "out" / "cut" / "labels.mov")) == kept


def test_a_folder_that_cannot_be_made_is_named(clip):
    with pytest.raises(ExportError, match=r"clip\.mp4.results.*: [A-Z][^']*$"):
        handforest.export(clip, clip / "results")


def test_a_long_run_of_lost_frames_leaves_a_gap_in_time(tmp_path):
    (tmp_path / "frames").mkdir()
    for index, rgb in enumerate(numbered(24)):
        Image.fromarray(rgb).save(tmp_path / "frames" / f"{index}.png")
        if index < 2 or 5 <= index < 20:
            (tmp_path / "frames" / f"{index}.png").write_text("words")
    with pytest.raises(ExportError, match=r"0.png: not an image \(7 frames exported, 17 unreadable\)"):
        handforest.export(tmp_path / "frames", tmp_path, SOME, sequence=True)
    kept = np.array([2, 3, 4, 20, 21, 22, 23])
    assert read_video(tmp_path / "frames" / "overlay.mp4")[0] == pytest.approx((kept - 2) / 30)
    assert np.array_equal(handforest.read_label_video(tmp_path / "frames" / "labels.mov").indices, kept)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"formats": "lables"}, "unknown format 'lables'"), ({"strides": 2}, "unknown key 'strides'"),
        ({"every": 0}, "every"), ({"start": 2, "end": 1}, "after the start"), ({"workers": 0}, "workers"),
        ({"start": float("nan")}, "start"), ({"threshold": 2}, "threshold"), ({"unit": 0}, "unit"),
    ],
)  # fmt: skip
def test_a_wrong_option_is_refused_before_any_work(clip, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        handforest.export(clip, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_processes_give_the_same_result_as_threads(tmp_path, monkeypatch, labelled):
    clip = write_video(tmp_path / "clip.mp4", scene(30), audio="aac")
    [threads] = handforest.export(clip, tmp_path / "threads", SOME, workers=2)
    monkeypatch.setattr(workers, "FRAMES_FOR_PROCESSES", 30)
    short = write_video(tmp_path / "short.mp4", scene(3))
    labelled.clear()
    _, processes = handforest.export([short, clip], tmp_path / "processes", SOME, workers=2)
    assert contents(processes) == contents(threads)
    assert labelled == [0, 1, 2]  # only the short one was labelled in this process


def test_a_cluster_survives_a_killed_worker(tmp_path):
    from distributed import Client, LocalCluster

    clip = write_video(tmp_path / "clip.mp4", scene(200), audio="aac")
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=loopback,
        ) as cluster,
        Client(cluster) as client,
    ):
        pids, killed = client.run(os.getpid), []

        def kill_one_halfway(task, done, total):
            busy = [address for address, running in client.processing().items() if running]
            if total / 3 < done < total and busy and not killed:
                killed.append(pids[busy[0]])
                os.kill(killed[0], 9)

        address = cluster.scheduler_address
        [folder] = handforest.export(
            clip, tmp_path / "out", SOME, scheduler=address, progress=kill_one_halfway
        )
    assert killed
    assert contents(folder) == contents(handforest.export(clip, tmp_path / "straight", SOME)[0])
