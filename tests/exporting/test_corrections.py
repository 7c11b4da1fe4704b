"""What the user paints and edits is in every export, and only that is redone."""

import csv
import json

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import handforest
from handforest import Part
from handforest.exporting.reopening import tracks_of
from handforest.labelling.folders import Labelled, find_folder
from handforest.labelling.marks import mark_of
from handforest.labelling.store import LabelStore
from handforest.pipeline.replay import Replay
from handforest.review import edits
from media import scene, write_video

FORMATS = "labels,table,coco,yolo,overlay,label-video"


def disc(index):
    return cv2.circle(np.zeros((240, 320), np.uint8), (120 + 2 * index, 215), 14, 1, -1) > 0


@pytest.fixture
def clip(tmp_path):
    """Two hands, and from frame 16 to 25 a green disc that slides."""
    frames = [rgb.copy() for rgb in scene(45, (320, 240))]
    for index in range(16, 26):
        frames[index][disc(index)] = 30, 200, 60
    return write_video(tmp_path / "clip.mp4", frames)


def paint(clip, index, marks):
    """Return the source's home."""
    with handforest.open(clip) as source:
        labelled = Labelled(clip, {}, source, frame := source.frame_at(index), "colour")
        store = LabelStore(find_folder(labelled, {})[1], "colour")
        if marks is not None:
            store.save(store.name_of(frame), frame, marks.astype(np.uint8))
        return labelled.home


def table(folder):
    with (folder / "hands.csv").open(encoding="utf-8-sig") as file:
        return [(int(row["frame"]), row["id"], row["side"]) for row in csv.DictReader(file)]


def labels(folder, index):
    return np.array(Image.open(folder / f"labels/{index:06}.png"))


def contents(folder):
    with av.open(str(folder / "overlay.mp4")) as video:
        pictures = [frame.to_ndarray().tobytes() for frame in video.decode(video=0)]
    files = [folder / "hands.csv", folder / "coco.json", *sorted(folder.glob("[ly]*/**/*.*"))]
    stored = [each.tobytes() for each in handforest.read_label_video(folder / "labels.mov")]
    return pictures, [path.read_bytes() for path in files], stored


def test_a_painted_hand_is_carried_and_only_its_frames_are_redone(clip, tmp_path, monkeypatch):
    [folder] = handforest.export(clip, tmp_path / "out", FORMATS)
    paint(clip, 20, np.where(disc(20), mark_of(Part.PALM, "left"), 255))
    [afresh] = handforest.export(clip, tmp_path / "afresh", FORMATS)
    labelled, label = [], Replay.label
    monkeypatch.setattr(
        Replay, "label", lambda self, index, *more: labelled.append(index) or label(self, index, *more)
    )
    handforest.export(clip, tmp_path / "out", FORMATS)

    assert sorted(labelled) == list(range(14, 28)) and contents(folder) == contents(afresh)
    assert (labels(folder, 20)[disc(20)] == Part.PALM).all()
    assert [n for n in range(45) if labels(folder, n)[disc(n)].mean() > 2] == list(range(16, 26))
    assert [row for row in table(folder) if row[1] == "2"] == [(n, "2", "left") for n in range(16, 26)]
    [noted] = json.loads((folder / "record.json").read_text())["outputs"]["labels"]["corrections"]
    assert (noted["kind"], noted["painted"], noted["frames"]) == ("paint", 20, [16, 25])

    handforest.export(clip, tmp_path / "out", FORMATS, corrections=False)
    assert not labels(folder, 20)[disc(20)].any()


@pytest.mark.parametrize("model", ["hands", "paper"])
def test_every_painted_pixel_counts_however_small(clip, tmp_path, model):
    marks = np.random.default_rng(0).choice([0, 1, 2, 3, 4, 5, 255], (240, 320), p=[1e-4] * 6 + [1 - 6e-4])
    marks[:, :100] = Part.BACKGROUND
    paint(clip, 3, marks)
    [folder] = handforest.export(clip, tmp_path / "out", "labels", model=model, start=0.1, end=0.11)
    assert np.array_equal(labels(folder, 3)[marks != 255], marks[marks != 255])


def test_edits_of_tracks_are_honoured(clip, tmp_path, monkeypatch):
    [folder] = handforest.export(clip, tmp_path / "out", "table,labels")
    before, tracks, book = table(folder), tracks_of(folder), edits.EditBook(paint(clip, 0, None))
    sides = {id_: side for _, id_, side in before}
    book.add(edits.swap(tracks, 0, 0))
    book.add(edits.split(tracks, 1, 30))
    with monkeypatch.context() as patch:
        patch.setattr(Replay, "label", None)  # no pixel changes
        handforest.export(clip, tmp_path / "out", "table,labels")
    assert {row[1:] for row in table(folder)} == {("0", sides["1"]), ("1", sides["1"]), ("2", sides["1"])}
    assert [path.name for path in sorted((folder / "earlier-1").iterdir())] == ["hands.csv", "record.json"]

    book.add(edits.delete(tracks, 0))
    [other] = handforest.export(clip, tmp_path / "other", "table,labels", start=0.5, every=5)
    assert [row[0] for row in table(other)] == list(range(15, 45, 5))
    [(x, y)] = [(row["x"], row["y"]) for row in tracks.at(20) if row["id"] == 0]
    assert labels(folder, 20)[int(y), int(x)] and not labels(other, 20)[int(y), int(x)]


def test_a_hand_that_is_only_paint_can_be_deleted(clip, tmp_path):
    home = paint(clip, 20, np.where(disc(20), mark_of(Part.PALM, "left"), 255))
    [folder] = handforest.export(clip, tmp_path / "out", "labels,table")
    edits.EditBook(home).add(edits.delete(tracks_of(folder), 2))
    handforest.export(clip, tmp_path / "out", "labels,table")
    assert {id_ for _, id_, _ in table(folder)} == {"0", "1"} and not labels(folder, 20)[disc(20)].any()


def test_an_edit_of_every_tenth_frame_holds_in_between(clip, tmp_path):
    [folder] = handforest.export(clip, tmp_path / "few", "table", every=10, start=0.1)
    edits.EditBook(paint(clip, 0, None)).add(edits.delete(tracks_of(folder), 0))
    [folder] = handforest.export(clip, tmp_path / "all", "table")
    assert [row[0] for row in table(folder)] == list(range(45)) and len(
        {row[1] for row in table(folder)}
    ) == 1


def test_edits_stay_with_their_images_when_a_folder_gains_one(tmp_path):
    (stills := tmp_path / "stills").mkdir()
    first, *others = map(Image.fromarray, scene(3, (320, 240)))
    for name, image in zip("bc", others, strict=True):
        image.save(stills / f"{name}.png")
    [folder] = handforest.export(stills, tmp_path / "out", "table")
    with handforest.open(stills) as source:
        book = edits.EditBook.of(Labelled(stills, {}, source, source.read(), "colour"))
        book.add(edits.delete(tracks_of(folder), 1))
    first.save(stills / "a.png")
    handforest.export(stills, tmp_path / "out", "table")
    assert [row[0] for row in table(folder)] == [0, 0, 1, 2, 2]
