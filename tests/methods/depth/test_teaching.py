import numpy as np

from handforest import Part, Segmenter
from handforest.data.labels import is_hand, write_labels
from handforest.datasets.listing import list_samples
from handforest.model.store import load_model
from handforest.sources.depth_files import write_depth
from handforest.support.progress import silent
from handforest.synthetic.animation import Animation
from handforest.synthetic.sensor import DepthSensor


def test_sparse_labels_change_their_own_kind_of_thing_and_little_else(tmp_path):
    animation = Animation((320, 240))

    def scene(time):
        return DepthSensor().capture(animation.draw(time), np.random.default_rng(0))

    for index, time in enumerate((0.0, 0.4, 0.8)):  # this user marks only the thumb, and calls it a finger
        depth, labels = scene(time)
        write_depth(tmp_path / "images" / f"{index}.png", depth)
        write_labels(
            tmp_path / "labels" / f"{index}.png", np.where(labels == Part.THUMB, 2, 255).astype(np.uint8)
        )
    model = load_model("depth")
    untouched = model.forest.marginals.copy()
    taught = Segmenter(model.method.teach(model, list_samples(tmp_path), 0, silent))

    depth, labels = scene(0.6)
    assert (Segmenter(model)(depth).parts[labels == Part.THUMB] == Part.FINGER).mean() < 0.3
    assert (taught(depth).parts[labels == Part.THUMB] == Part.FINGER).mean() > 0.7
    depth, labels = scene(6.2)
    assert taught(depth).mask[is_hand(labels, forearm=False)].mean() > 0.85
    assert np.array_equal(model.forest.marginals, untouched)
