from handforest import evaluate
from scenes import write_blobs


def test_each_set_gets_a_name_of_its_own(tmp_path, blob_model, monkeypatch):
    folders = [write_blobs(tmp_path / name, 1) for name in ("day/val", "night/val", "desk")]
    monkeypatch.chdir(folders.pop())
    scores = evaluate([*folders, "."], blob_model)
    assert [each.name for each in scores] == ["day/val", "night/val", "desk"]
