import pickle
from pathlib import Path

import numpy as np
import pytest

from handforest import Segmenter
from handforest.errors import ModelError
from handforest.model.file import write_model
from handforest.model.store import list_models, load_model, user_model_path
from media import scene


def test_a_users_model_is_found_by_name(blob_model):
    write_model(user_model_path("blue gloves 手"), blob_model)
    user_model_path("broken").write_bytes(b"junk")
    assert load_model("blue gloves 手").digest == blob_model.digest
    assert [(m.name, m.needs) for m in list_models() if not m.shipped] == [("blue gloves 手", {"colour"})]


def test_a_users_file_cannot_take_a_shipped_name(blob_model, home):
    write_model(home / "models" / "paper.hforest", blob_model)
    assert load_model("paper").digest != blob_model.digest


@pytest.mark.parametrize("name", ["hands", "Paper", "", "../up", "a/b", "dot."])
def test_unsafe_names_are_refused(name):
    with pytest.raises(ModelError):
        user_model_path(name)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ModelError, match=r"'papr'.*paper"):
        load_model("papr")


def test_a_file_in_the_working_folder_does_not_hide_a_name(blob_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(tmp_path / "hands", blob_model)
    assert Segmenter().model.digest != blob_model.digest
    assert load_model("./hands").digest == load_model(Path("hands")).digest == blob_model.digest


def test_a_segmenter_that_has_run_can_be_pickled():
    segment = Segmenter("hands", threshold=0.3)
    before = segment(scene()[0]).probability
    copy = pickle.loads(pickle.dumps(segment))
    assert copy.settings == segment.settings and np.array_equal(copy(scene()[0]).probability, before)
