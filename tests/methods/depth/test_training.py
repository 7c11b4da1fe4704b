import numpy as np
import pytest
import yaml

import handforest
from handforest.data.labels import write_labels
from handforest.errors import InputError
from handforest.model.store import load_model
from handforest.sources.depth_files import write_depth
from handforest.synthetic.animation import Animation
from handforest.synthetic.sensor import DepthSensor

SMALL = {"trees": 3, "patches": 6000, "candidates": 30, "min_leaf": 3}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A user's own labelled depth: every other frame to train on, and the rest to score."""
    folder, animation = tmp_path_factory.mktemp("own"), Animation((320, 240))
    for index in range(24):
        depth, labels = DepthSensor().capture(animation.draw(index / 2), np.random.default_rng(index))
        split = folder / ("train", "val")[index % 2]
        write_depth(split / "images" / f"{index}.png", depth)
        write_labels(split / "labels" / f"{index}.png", labels)
    return folder


def train(folder, data=None, locator=None, **recipe):
    recipe = {"method": "depth", "finder": SMALL, "forest": SMALL | {"regions": 150}} | recipe
    (folder / "mine.yaml").write_text(yaml.safe_dump(recipe))
    return handforest.train(folder / "mine.yaml", data, locator=locator)


def test_a_model_learns_from_the_users_own_depth(own, tmp_path):
    model = train(tmp_path, own, sets=["train"], defaults={"stride": 3})
    assert model.kind == "depth" and not model.defaults.forearm
    assert handforest.evaluate(own / "val", model)[0].f > 80


def test_scenes_alone_need_no_data_and_give_the_same_model_each_time(tmp_path):
    first, second = (train(tmp_path, None, "depth", scenes=12, check_scenes=20) for _ in range(2))
    assert first.digest == second.digest and first.method.check.network.hidden.any()
    assert train(tmp_path, scenes=12).digest == train(tmp_path, scenes=12).digest


def test_the_second_papers_per_pixel_forest_reuses_the_finder(own, tmp_path):
    forest = SMALL | {"regions": 100, "patch_size": 1, "features": "paper"}
    model = train(tmp_path, own, "depth", sets=["train"], forest=forest)
    assert np.array_equal(model.method.finder.nodes, load_model("depth").method.finder.nodes)
    assert (model.forest.probes[:, 1] == (1, 0, 0)).all()
    assert handforest.evaluate(own / "val", model)[0].f > 70


def test_a_recipe_with_no_frames_is_refused(tmp_path):
    with pytest.raises(InputError, match="nothing to train on"):
        train(tmp_path)


def test_a_guide_learns_from_the_users_own_depth(torch, own, tmp_path):
    model = train(
        tmp_path, own, "depth", sets=["train"], guide={"steps": 260, "batch": 12, "learning_rate": 0.006}
    )
    assert model.method.guide.network.onnx != load_model("depth").method.guide.network.onnx
    assert handforest.evaluate(own / "val", model)[0].f > 75
