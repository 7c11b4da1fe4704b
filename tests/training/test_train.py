import numpy as np
import pytest

import handforest.training.trees
from handforest import HandforestError, Segmenter, threads, train
from handforest.data.labels import write_labels
from handforest.datasets.samples import Sample
from handforest.errors import Cancelled
from handforest.evaluation.scores import f_score
from scenes import blob_scene, write_blobs, write_recipe


@pytest.fixture
def recipe(tmp_path):
    write_blobs(tmp_path / "blobs")
    return write_recipe(tmp_path / "blob.yaml")


@pytest.fixture
def one_thread(monkeypatch):
    monkeypatch.setattr(threads, "_count", 1)


def test_the_seed_decides_the_model_whatever_the_threads(recipe, blob_model, one_thread):
    assert train(recipe).digest == blob_model.digest
    assert not np.array_equal(train(write_recipe(recipe, seed=1)).forest.nodes, blob_model.forest.nodes)


def test_more_trees_read_no_more_frames(recipe, monkeypatch):
    reads, read = [], Sample.read
    monkeypatch.setattr(Sample, "read", lambda sample: reads.append(sample) or read(sample))
    train(write_recipe(recipe, {"trees": 5}))
    assert len(reads) == 2 * len(set(reads))  # once to check, and once to vary


def interrupt(task, done, total):
    if task == "Growing trees" and done == 2:
        raise Cancelled


def test_an_interrupted_run_resumes(recipe, blob_model, one_thread, monkeypatch):
    with pytest.raises(Cancelled):
        train(recipe, progress=interrupt)
    assert not recipe.with_suffix(".hforest").exists()
    grown, grow_tree = [], handforest.training.trees.grow_tree
    monkeypatch.setattr(handforest.training.trees, "grow_tree", lambda *a: grown.append(1) or grow_tree(*a))
    assert train(recipe).digest == blob_model.digest
    assert len(grown) == 1
    assert not list(recipe.parent.glob("*.checkpoints"))


def test_checkpoints_of_other_data_are_not_resumed(recipe, one_thread):
    with pytest.raises(Cancelled):
        train(recipe, progress=interrupt)
    write_labels(recipe.parent / "blobs/labels/0.png", blob_scene(50)[1])
    assert train(recipe).digest == train(recipe).digest


@pytest.mark.parametrize(
    "forest", [{"patch_size": 1, "shrink": 1}, {"parts": False}, {"patch_size": 5}], ids=str
)
def test_other_forests_come_from_the_same_code(recipe, forest):
    rgb, labels = blob_scene(99)
    result = Segmenter(train(write_recipe(recipe, forest)))(rgb)
    assert f_score(result.mask, labels > 0) > 90
    assert set(np.unique(result.parts)) == ({0, 5} if "parts" in forest else {0, 1, 3})


def test_a_recipe_as_windows_saves_it(recipe):
    text = recipe.read_text() + "augment:\n  rotation: 15\n"
    recipe.write_text(text)
    clean = train(recipe).digest
    recipe.write_bytes(text.replace("15", "150e-1").replace("\n", "\r\n").encode("utf-8-sig"))
    assert train(recipe).digest == clean


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"forest": {"tress": 3}}, "unknown key 'forest.tress'"),
        ({"sed": 1}, "unknown key 'sed'"),
        ({"method": "net"}, "method must be"),
        ({"sets": ["nowhere"]}, "nowhere: no such dataset"),
        ({"defaults": {"near": 9}}, "near must be less"),
    ],
)
def test_a_faulty_recipe_is_named_before_any_work(recipe, keys, cause):
    with pytest.raises(HandforestError, match=cause):
        train(write_recipe(recipe, **keys), progress=lambda *_: pytest.fail("work began"))


def test_a_locator_is_not_silently_ignored(recipe):
    with pytest.raises(HandforestError, match="paper has no locator"):
        train(recipe, locator="hands")


def test_a_mask_that_does_not_fit_is_named_before_any_tree(recipe):
    write_labels(recipe.parent / "blobs/labels/5.png", np.zeros((3, 3), np.uint8))
    with pytest.raises(HandforestError, match=r"5\.png is 3x3"):
        train(recipe, progress=lambda task, *_: task == "Growing trees" and pytest.fail("work began"))


def test_another_runs_checkpoints_are_kept(recipe):
    other = recipe.with_name("blob.hforest.checkpoints") / "other"
    other.mkdir(parents=True)
    train(recipe)
    assert list(other.parent.iterdir()) == [other]


def test_another_kind_of_file_is_not_replaced(recipe):
    with pytest.raises(HandforestError, match="not a model file"):
        train(recipe, out=recipe)
