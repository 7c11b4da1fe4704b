"""Pictures, videos and a live stream for tests, written without the code under test."""

import io
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import av
import numpy as np
from PIL import Image

from handforest.sources.demo import Demo


@cache
def scene(n_frames=12, size=(160, 120)):
    """Moving hands. Past 12 frames, they move back and forth."""
    if n_frames != 12:
        return [scene(12, size)[abs((index + 11) % 22 - 11)] for index in range(n_frames)]
    with Demo("colour", size) as demo:
        return [demo.seek(60 + 2 * index) or demo.read().rgb for index in range(12)]


def numbered(n_frames, size=(64, 48)):
    """Frames that show their own index as eight bars, above noise that keeps their packets large."""
    rng = np.random.default_rng(0)
    frames = rng.integers(0, 256, (n_frames, size[1], size[0], 3), np.uint8)
    bits = np.arange(n_frames)[:, None] >> (np.arange(size[0]) * 8 // size[0]) & 1
    frames[:, : size[1] // 2] = 255 * bits[:, None, :, None]
    return list(frames)


def number_of(rgb):
    height, width = rgb.shape[:2]
    return sum(int(rgb[height // 4, (2 * bit + 1) * width // 16, 1] > 127) << bit for bit in range(8))


def write_video(
    path, frames, codec="libx264", *, times=None, pixels="yuv420p", options=None, muxer=None, audio=None,
    matrix="ITU601", full_range=False, tags=None, prepare=None,
):  # fmt: skip
    """`tags` are set on the encoder; `prepare(container, stream)` may add more before the first frame."""
    base = Fraction(1, 30) if times is None else Fraction(1, 1000)
    with av.open(str(path), "w", container_options=muxer) as container:
        stream = container.add_stream(codec, 30, {"g": "12", "crf": "12"} | (options or {}))
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt, stream.codec_context.time_base = pixels, base
        for name, value in (tags or {}).items():
            setattr(stream.codec_context, name, value)
        sound = container.add_stream(audio, 48_000, layout="mono") if audio else None
        if prepare:
            prepare(container, stream)
        for index, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(rgb), "rgb48le" if rgb.itemsize == 2 else "rgb24"
            )
            if pixels.startswith("yuv"):
                levels = "JPEG" if full_range or "yuvj" in pixels else "MPEG"
                frame = frame.reformat(format=pixels, dst_colorspace=matrix, dst_color_range=levels)
            frame.pts, frame.time_base = index if times is None else round(times[index] * 1000), base
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if sound:
            write_tone(container, sound, len(frames) / 30 if times is None else times[-1])
    return path


def write_tone(container, stream, seconds):
    samples = 0.5 * np.sin(
        np.arange(round(48_000 * seconds), dtype=np.float32) * np.float32(2 * np.pi * 440 / 48_000)
    )
    frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
    frame.sample_rate, frame.pts = 48_000, 0
    container.mux(stream.encode(frame) + stream.encode(None))


def restamp(path, target, video=lambda number, stamp: stamp, audio=lambda number, stamp: stamp):
    """Copy a file, with each packet's time as a function of its number and its old time."""
    with av.open(str(path)) as source, av.open(str(target), "w") as output:
        tracks = {track: (output.add_stream_from_template(track), count()) for track in source.streams}
        for packet in (packet for packet in source.demux() if packet.size):
            track, numbers = tracks[packet.stream]
            packet.pts = packet.dts = (video if track.type == "video" else audio)(next(numbers), packet.pts)
            packet.stream = track
            output.mux(packet)
    return target


def read_video(path, layout="rgb24"):
    """Each frame's time and pixels."""
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
    return [frame.time for frame in frames], [frame.to_ndarray(format=layout) for frame in frames]


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(float) - second).mean()


def overlap(first, second):
    """The F-score of two masks, from 0 to 1."""
    return 2 * (first & second).sum() / (first.sum() + second.sum())


@contextmanager
def mjpeg_server(frames, fps=60, stall_after=None, end_after=None, state=lambda: "up"):
    """Serve `frames` in a loop as an IP camera does, and yield the URL.

    `state` is asked before each frame: "down" hangs up, and "stalled" keeps the line open but silent.
    """
    stopped = threading.Event()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                for index in range(end_after or 10**6):
                    if stopped.wait(None if index == stall_after else 1 / fps) or state() == "down":
                        return
                    if state() == "stalled":
                        continue
                    jpeg = io.BytesIO()
                    Image.fromarray(frames[index % len(frames)]).save(jpeg, "JPEG", quality=90)
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n"
                    self.wfile.write(head.encode() + jpeg.getvalue() + b"\r\n")

        def log_message(self, *arguments):
            pass

    with serve(Camera) as url:
        try:
            yield f"{url}/video"
        finally:
            stopped.set()


@contextmanager
def serve(handler, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
