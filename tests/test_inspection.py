import cv2
import numpy as np

from handforest import Segmenter
from handforest.forest.route import margin_for, route
from handforest.forest.strips import patch_centres
from handforest.inspection import channel_images, draw_tests, explain, feature_usage, uncertainty
from media import scene
from scenes import blob_scene

RGB, LABELS = blob_scene(99)


def test_an_explanation_ends_at_the_routers_leaves(blob_model):
    segment, forest = Segmenter(blob_model), blob_model.forest
    y, x = np.argwhere(LABELS)[0].tolist()
    explanation = explain(segment, RGB, x, y)
    (region,) = blob_model.method.regions(segment.frame(RGB), segment.settings)
    margin = margin_for(forest.reach)
    (leaves,) = route(forest, region.stack(region.size, forest.shrink, margin), margin, np.int32([[y, x]]))
    assert np.array_equal([tree.probability for tree in explanation.trees], forest.marginals[leaves])
    assert np.array_equal(explanation.patch, RGB[y - 4 : y + 4, x - 4 : x + 4])
    assert all(" at (" in step for tree in explanation.trees for step in tree.steps)


def test_a_trees_tests_are_drawn_where_they_read(blob_model):
    y, x = np.argwhere(LABELS)[0].tolist()
    explanation = explain(Segmenter(blob_model), RGB, x, y)
    drawn = draw_tests(explanation, 0, 10 * len(explanation.context), step=0)
    for across, down in explanation.trees[0].reads[0]:
        assert drawn[round(10 * down) + 5, round(10 * across) + 5].tolist() == [255] * 3


def test_screening_changes_only_patches_with_next_to_no_hand():
    forest, rgb = (segment := Segmenter("paper")).model.forest, scene()[0]
    (region,) = segment.model.method.regions(segment.frame(rgb), segment.settings)
    size, margin = region.size, margin_for(forest.reach)
    patches = region.stack(size, forest.shrink, margin), margin, patch_centres(size[1], size[0], 12)
    full, screened = route(forest, *patches), route(forest, *patches, screen=True)
    skipped = (full != screened).any(axis=1)
    assert 0.1 < skipped.mean() < 0.95 and forest.hand_shares[full[skipped]].mean(axis=1).max() < 0.42


def test_there_is_nothing_to_explain_outside_the_regions():
    assert explain(Segmenter(), np.zeros_like(RGB), 5, 5) is None


def test_channels_line_up_with_the_frame(blob_model):
    channels = channel_images(Segmenter(blob_model), RGB)
    assert len(channels) == 26
    assert ((channels["U"] > 120) == (LABELS > 0)).mean() > 0.97


def test_uncertainty_lies_along_the_outline(blob_model):
    result = Segmenter(blob_model)(RGB)
    doubt = uncertainty(result)
    assert doubt.max() <= 1
    assert doubt[cv2.Canny(np.uint8(LABELS > 0), 0, 1) > 0].mean() > 2 * np.median(doubt)


def test_usage_counts_every_split_once(blob_model):
    usage = feature_usage(blob_model)
    assert sum(usage.kinds.values()) == (blob_model.forest.nodes["child"] >= 0).sum()
    reads = usage.kinds["channel"] + 2 * usage.kinds["self-similarity"]
    assert usage.positions.sum() == sum(usage.channels.values()) == reads
