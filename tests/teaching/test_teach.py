import numpy as np
import pytest
from PIL import Image

from handforest import HandforestError, Segmenter, evaluate, teach
from handforest.data.labels import is_hand, write_labels
from handforest.datasets.listing import list_samples
from handforest.model.store import load_model
from handforest.sources.demo import Demo
from handforest.support.progress import silent
from handforest.teaching.strokes import complete_labels
from media import scene
from scenes import write_blobs


@pytest.fixture(scope="module")
def discs(tmp_path_factory):
    """Things that no shipped model takes for a hand: five frames to teach, and others to score."""
    folder = tmp_path_factory.mktemp("discs")
    return write_blobs(folder / "shown", 5), write_blobs(folder / "unseen", 5, seed=50)


def test_it_finds_what_the_locator_missed_and_still_finds_hands(discs, tmp_path):
    shown, unseen = discs
    taught = teach(shown, tmp_path / "discs.hforest")
    assert evaluate(unseen)[0].f < 50 and evaluate(unseen, taught)[0].f > 85
    with Demo("colour") as demo:
        demo.seek(60)
        rgb = demo.read().rgb
    assert Segmenter(taught)(rgb).mask[Segmenter()(rgb).mask].mean() > 0.8


def test_a_stroke_drops_a_wrong_find_and_the_lesson_outlasts_the_next(discs, tmp_path):
    with Demo("colour") as demo:
        demo.seek(60)
        rgb = demo.read().rgb
    found, other = (hand.mask for hand in Segmenter()(rgb).hands)
    strokes = np.where(found & (np.arange(len(found)) % 12 < 4)[:, None], 0, 255).astype(np.uint8)
    write_labels(tmp_path / "set/labels/a.png", strokes)
    (tmp_path / "set/images").mkdir()
    Image.fromarray(rgb).save(tmp_path / "set/images/a.png")
    first = teach(tmp_path / "set", tmp_path / "first.hforest")
    second = teach(discs[0], tmp_path / "second.hforest", first)
    for mask in (Segmenter(model)(rgb).mask for model in (first, second)):
        assert mask[found].mean() < 0.25 < 0.8 < mask[other].mean()
    assert len(second.forest.roots) == len(first.forest.roots)


def test_labels_without_parts_leave_the_parts_alone(tmp_path):
    samples = list_samples(hands_as(tmp_path, lambda number, parts: (parts > 0) * np.uint8(5)))
    rgb, model = scene(1, (320, 240))[0], load_model("hands")
    for seed in range(2):
        model = model.method.teach(model, samples, seed, silent)
    before, after = Segmenter()(rgb).parts, Segmenter(model)(rgb).parts
    assert (before == after)[before > 0].mean() > 0.93


def test_a_model_with_no_locator_can_be_taught(tmp_path):
    shown, unseen = write_blobs(tmp_path / "shown", 5), write_blobs(tmp_path / "unseen", 5, seed=50)
    for path in tmp_path.glob("*/images/*"):  # blue discs, since `paper` takes any skin colour for a hand
        Image.fromarray(np.array(Image.open(path))[..., ::-1]).save(path)
    taught = teach(shown, tmp_path / "discs.hforest", "paper")
    assert evaluate(unseen, "paper")[0].f < 50 and evaluate(unseen, taught)[0].f > 90


def test_a_stroke_spreads_over_its_own_colour_and_no_farther():
    rgb = np.zeros((100, 200, 3), np.uint8)
    rgb[30:60, 30:60] = rgb[30:60, 150:180] = 40, 90, 220
    labels = np.full((100, 200), 255, np.uint8)
    labels[45, 35:55] = 2
    completed = complete_labels(rgb, labels, np.zeros_like(labels))
    assert (completed[31:59, 31:59] == 2).all()
    assert is_hand(completed).sum() <= 30 * 30


def test_refusals_name_the_cause(discs, tmp_path):
    with pytest.raises(HandforestError, match="shipped"):
        teach(discs[0], load_model("hands").path)
    with pytest.raises(HandforestError, match="reads depth"):
        teach(discs[0], tmp_path / "x.hforest", "depth")
    write_labels(write_blobs(tmp_path / "blank", 1) / "labels/0.png", np.full((64, 96), 255, np.uint8))
    with pytest.raises(HandforestError, match="nothing to learn"):
        teach(tmp_path / "blank", tmp_path / "x.hforest")
    assert not list(tmp_path.glob("*.hforest"))


def test_a_file_is_replaced_only_when_asked_and_the_lesson_is_scored(discs, tmp_path):
    (out := tmp_path / "own.hforest").write_bytes(before := load_model("paper").path.read_bytes())
    with pytest.raises(HandforestError, match=r"already exists.*--overwrite"):
        teach(discs[0], out)
    assert out.read_bytes() == before
    lesson = teach(discs[0], out, overwrite=True).recipe["lesson"]
    assert lesson["left_out"] == 1 and lesson["before"] < 50 < lesson["after"]


def hands_as(folder, label):
    """Five frames of the demo, each labelled by `label(number, the model's parts)`."""
    (folder / "images").mkdir(parents=True)
    for number, rgb in enumerate(scene(10, (320, 240))[::2]):
        Image.fromarray(rgb).save(folder / f"images/{number}.png")
        write_labels(folder / f"labels/{number}.png", label(number, Segmenter()(rgb).parts))
    return folder


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (lambda number, parts: np.roll(parts, (100, 64 * number), (0, 1)), "nothing was saved"),
        (lambda number, parts: 0 * parts, "no hand is labelled"),
        (
            lambda number, parts: parts if number == 2 else np.roll(parts, 70, axis=0),
            "worse, so nothing was saved",
        ),
    ],
)
def test_a_lesson_that_would_do_harm_is_not_kept(tmp_path, label, cause):
    with pytest.raises(HandforestError, match=cause):
        teach(hands_as(tmp_path / "set", label), tmp_path / "own.hforest")
    assert not list(tmp_path.glob("*.hforest"))


def test_one_unlucky_frame_does_not_condemn_a_good_lesson(tmp_path):
    def label(number, parts):
        """The forearm is not wanted, but the frame that is left out first forgets that on some rows."""
        forgotten = (number == 2) & (np.arange(len(parts)) % 8 < 5)[:, None]
        return np.where((parts == 4) & ~forgotten, np.uint8(0), parts)

    lesson = teach(hands_as(tmp_path / "set", label), tmp_path / "own.hforest").recipe["lesson"]
    assert lesson["left_out"] == 5 and lesson["before"] < lesson["after"]
