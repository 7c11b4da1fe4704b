"""Label every hand pixel, live, on an ordinary CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from handforest.support.kernel_cache import ensure_kernel_cache

if TYPE_CHECKING:
    from handforest.data.frames import Depth as Depth
    from handforest.data.frames import Frame as Frame
    from handforest.data.labels import Part as Part
    from handforest.errors import HandforestError as HandforestError
    from handforest.evaluation.evaluate import evaluate as evaluate
    from handforest.exporting import export as export
    from handforest.exporting import read_label_video as read_label_video
    from handforest.pipeline.segmenter import Segmenter as Segmenter
    from handforest.results.hand import Hand as Hand
    from handforest.results.segmentation import Segmentation as Segmentation
    from handforest.sources import open as open
    from handforest.teaching.teach import teach as teach
    from handforest.training.train import train as train

# Each name is imported on first use, so that `handforest --help` does not wait for Numba.
_HOMES = {
    "Depth": "data.frames",
    "Frame": "data.frames",
    "Hand": "results.hand",
    "HandforestError": "errors",
    "Part": "data.labels",
    "Segmentation": "results.segmentation",
    "Segmenter": "pipeline.segmenter",
    "evaluate": "evaluation.evaluate",
    "export": "exporting",
    "open": "sources",
    "read_label_video": "exporting",
    "teach": "teaching.teach",
    "train": "training.train",
}
_MODULES = ("errors", "exporting", "inspection", "synthetic", "threads", "views")  # that the manual shows
__all__ = list(_HOMES)

ensure_kernel_cache()


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"handforest.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'handforest' has no attribute {name!r}")
    return getattr(import_module(f"handforest.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*_HOMES, *_MODULES]
