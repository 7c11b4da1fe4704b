"""Filling Numba's cache ahead of time, by running each shipped model on a few frames of the demo."""

from dataclasses import replace

from handforest.model.store import SHIPPED
from handforest.pipeline.segmenter import Segmenter
from handforest.sources.demo import Demo
from handforest.support.progress import Progress, silent
from handforest.views import VIEWS, Style, render


def compile_kernels(progress: Progress = silent) -> None:
    with Demo() as demo:
        frames = [demo.frame_at(index) for index in (0, 1, 1, 1)]  # a still hand is steadied
    for n_done, name in enumerate(SHIPPED):
        progress("Compiling", n_done, len(SHIPPED))
        stream = Segmenter(name).follow()
        for index, frame in enumerate(frames):
            result = stream.push(replace(frame, index=index))
            for view in VIEWS:
                render(frame, result, Style(view=view))
    progress("Compiling", len(SHIPPED), len(SHIPPED))
