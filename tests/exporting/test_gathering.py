"""The summary and the dataset of a whole job."""

import csv
import math
from itertools import pairwise

import numpy as np
import pytest
import supervision
from PIL import Image

import handforest
from handforest.datasets.exports import source_of
from handforest.errors import InputError
from handforest.exporting.reopening import origin_of
from media import scene, write_video


@pytest.fixture
def clips(tmp_path):
    """Three of one name. In the last, the hands are gone from frame 6 to 47."""
    hands = scene(6, (320, 240))
    for name, frames in (("a", hands), ("=b", hands[::-1]), ("c", hands + [0 * hands[0]] * 42 + hands)):
        (tmp_path / "clips" / name).mkdir(parents=True)
        write_video(tmp_path / "clips" / name / "clip.mp4", frames)
    return tmp_path / "clips"


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_summary_agrees_with_the_tables(clips, tmp_path):
    folders = handforest.export(clips, out := tmp_path / "out", "summary,table")
    rows = {(row["source"], row["side"]): row for row in rows_of(out / "summary.csv")}
    assert {source for source, _ in rows} == {"a-clip", "'=b-clip", "c-clip"}
    for side in ("left", "right"):
        own, row = (
            [each for each in rows_of(out / "c-clip/hands.csv") if each["side"] == side],
            rows["c-clip", side],
        )
        wrists = [(each["id"], (float(each["wrist_x"]), float(each["wrist_y"]))) for each in own]
        path = sum(math.dist(a[1], b[1]) for a, b in pairwise(wrists) if a[0] == b[0])
        assert float(row["seconds_in_view"]) == pytest.approx(len(own) / 30, abs=1e-3) and len(own) > 8
        assert row["appearances"] == "2" and float(row["wrist_path_pixels"]) == pytest.approx(path, abs=0.2)
    assert all(Image.open(folder / "timeline.png").width == 1200 for folder in folders)
    before = (out / "summary.csv").read_bytes()
    handforest.export(clips, out, "summary")
    assert (out / "summary.csv").read_bytes() == before and len(list(out.glob("*.csv"))) == 1


@pytest.mark.parametrize("classes", ["hand", "sides"])
@pytest.mark.parametrize("kind", ["coco", "yolo"])
def test_a_dataset_loads_in_supervision_and_in_eval(clips, tmp_path, kind, classes):
    handforest.export(clips, tmp_path / "out", kind, dataset=True, classes=classes, end=0.2, every=2)
    dataset, names = tmp_path / "out/dataset", {}
    for split in ("train", "val"):
        images = str(dataset / "images" / split)
        loaded = (
            supervision.DetectionDataset.from_coco(
                images, str(dataset / f"annotations/instances_{split}.json"), True
            )
            if kind == "coco"
            else supervision.DetectionDataset.from_yolo(
                images, str(dataset / "labels" / split), str(dataset / "data.yaml"), True
            )
        )
        names[split] = {path.rpartition("-")[0][len(images) :] for path, _, _ in loaded}
        for _, image, found in loaded:
            assert image.shape == (240, 320, 3) and (found.mask.sum(axis=(1, 2)) > 1000).all()
            order = found.class_id[np.argsort(found.xyxy[:, 0])]
            assert [loaded.classes[n] for n in order] == (
                ["right hand", "left hand"] if classes == "sides" else ["hand"] * 2
            )
    assert (len(names["train"]), len(names["val"]), len(names["train"] | names["val"])) == (2, 1, 3)
    (scores,) = handforest.evaluate(dataset)
    assert len(scores.frames) == 9 and scores.f > 90


@pytest.mark.parametrize("name", ["summary.csv", "dataset"])
def test_the_users_own_file_is_not_touched(clips, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="in the way"):
        handforest.export(clips, tmp_path, "summary,coco", dataset=True)


def test_one_clip_of_a_moved_project_keeps_its_folder_and_the_others_their_rows(clips, tmp_path):
    (project := tmp_path / "project").mkdir()
    folders = handforest.export(clips.rename(project / "clips"), project / "out", "summary", end=0.2)
    moved = project.rename(tmp_path / "moved")
    own = moved / "out" / folders[1].name
    assert source_of(own, origin_of(own).source) == moved / "clips/a/clip.mp4"
    assert handforest.export(moved / "clips/a/clip.mp4", moved / "out", "summary", end=0.2) == [own]
    rows = rows_of(moved / "out/summary.csv")
    assert len(rows) == 6 and sum(row["path"].startswith(str(moved)) for row in rows) == 2


def test_an_exported_dataset_scores_its_own_hands(clips, tmp_path):
    handforest.export(clips, tmp_path / "out", "yolo", dataset=True, end=0.2, every=3)
    assert handforest.evaluate(tmp_path / "out/dataset")[0].hand_f > 90
