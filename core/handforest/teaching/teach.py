"""`handforest teach`."""

from pathlib import Path

from handforest.data.frames import in_words
from handforest.data.labels import Part
from handforest.datasets.samples import check_samples, held_by, list_samples
from handforest.errors import InputError, ModelError
from handforest.model.file import write_model
from handforest.model.model import Model
from handforest.model.registry import default_model
from handforest.model.store import SHIPPED, check_target, load_model
from handforest.support.files import StrPath
from handforest.support.progress import Progress, silent


def teach(
    dataset: StrPath, out: StrPath, model: StrPath | Model | None = None, *, progress: Progress = silent
) -> Model:
    """Adapt `model`, by default the shipped one of the dataset's kind, and save the result as `out`.

    A few strokes a frame are enough: where a label is unknown, the model keeps its own opinion.
    """
    target = Path(out)
    if target.stem.casefold() in SHIPPED:
        raise ModelError(f"{target}: '{target.stem}' is the name of a shipped model: choose another")
    check_target(target)
    samples = list_samples(Path(dataset))
    base = model if isinstance(model, Model) else load_model(model or default_model(held_by(samples)))
    if not all(base.needs <= sample.holds for sample in samples):
        raise ModelError(
            f"the model '{base.name}' reads {in_words(base.needs)}, but {dataset} holds {in_words(held_by(samples))}"
        )
    if check_samples(samples, progress) == {Part.UNKNOWN}:
        raise InputError(f"{dataset}: every pixel is unknown, so there is nothing to learn: paint some first")
    taught = base.method.teach(base, samples, progress)
    write_model(target, taught)
    return load_model(target)
