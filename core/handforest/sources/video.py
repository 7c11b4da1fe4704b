"""Video files, with exact seeking."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av

from handforest.data.frames import Frame
from handforest.errors import SourceError
from handforest.sources.base import Numbered
from handforest.sources.decoding import Painter, decode, frame_rate, open_container, video_stream
from handforest.sources.interlacing import may_hold_fields
from handforest.sources.video_index import index_video

VIDEO_SUFFIXES = frozenset({
    ".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".dv", ".f4v", ".flv", ".gif", ".h264", ".h265", ".hevc",
    ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts",
    ".mxf", ".nut", ".ogv", ".qt", ".ts", ".vob", ".webm", ".wmv", ".y4m",
})  # fmt: skip
# A short step back is usually followed by more, so the frames before it are kept, within both limits.
KEPT_FRAMES = 30
KEPT_PIXELS = 45_000_000


class Video(Numbered):
    length: int

    def __init__(self, path: Path, threads: int = 0) -> None:
        """`threads` decode at once; 0 means one for each core."""
        super().__init__(path.name)
        self.files = [path]
        self._path, self._threads = path, threads
        self._sought = 0  # the first frame that is wanted from the decoder
        self._kept: dict[int, av.VideoFrame] = {}
        try:
            if not path.stat().st_size:
                raise SourceError(f"{path}: the file is empty")
            self.index = index_video(path)
            self.length = len(self.index.times)
            self._open()
        except OSError as error:
            raise SourceError(f"{path}: {error.strerror}") from None
        except av.FFmpegError:
            raise SourceError(f"{path}: not a video, or too damaged to open") from None
        span = float(self.index.times[-1])
        self.fps = (self.length - 1) / span if span else frame_rate(self._stream)
        if self.index.damage:
            self.damage = f"{path}: {self.index.damage}"
        self._paint = Painter(self._stream, path)
        self._ended = False

    @property
    def layout(self) -> str:
        """FFmpeg's name for how its pixels are stored."""
        return self._stream.codec_context.pix_fmt or ""

    @property
    def is_retouched(self) -> bool:
        """Whether any frame so far was deinterlaced or tone-mapped."""
        return self._paint.has_retouched

    def time_of(self, index: int) -> float:
        last = min(index, self.length - 1)
        return float(self.index.times[last]) + (index - last) / self.fps

    def _read(self) -> Frame | None:
        frame = super()._read()
        just_ended, self._ended = frame is None and not self._ended, frame is None
        if just_ended and self.damage:
            raise SourceError(self.damage)
        return frame

    def _frame(self, index: int) -> Frame:
        picture = self._decode_to(index)
        if picture is None or picture.is_corrupt:
            raise SourceError(f"{self._path}: frame {index} is damaged")
        return self._frame_of(index, picture)

    def _frame_of(self, index: int, picture: av.VideoFrame) -> Frame:
        return Frame(index, self.time_of(index), self._paint(picture))

    def _release(self) -> None:
        self._kept = {}
        self._container.close()

    def _open(self) -> None:
        self._container = open_container(str(self._path.absolute()))
        self._stream = video_stream(self._container, self._path)
        self._stream.thread_type = "AUTO"
        self._stream.thread_count = self._threads
        self._pictures = self._numbered()
        self._ahead: tuple[int, av.VideoFrame | None] = (-1, None)  # the last picture decoded, and its index
        self._passed = 0  # frames before this one can be reached only by seeking

    def _decode_to(self, index: int) -> av.VideoFrame | None:
        """Frame `index`, or None if the decoder passes over it."""
        if index in self._kept:
            return self._kept[index]
        key = int(self.index.keyframes.searchsorted(index, "right")) - 1
        self._sought = max(index - self._n_to_keep(index), self.index.keyframes[key] if key >= 0 else 0)
        self._kept = {}
        if index < self._passed or (key >= 0 and self.index.keyframes[key] > self._ahead[0] + 1):
            self._jump(index, key)
        self._passed = index
        while self._ahead[0] < index:
            number, picture = self._ahead
            if picture and number >= self._sought:
                self._kept[number] = picture
            self._ahead = next(self._pictures, (self.length, None))
        return self._ahead[1] if self._ahead[0] == index else None

    def _n_to_keep(self, index: int) -> int:
        """How many of the frames before `index` to keep on the way to it."""
        count = min(KEPT_FRAMES, KEPT_PIXELS // max(self._stream.width * self._stream.height, 1))
        return count if 0 < min(self._kept, default=self._passed) - index <= count else 0

    def _jump(self, index: int, key: int) -> None:
        """Restart the decoder at or before frame `index`. A seek may land late, so try earlier ones too."""
        for stamp in self.index.seek_stamps[max(key - 3, 0) : key + 1][::-1]:
            with suppress(av.FFmpegError):
                self._container.seek(int(stamp), stream=self._stream)
                if self._container.format.name == "mpeg":  # the first packets after a seek get wrong times
                    stamped = (p for p in self._container.demux(self._stream) if p.pos is not None)
                    next(islice(stamped, 1, None), None)
                self._pictures = self._numbered()
                self._ahead = next(self._pictures, (self.length, None))
                if self._ahead[0] <= index:
                    return
        self._container.close()
        try:
            self._open()
        except av.FFmpegError as error:
            raise SourceError(f"{self._path}: {error.strerror}") from None

    def _numbered(self) -> Iterator[tuple[int, av.VideoFrame]]:
        """Decode from where the file stands, and give each picture its index."""
        index, stamp = 0, None
        for count, picture in enumerate(decode(self._packets())):
            if not len(self.index.keyframes):
                yield count, picture
            elif picture.pts is not None:
                repeats = self.index.has_repeats and picture.pts == stamp
                index, stamp = index + 1 if repeats else self.index.find(picture.time), picture.pts
                yield index, picture

    def _packets(self) -> Iterator[av.Packet]:
        codec = self._stream.codec_context
        # In HEVC, a frame that is marked as no reference may still be one for a higher layer.
        may_skip = codec.name == "h264" and len(self.index.keyframes) > 0
        may_skip &= not (self.index.has_repeats or may_hold_fields(self._stream))
        try:
            for packet in self._container.demux(self._stream):
                if may_skip:  # on the way to a later frame, decode only what others depend on
                    codec.skip_frame = "NONREF" if self._is_before_sought(packet) else "DEFAULT"
                yield packet
        except av.FFmpegError:  # the rest of the file is unreadable: drain the decoder
            end: av.Packet = av.Packet()
            end.stream, end.time_base = self._stream, self._stream.time_base  # type: ignore[assignment]
            yield end

    def _is_before_sought(self, packet: av.Packet) -> bool:
        if packet.pts is None or packet.time_base is None:
            return False
        return self.index.find(float(packet.pts * packet.time_base)) < self._sought
