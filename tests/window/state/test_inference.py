import queue
import threading
from types import SimpleNamespace

import numpy as np

from handforest.data.frames import Frame
from handforest_app.window.state.inference import Inference, Setup, Shot
from handforest_app.window.state.meter import Meter


def test_a_slow_stage_gets_only_the_newest_frame_and_the_rest_count_as_dropped():
    pictures, free = queue.SimpleQueue(), threading.Event()
    inference = Inference(lambda picture: (pictures.put(picture), free.wait()), pictures.put)
    inference.start()
    shots = [Shot(Frame(index, 0, np.zeros((2, 2, 3), np.uint8)), playing=True) for index in range(5)]
    inference.submit(shots[0])
    first = pictures.get()
    for shot in shots[1:]:
        inference.submit(shot)
    free.set()
    second = pictures.get()
    inference.stop()
    inference.join()
    assert (first.shot, second.shot) == (shots[0], shots[4]) and pictures.empty()

    meter = Meter()
    for picture in (first, second, second):
        meter.painted(picture, 0.001)
    assert (meter.dropped, len(meter.readings)) == (3, 2)


def test_no_frame_is_held_back_while_the_first_result_is_awaited():
    pictures = []
    inference = Inference(pictures.append, pictures.append)  # never started, like one that is loading kernels
    inference.configure(Setup((SimpleNamespace(),)))
    shots = [Shot(Frame(index, 0, np.zeros((2, 2, 3), np.uint8)), playing=True) for index in range(3)]
    for shot in shots:
        inference.submit(shot)
    assert [picture.shot for picture in pictures] == shots
