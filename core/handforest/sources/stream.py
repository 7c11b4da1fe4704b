"""Network streams: MJPEG over HTTP, RTSP, HLS and whatever else FFmpeg reads."""

import ssl
import time

import av

from handforest.data.frames import Frame
from handforest.errors import SourceError
from handforest.sources.address import name_of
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
        super().__init__(name_of(url))
        self._timeout = timeout
        # PyAV's Linux wheel looks for certificates where the system that built it keeps them.
        authorities = ssl.get_default_verify_paths().cafile
        options = _OPTIONS | ({"ca_file": authorities} if authorities else {})
        asked = time.monotonic()
        try:
            self._container = open_container(url, options=options, timeout=timeout)
        except av.FFmpegError as error:
            cause = "not a video stream" if isinstance(error, av.InvalidDataError) else error.strerror
            raise self._failure(asked, str(cause)) from None
        stream = video_stream(self._container, self.name)
        self.fps = frame_rate(stream)
        self._pictures = decode(self._container.demux(stream))
        self._paint = Painter(stream, self.name)
        # A file on a server, and a stream in segments, arrive faster than they should play.
        is_stored = self._container.duration or self._container.format.name in ("hls", "dash")
        self._pacer = Pacer() if is_stored else None
        self._index = -1
        self._started = time.monotonic()

    def _read(self) -> Frame | None:
        asked = time.monotonic()
        try:
            picture = next(self._pictures, None)
            if picture is None and self._pacer and time.monotonic() - asked < self._timeout:
                return None
        except av.FFmpegError:
            picture = None
        if picture is None:
            raise self._failure(asked, "the stream has ended")
        if self._pacer:
            self._pacer.wait(picture.time or 0.0)
        self._index += 1
        return Frame(self._index, time.monotonic() - self._started, self._paint(picture))

    def _release(self) -> None:
        self._container.close()

    def _failure(self, asked: float, cause: str) -> SourceError:
        """FFmpeg's formats report a time-out in several ways, so the clock decides whether it was one."""
        if time.monotonic() - asked >= self._timeout:
            cause = f"no answer for {self._timeout:g} s"
        return SourceError(f"{self.name}: {cause}")
