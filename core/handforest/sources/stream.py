"""Network streams: MJPEG over HTTP, RTSP, HLS and whatever else FFmpeg reads."""

import time
from urllib.parse import urlsplit

import av

from handforest.errors import SourceError
from handforest.frames import Frame
from handforest.sources.base import Source
from handforest.sources.decoding import Painter, decode, frame_rate, open_container, video_stream
from handforest.sources.pacing import Pacer

_OPTIONS = {
    "analyzeduration": "500000",  # microseconds; whatever is read while probing is shown late
    "fpsprobesize": "0",
    "rtsp_flags": "prefer_tcp",
    "tls_verify": "1",
}


class Stream(Source):
    live = True

    def __init__(self, url: str, timeout: float) -> None:
        super().__init__(_without_secrets(url))
        self._timeout = timeout
        try:
            self._container = open_container(url, options=_OPTIONS, timeout=timeout)
        except av.FFmpegError as error:
            raise self._failure(error) from None
        stream = video_stream(self._container, self.name)
        self.fps = frame_rate(stream)
        self._pictures = decode(self._container.demux(stream))
        self._paint = Painter(stream, self.name)
        self._pacer = (
            Pacer() if self._container.duration else None
        )  # a file on a server: play it, do not race
        self._index = -1
        self._started = time.monotonic()

    def _read(self) -> Frame | None:
        asked = time.monotonic()
        try:
            picture = next(self._pictures, None)
        except av.FFmpegError as error:
            raise self._failure(error) from None
        if picture is None:
            if time.monotonic() - asked >= self._timeout:  # some formats take a time-out for the end
                raise self._failure(None)
            if self._pacer:
                return None
            raise SourceError(f"{self.name}: the stream has ended")
        if self._pacer:
            self._pacer.wait(picture.time or 0.0)
        self._index += 1
        return Frame(self._index, time.monotonic() - self._started, self._paint(picture))

    def _release(self) -> None:
        self._container.close()

    def _failure(self, error: av.FFmpegError | None) -> SourceError:
        if error is None or isinstance(error, av.ExitError):
            return SourceError(f"{self.name}: no answer for {self._timeout:g} s")
        cause = "not a video stream" if isinstance(error, av.InvalidDataError) else error.strerror
        return SourceError(f"{self.name}: {cause}")


def _without_secrets(url: str) -> str:
    """Cameras take passwords before the host and in the query."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise SourceError("the stream's address is not a valid URL") from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
