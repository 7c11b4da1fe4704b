"""How fast labels are exported against decoding alone, and how memory grows with length.

Run: python benchmarks/export.py [MODEL]
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path

import av
import psutil
from peers import clip_paths, print_table, time_each

import handforest
from handforest.exporting.workers import FRAMES_FOR_PROCESSES

N_FRAMES = 750  # of the five `technique2` clips together
BIT_RATES = {360: 1_500_000, 1080: 12_000_000}
FORMATS = ("label-video", "table")
REPEATS = 3


def make_video(folder: Path, height: int, n_laps: int = 1) -> Path:
    """The clips at this height as H.264, several times over."""
    once, path = folder / f"{height}p.mp4", folder / f"{height}p-{n_laps}.mp4"
    if not once.exists():
        with av.open(str(once), "w") as output:
            stream = output.add_stream("libx264", 30, {"preset": "veryfast"})
            stream.width, stream.height, stream.bit_rate = height * 16 // 9, height, BIT_RATES[height]
            for clip in clip_paths("technique2-*"):
                for frame in handforest.open(clip):
                    output.mux(stream.encode(av.VideoFrame.from_ndarray(frame.rgb, "rgb24")))
            output.mux(stream.encode(None))
    with av.open(str(once)) as source, av.open(str(path), "w") as output:
        track = source.streams.video[0]
        copy = output.add_stream_from_template(track)
        for lap in range(n_laps):
            source.seek(0)
            for packet in source.demux(track):
                if packet.pts is not None and packet.dts is not None:
                    shift = lap * (track.duration or 0)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                    output.mux(packet)
    return path


def rates(video: Path, model: str, out: Path) -> list[float]:
    """Frames a second, each the median of runs that take turns."""

    def decode() -> None:
        with av.open(str(video)) as container:
            container.streams.video[0].thread_type = "AUTO"
            deque(container.decode(video=0), 0)

    def read() -> None:
        with handforest.open(video) as source:
            deque(source, 0)

    export = partial(handforest.export, video, out, model=model)
    runs, seconds = [decode, read, partial(export, FORMATS[0]), partial(export, FORMATS)], []
    export(FORMATS, end=1)
    for run in runs * REPEATS:
        shutil.rmtree(out, ignore_errors=True)
        seconds.append(time_each(lambda each: each(), [run])[0] / 1000)
    return [N_FRAMES / statistics.median(seconds[n :: len(runs)]) for n in range(len(runs))]


def run_command(video: Path, model: str, out: Path) -> tuple[float, float]:
    """The seconds that `handforest export` takes, and the most megabytes that its processes held together."""
    options = ["--out", str(out), "--format", ",".join(FORMATS), "--model", model, "--workers", "2"]
    command = [sys.executable, "-m", "handforest_app", "export", str(video), *options]
    peak, start = 0, time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as export:
        process = psutil.Process(export.pid)
        while export.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
            time.sleep(0.1)
    assert export.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def main() -> None:
    model = sys.argv[1] if len(sys.argv) > 1 else "hands"
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        for height in BIT_RATES:
            decode, read, *exports = rates(make_video(folder, height), model, folder / "out")
            cells = (f"{rate:.0f} ({rate / read:.0%})" for rate in exports)
            rows.append(
                (f"{height}p, {BIT_RATES[height] / 1e6:g} Mbit/s", round(decode), round(read), *cells)
            )
        print_table(("Video", "Decoding", "Decoding to RGB", "`label-video`", "With `table`"), rows)
        rows = []
        for n_laps in (1, 15):
            seconds, megabytes = run_command(make_video(folder, 360, n_laps), model, folder / "out")
            workers = "processes" if (n_frames := n_laps * N_FRAMES) >= FRAMES_FOR_PROCESSES else "threads"
            rows.append((n_frames, workers, round(n_frames / seconds), round(megabytes)))
        print_table(("Frames", "Two workers are", "Frames a second", "Peak memory, MB"), rows)


if __name__ == "__main__":
    main()
