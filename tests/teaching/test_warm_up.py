import handforest
from handforest.forest.grow import _grow
from handforest.labelling.store import LabelStore
from handforest.teaching.warm_up import warm_up
from media import scene


def test_it_compiles_the_grower_that_teaching_uses(tmp_path, monkeypatch):
    calls = []

    def grow(*arguments):
        calls.append(tuple(map(_grow.typeof_pyval, arguments)))
        return _grow(*arguments)

    monkeypatch.setattr("handforest.forest.grow._grow", grow)
    segment, frame = handforest.Segmenter(), handforest.Frame(0, 0, scene()[0])
    warm_up(segment.model)
    LabelStore(tmp_path / "labels", "colour").save("one", frame, segment(frame).parts)
    handforest.teach(tmp_path / "labels", tmp_path / "taught.hforest")
    assert len(calls) > 1 and len(set(calls)) == 1
