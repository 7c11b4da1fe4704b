"""Encoding pictures as video, with colours that players show correctly."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

TIME_BASE = Fraction(1, 120_000)  # exact for milliseconds and for every usual frame rate


@dataclass(frozen=True)
class Codec:
    container: str
    name: str
    tag: str
    pixels: str
    options: dict[str, str]


# Without B-frames, packets stay in showing order, so that pieces can be joined and given new times.
H264 = Codec(
    "mp4",
    "libx264",
    "avc1",
    "yuv420p",
    {"preset": "superfast", "crf": "22", "bf": "0", "x264-params": "stitchable=1"},
)
# A fixed quantiser (in units of 118) is six times as fast as searching for a bit rate.
PRORES_4444 = Codec("mov", "prores_ks", "ap4h", "yuva444p10le", {"profile": "4", "global_quality": "354"})


def ticks(seconds: float) -> int:
    return round(seconds * TIME_BASE.denominator)


def nominal_rate(fps: float) -> Fraction:
    return Fraction(max(fps, 0.01)).limit_denominator(1001)


def create_video(path: Path, container: str, final: bool = True) -> OutputContainer:
    """Create an MP4 or QuickTime file. A final one has its index first, to play while it downloads."""
    options = {
        "video_track_timescale": str(TIME_BASE.denominator),
        "movflags": "+faststart" if final else "0",
    }
    return av.open(str(path.absolute()), "w", container, container_options=options)


def fit(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`pixels` at `size` (width, height), with black bars if its shape differs."""
    height, width = pixels.shape[:2]
    if (width, height) == size:
        return pixels
    scale = min(size[0] / width, size[1] / height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    canvas = np.zeros((size[1], size[0], *pixels.shape[2:]), np.uint8)
    canvas[top : top + height, left : left + width] = cv2.resize(
        pixels, (width, height), interpolation=cv2.INTER_AREA
    )
    return canvas


def video_frame(pixels: np.ndarray) -> av.VideoFrame:
    layout = "gray" if pixels.ndim == 2 else {3: "rgb24", 4: "rgba"}[pixels.shape[2]]
    return av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), layout)


def _grey_as_yuv(grey: np.ndarray) -> av.VideoFrame:
    """FFmpeg takes as long over this as over colour."""
    planes = np.full((len(grey) * 3 // 2, grey.shape[1]), 128, np.uint8)
    cv2.convertScaleAbs(grey, planes[: len(grey)], 219 / 255, 16)
    frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
    frame.colorspace, frame.color_range = Colorspace.ITU709, ColorRange.MPEG
    return frame


class Encoder:
    """Adds one video track to `container`. Every picture is fitted to `size`."""

    def __init__(
        self, container: OutputContainer, codec: Codec, size: tuple[int, int], fps: float, threads: int = 1
    ) -> None:
        self._container, self._size = container, size
        needs_even_sides = codec.pixels == "yuv420p"
        self._padding = (size[0] % 2, size[1] % 2) if needs_even_sides else (0, 0)
        stream = container.add_stream(codec.name, nominal_rate(fps), dict(codec.options))
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = size[0] + self._padding[0], size[1] + self._padding[1]
        stream.pix_fmt = codec.pixels
        stream.thread_count = threads
        context = stream.codec_context
        context.time_base = TIME_BASE
        context.colorspace, context.color_range = Colorspace.ITU709, ColorRange.MPEG
        context.color_primaries, context.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        self._stream = stream
        self._reformatter = VideoReformatter()
        self._pts = -1
        self._duration = ticks(1 / fps)

    def add(self, pixels: np.ndarray, time: float) -> None:
        """Encode grey, RGB or RGBA uint8, to be shown at `time` seconds."""
        pixels = fit(pixels, self._size)
        if any(self._padding):
            pixels = cv2.copyMakeBorder(
                pixels, 0, self._padding[1], 0, self._padding[0], cv2.BORDER_REPLICATE
            )
        frame = self._reformatter.reformat(
            _grey_as_yuv(pixels) if pixels.ndim == 2 else video_frame(pixels),
            format=self._stream.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        frame.color_primaries, frame.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        self._pts = max(ticks(time), self._pts + 1)
        frame.pts, frame.time_base = self._pts, TIME_BASE
        self._mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._mux(self._stream.encode(None))

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._duration  # without one, the last frame would be dropped
            self._container.mux(packet)
