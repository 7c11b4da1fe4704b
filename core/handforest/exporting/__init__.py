"""Writing results: files for whole sources, and live feeds for other programs."""

from handforest.exporting.exporter import ExportError, export
from handforest.exporting.formats import FORMATS
from handforest.exporting.recorder import Recorder
from handforest.sources.label_video import read_label_video

__all__ = ["FORMATS", "ExportError", "Recorder", "export", "read_label_video"]
