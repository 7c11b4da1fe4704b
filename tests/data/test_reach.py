import numpy as np
import pytest

import handforest
from handforest import Depth, Frame, Segmenter
from handforest.errors import InputError
from handforest.exporting import ExportError
from handforest.sources.depth_files import write_depth


def wall(millimetres, unit=0.001):
    return Depth(np.full((48, 64), millimetres, np.uint16), unit, 60, 60)


@pytest.mark.parametrize(("unit", "settings"), [(1, {}), (0.001, {"far": 0.5})])
def test_a_unit_or_range_that_leaves_nothing_is_an_error(unit, settings):
    segment = Segmenter("depth", **settings)
    with pytest.raises(InputError, match=f"no depth is in the working range.* from {700 * unit:g} to"):
        segment(wall(700, unit))
    with pytest.raises(InputError, match="no depth is in the working range"):
        list(segment.stream([wall(700, unit)] * 2))


def test_a_scene_may_be_empty_for_a_while_or_have_no_readings():
    segment = Segmenter("depth")
    assert len(list(segment.stream([wall(3000), wall(700), wall(3000)]))) == 3
    assert not segment(Frame(0, 0, depth=wall(3000))).mask.any() and not segment(wall(0)).mask.any()


def test_an_export_needs_one_frame_in_range(tmp_path):
    for name, millimetres in enumerate([3000, 3000, 700]):
        write_depth(tmp_path / "in" / f"{name}.png", wall(millimetres))
    with pytest.raises(ExportError, match=r"range of 0\.1 to 0\.5 m"):
        handforest.export(tmp_path / "in", tmp_path / "out", "masks", far=0.5)
    [folder] = handforest.export(tmp_path / "in", tmp_path / "out", "masks")
    assert len(list((folder / "masks").iterdir())) == 3
