"""How fast labels are exported against decoding and segmenting alone, and how memory grows with length.

Run: python benchmarks/export.py [MODEL]
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import av
import psutil

import handforest
from handforest.data.frames import Frame
from handforest.exporting.workers import FRAMES_FOR_PROCESSES
from handforest.model.store import default_model
from handforest.support.files import data_folder
from handforest.threads import thread_count

CLIP = "video/technique2-0.mp4"
N_FRAMES = 450  # three laps of the clip
REPEATS = 3


def make_video(folder: Path, height: int, n_frames: int) -> Path:
    """The clip at this height as H.264, repeated to `n_frames`."""
    once, path = folder / f"{height}p.mp4", folder / f"{height}p-{n_frames}.mp4"
    if not once.exists():
        with av.open(str(data_folder() / CLIP)) as source, av.open(str(once), "w") as output:
            stream = output.add_stream("libx264", 30, {"preset": "veryfast", "g": "30"})
            stream.width, stream.height = height * 16 // 9, height
            for frame in source.decode(video=0):
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
    with av.open(str(once)) as source, av.open(str(path), "w") as output:
        track = source.streams.video[0]
        copy = output.add_stream_from_template(track)
        for lap in range(n_frames // track.frames):
            source.seek(0)
            for packet in source.demux(track):
                if packet.pts is not None and packet.dts is not None:
                    shift = lap * (track.duration or 0)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                    output.mux(packet)
    return path


def rates(video: Path, model: str, out: Path) -> dict[str, float]:
    """Frames a second: the median of runs that take turns."""
    segment, cores = handforest.Segmenter(model), thread_count()
    with handforest.open(video) as source:
        pictures = [frame.rgb for frame in islice(source, 150)]
    frames = [Frame(index, 0, rgb) for index, rgb in zip(range(N_FRAMES), cycle(pictures))]

    def decode() -> None:
        with handforest.open(video) as source:
            for _ in source:
                pass

    def label(share: Iterable[Frame]) -> None:
        for result in segment.stream(share):
            result.parts  # noqa: B018 (made on first use)

    def label_on_each_core() -> None:
        with ThreadPoolExecutor(cores) as pool:
            list(pool.map(label, [frames[: N_FRAMES // cores]] * cores))

    runs: dict[str, Callable[[], object]] = {
        "decode": decode,
        "segment": lambda: label(frames),
        "streams": label_on_each_core,
        "labels": lambda: handforest.export(video, out, "labels", model=segment),
        "label-video": lambda: handforest.export(video, out, "label-video", model=segment),
    }
    label(frames[:10])
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(REPEATS):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
            shutil.rmtree(out, ignore_errors=True)
    return {name: N_FRAMES / statistics.median(times) for name, times in seconds.items()}


def run_command(video: Path, model: str, out: Path) -> tuple[float, float]:
    """The seconds that `handforest export` takes, and the most megabytes that its processes held together."""
    options = ["--out", str(out), "--format", "labels,table", "--model", model, "--workers", "2"]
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
    model = sys.argv[1] if len(sys.argv) > 1 else default_model("colour")
    print(f"Model `{model}`, {thread_count()} cores, {N_FRAMES} frames of H.264. Frames a second:\n")
    print(
        "| Video | Decode alone | Segment alone | `labels` | Share | `label-video` "
        "| A stream on each core | Share |"
    )
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for height in (360, 720):
            rate = rates(make_video(folder, height, N_FRAMES), model, folder / "out")
            plain, strict = (
                rate["labels"] / min(rate["decode"], rate[key]) for key in ("segment", "streams")
            )
            print(
                f"| {height}p | {rate['decode']:.0f} | {rate['segment']:.0f} | {rate['labels']:.0f} "
                f"| {plain:.0%} | {rate['label-video']:.0f} | {rate['streams']:.0f} | {strict:.0%} |"
            )
        print("\nThe whole command at 360p, for `labels` and `table`:\n")
        print("| Frames | Two workers are | Frames a second | Peak memory, MB |\n|---|---|---|---|")
        for n_frames in (N_FRAMES, 10 * N_FRAMES, 24 * N_FRAMES):
            seconds, megabytes = run_command(make_video(folder, 360, n_frames), model, folder / "out")
            workers = "processes" if n_frames >= FRAMES_FOR_PROCESSES else "threads"
            print(f"| {n_frames} | {workers} | {n_frames / seconds:.0f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
