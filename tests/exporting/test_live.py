import itertools
import json
import os
import socket
import sys
import threading
import time

import av
import numpy as np
import pytest

from handforest import views
from handforest.data.frames import Frame
from handforest.errors import InputError
from handforest.exporting import live
from handforest.exporting.outlet import STALE_SECONDS, Pipe, ReaderGone
from handforest.views import Style
from media import scene, wait_until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's pipes")


@pytest.fixture(params=["pipe", "socket"])
def pipe(request):
    reading, writing = os.pipe() if request.param == "pipe" else (end.detach() for end in socket.socketpair())
    with os.fdopen(reading, "rb") as reader:
        yield reader, writing
    os.close(writing)


@pytest.fixture
def result(segment):
    return segment(scene()[0])


def frame(index):
    return Frame(index, index / 30, scene()[0])


@linux_only
def test_a_slow_reader_skips_to_the_newest_line(pipe, result):
    reader, writing = pipe
    with live.JsonLines(writing) as outlet:
        for index in range(200):
            outlet.send(frame(index), result)
        time.sleep(2 * STALE_SECONDS)
        indices = [json.loads(reader.readline())["frame"]]
        while indices[-1] != 199:
            indices.append(json.loads(reader.readline())["frame"])
    assert len(indices) <= 2


@linux_only
def test_a_reader_that_leaves_is_noticed(pipe, result):
    reader, writing = pipe
    with live.JsonLines(writing) as outlet, pytest.raises(ReaderGone):
        outlet.send(frame(0), result)
        wait_until(lambda: not Pipe(writing).is_drained())
        reader.close()
        wait_until(lambda: outlet.send(frame(1), result))


@linux_only
def test_ffmpeg_reads_a_cutout_from_a_named_pipe(tmp_path, result):
    os.mkfifo(tmp_path / "hands")
    pictures, indices = [], itertools.count()

    def read():
        with av.open(str(tmp_path / "hands")) as container:
            pictures.extend(picture.to_ndarray() for picture in container.decode(video=0))

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    with live.VideoPipe(tmp_path / "hands", "cutout", Style(), 30) as outlet:
        wait_until(lambda: outlet.send(frame(next(indices)), result) or pictures)
    reader.join()
    assert np.array_equal(pictures[-1], views.cutout(frame(0), result, Style()))


@linux_only
def test_an_ordinary_file_is_not_taken_for_a_pipe(tmp_path):
    (tmp_path / "mine").write_text("mine")
    with pytest.raises(InputError, match="not a named pipe"):
        live.VideoPipe(tmp_path / "mine", "matte", Style(), 30)


def test_a_virtual_camera_gets_the_matte_at_one_size(driver, segment, result):
    with live.VirtualCamera("matte", Style(), 30) as outlet:
        outlet.send(frame(0), result)
        wait_until(lambda: driver.sent)
        outlet.send(frame(1), segment(scene()[0][:50, :50]))
    assert np.array_equal(driver.sent[0], np.repeat(result.alpha, 3))
    assert driver.sent[1].shape == driver.sent[0].shape and driver.closed


def test_a_missing_driver_is_named(driver, result):
    driver.installed = False
    with (
        pytest.raises(InputError, match="no virtual camera"),
        live.VirtualCamera("cutout", Style(), 30) as outlet,
    ):
        outlet.send(frame(0), result)
