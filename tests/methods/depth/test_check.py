import numpy as np
import pytest

from handforest.data.labels import Part
from handforest.errors import ModelError
from handforest.methods.depth.check import FIGURES, Check, blob_figures
from handforest.methods.depth.sampling import OUTSIDE
from handforest.methods.depth.training.check import fit_check


def figures_of(zoom=1, mirrored=False):
    """A palm of 8x8 cells on a forearm of 4x8, in a square of 32. Its left side is out of view."""
    parts, millimetres = np.zeros((32, 32), np.uint8), np.full((32, 32), 900, np.int16)
    parts[8:16, 10:18], parts[16:24, 12:16] = Part.PALM, Part.FOREARM
    millimetres[parts > 0], millimetres[:, :10] = 500, OUTSIDE
    parts, millimetres = (
        (plane[:, ::-1] if mirrored else plane).repeat(zoom, 0).repeat(zoom, 1)
        for plane in (parts, millimetres)
    )
    levels = (parts > 0) * np.uint8(204)
    maps = millimetres, parts > 0, levels, np.dstack([levels] * 3), levels, parts
    return dict(zip(FIGURES, blob_figures(*maps, 127, (5000.0, 1.0, 0.0)), strict=True))


def test_the_figures_blob_figures_the_blob():
    expected = {"hand: size": 0.25, "hand: sureness": 0.8, "thumb: size": 0, "forearm: along": 0.25}
    expected |= {"border: forearm": 4 / 32, "border: out of view": 8 / 32, "border: open": 20 / 32}
    figures = figures_of()
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


def test_the_figures_are_the_same_for_either_hand_and_at_any_working_size():
    assert figures_of(mirrored=True) == pytest.approx(figures_of())
    assert figures_of(zoom=2) == pytest.approx(figures_of(), abs=0.01)


def test_a_fitted_check_learns_what_no_linear_rule_can():
    rng = np.random.default_rng(0)
    figures = rng.normal(100, 20, (3000, 5))
    truths = (figures[:, 0] > 100) ^ (figures[:, 1] > 100)
    check = fit_check(figures[:2000], truths[:2000], rng)
    assert np.mean([check.chance(row) > 0.5 for row in figures[2000:]] == truths[2000:]) > 0.9


@pytest.mark.parametrize(("sureness", "passes"), [(0.6, False), (0.75, True)])
def test_a_model_without_a_check_goes_by_the_mean_probability(sureness, passes):
    figures = figures_of() | {"hand: sureness": sureness}
    check = Check.from_arrays(Check.plain().to_arrays())
    assert (check.chance(np.array(list(figures.values()))) > 0.5) == passes


@pytest.mark.parametrize(
    "damage", [lambda a: a[:-1], lambda a: a[..., None], lambda a: a * np.nan, lambda a: a.astype(np.int32)]
)
@pytest.mark.parametrize("name", ["check/hidden", "check/output"])
def test_a_damaged_check_is_refused(name, damage):
    arrays = {
        "check/hidden": np.ones((2, len(FIGURES) + 1), "f4"),
        "check/output": np.ones(len(FIGURES) + 3, "f4"),
    }
    Check.from_arrays(arrays)
    with pytest.raises(ModelError, match="check on regions"):
        Check.from_arrays(arrays | {name: damage(arrays[name])})
