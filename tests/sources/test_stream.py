import ssl
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler
from itertools import islice

import numpy as np
import pytest
import trustme

import handforest
from handforest.errors import SourceError
from handforest.sources.newest import Newest
from handforest.sources.playing import Playing
from media import mjpeg_server, number_of, numbered, serve, wait_until, write_video
from rtsp import rtsp_server


def test_a_stream_is_read_in_order_and_its_name_holds_no_password():
    with mjpeg_server(numbered(50)) as url:
        secret = url.replace("//", "//user:p@ss@") + "/key?token=a@bc"
        url = url.removesuffix("/video")
        with handforest.open(secret) as source:
            assert (source.name, source.live, source.length) == (url, True, None)
            assert [number_of(frame.rgb) for frame in islice(source, 10)] == list(range(10))
            with pytest.raises(SourceError, match="cannot seek"):
                source.seek(0)
    cause = "[^@]*" if sys.platform == "win32" else "Connection refused"  # there, it may be a time-out
    with pytest.raises(SourceError, match=f"^{url}: {cause}$"):
        handforest.open(secret)


@pytest.mark.parametrize("name", ["clip.mkv", "clip.m3u8"])
def test_a_video_on_a_server_plays_to_a_clean_end(tmp_path, name):
    write_video(tmp_path / name, numbered(15))
    with serve(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as url:
        assert [number_of(frame.rgb) for frame in handforest.open(f"{url}/{name}")] == list(range(15))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"stall_after": 0}, "no answer"), ({"stall_after": 5}, "no answer"), ({"end_after": 5}, "ended")],
)
def test_a_lost_stream_is_an_error(fault, cause):
    with mjpeg_server(numbered(5), **fault) as url, pytest.raises(SourceError, match=cause):
        list(handforest.open(url, timeout=1))


def test_closing_does_not_wait_for_a_stalled_read():
    with mjpeg_server(numbered(50), stall_after=40) as url:
        source = Newest(handforest.open(url, timeout=500))
        frames = []
        reader = threading.Thread(target=frames.extend, args=(source,))
        reader.start()
        wait_until(lambda: frames and frames[-1].index >= 38)
        source.close()
        reader.join()
    assert source.read() is None


def test_a_slow_reader_gets_the_newest_frame():
    with mjpeg_server(numbered(30), end_after=30) as url, Newest(handforest.open(url)) as source:
        wait_until(lambda: not any(thread.name == "capture" for thread in threading.enumerate()))
        assert number_of(source.read().rgb) == 29
        with pytest.raises(SourceError, match="ended"):
            source.read()


def test_playing_reconnects_and_counts_on():
    losses, frames = [], []
    with mjpeg_server(numbered(5), end_after=5) as url, Playing(url, losses.append) as source:
        while not losses:
            frames.append(source.read())
    assert "ended" in losses[0]
    assert (np.diff([(frame.index, frame.time) for frame in frames], axis=0) > 0).all()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere FFmpeg asks the system whom to trust")
def test_https_plays_only_from_a_server_that_the_system_trusts(tmp_path, monkeypatch):
    write_video(tmp_path / "clip.mkv", numbered(3))
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "trusted.pem")
    with serve(partial(SimpleHTTPRequestHandler, directory=tmp_path), tls) as url:
        with pytest.raises(SourceError, match=f"^{url}: "):
            handforest.open(f"{url}/clip.mkv")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
        assert [number_of(frame.rgb) for frame in handforest.open(f"{url}/clip.mkv")] == [0, 1, 2]


def test_rtsp_that_states_no_rate_gets_the_usual_one():
    with rtsp_server(numbered(60)) as url, handforest.open(url) as source:
        assert source.fps == 30
        assert [number_of(frame.rgb) for frame in islice(source, 5)] == [0, 1, 2, 3, 4]
