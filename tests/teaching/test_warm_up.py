import handforest
from handforest.forest.grow import _grow
from handforest.teaching.warm_up import warm_up
from scenes import write_blobs


def test_it_compiles_the_grower_that_teaching_uses(tmp_path, monkeypatch):
    calls = []

    def grow(*arguments):
        calls.append(tuple(map(_grow.typeof_pyval, arguments)))
        return _grow(*arguments)

    monkeypatch.setattr("handforest.forest.grow._grow", grow)
    warm_up(handforest.Segmenter().model)
    handforest.teach(write_blobs(tmp_path / "labels", 2), tmp_path / "taught.hforest")
    assert len(calls) > 1 and len(set(calls)) == 1
