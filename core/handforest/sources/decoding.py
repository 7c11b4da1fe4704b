"""What video files and network streams share: opening them with PyAV, and making pictures of their frames."""

from collections.abc import Iterable, Iterator
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

from handforest.data.frames import MAX_PIXELS, check_size
from handforest.errors import InputError, SourceError
from handforest.sources.base import DEFAULT_FPS
from handforest.sources.interlacing import deinterlace

_TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")  # FFmpeg would draw these text files as video
_FASTEST_CLOCK_FPS = 240  # a slower clock may well tick once for each frame
_HDR_CURVES = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


def open_container(location: str, **arguments: Any) -> InputContainer:
    """Open a file or URL, whatever the encoding of its tags."""
    container = av.open(location, "r", metadata_errors="replace", **arguments)
    assert isinstance(container, InputContainer)
    return container


def video_stream(container: InputContainer, name: object) -> av.VideoStream:
    """The container's main picture track. If it has none that can be read, the container is closed."""
    streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    try:
        if not streams or container.format.name in _TEXT_FORMATS:
            raise InputError("it has sound but no video" if container.streams.audio else "not a video")
        stream = streams[0]
        if stream.codec_context is None:
            raise InputError("there is no decoder for its video")
        if stream.width:  # a stream's size may be unknown until its first frame
            check_size(stream.width, stream.height)
    except InputError as error:
        container.close()
        raise SourceError(f"{name}: {error}") from None
    stream.codec_context.options = {"max_pixels": str(2 * MAX_PIXELS)}  # it counts padded rows
    return stream


def frame_rate(stream: av.VideoStream) -> float:
    # The average of a bare stream, which has no timestamps, is made up.
    is_bare = av.format.Flags.no_timestamps in av.format.Flags(stream.container.format.flags)
    for rate in (None if is_bare else stream.average_rate, stream.guessed_rate):
        # With nothing else to go by, FFmpeg gives the rate of the clock: 90,000 for RTSP.
        if rate and (rate <= _FASTEST_CLOCK_FPS or rate * (stream.time_base or 0) < 1):
            return float(rate)
    return DEFAULT_FPS


def decode(packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
    """Decode from the first keyframe on, and carry on past packets that are damaged."""
    started = False
    for packet in packets:
        started = started or packet.is_keyframe
        if started and (packet.size or packet.dts is None):  # any other empty packet would end the decoder
            try:
                yield from packet.decode()
            except av.FFmpegError:
                continue


class Painter:
    """Turns one stream's frames into what a player shows: upright, whole RGB with square pixels, in SDR."""

    def __init__(self, stream: av.VideoStream, name: object) -> None:
        self.has_retouched = False  # whether it has deinterlaced or tone-mapped a frame
        self._name = name
        self._aspect = stream.sample_aspect_ratio or 1
        self._reformatter = VideoReformatter()
        self._turn: np.ndarray | None = None

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        width = max(round(frame.width * self._aspect), 1)
        try:
            check_size(width, frame.height)
            rgb = self._to_rgb(deinterlace(frame) if frame.interlaced_frame else frame, width)
        except (InputError, av.FFmpegError) as error:
            raise SourceError(f"{self._name}: {error}") from None
        self.has_retouched |= frame.interlaced_frame or _is_wide(frame)
        if self._turn is None:
            matrix = frame.side_data.get("DISPLAYMATRIX")
            self._turn = np.eye(2) if matrix is None else np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)
        return _upright(np.ascontiguousarray(rgb), self._turn)

    def _to_rgb(self, frame: av.VideoFrame, width: int) -> np.ndarray:
        wide = _is_wide(frame)
        layout = "rgb48le" if wide else "rgb24"
        rgb = self._reformatter.reformat(frame, width, frame.height, layout, threads=1).to_ndarray()
        if not wide:
            return rgb.copy() if frame.format.name == layout else rgb  # the decoded frame may be used again
        from handforest.sources.hdr import to_sdr  # ordinary video should not wait for Numba

        return to_sdr(rgb, frame.color_trc, frame.color_primaries)


def _is_wide(frame: av.VideoFrame) -> bool:
    return frame.color_trc in _HDR_CURVES or frame.color_primaries == ColorPrimaries.BT2020


def _upright(rgb: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Apply a display matrix, which takes the pixel (x, y) to (a x + c y, b x + d y)."""
    (a, b), (c, d) = matrix[:2, :2].tolist()
    if abs(b) > abs(a):
        rgb, a, d = cv2.transpose(rgb), c, b
    if a < 0:
        rgb = cv2.flip(rgb, 1)
    return cv2.flip(rgb, 0) if d < 0 else rgb
