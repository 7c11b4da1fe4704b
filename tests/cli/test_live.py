import json
import subprocess
import sys

import av
import numpy as np

import handforest
from media import mjpeg_server, scene, write_video

LIVE = [sys.executable, "-c", "from handforest_app.cli.main import main; main()", "live", "--model", "paper"]


def test_a_file_gives_a_line_for_each_frame(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", scene())
    with (tmp_path / "hands.jsonl").open("w+") as file:
        subprocess.run([*LIVE, clip], stdout=file, check=True)
        file.seek(0)
        lines = [json.loads(line) for line in file]
    results = handforest.Segmenter("paper").stream(handforest.open(clip))
    for index, (line, result) in enumerate(zip(lines, results, strict=True)):
        assert (line["frame"], line["width"], line["height"]) == (index, 160, 120)
        assert [(hand["id"], hand["box"], hand["area"]) for hand in line["hands"]] == [
            (hand.id, list(hand.box), hand.area) for hand in result.hands
        ]


def test_ffmpeg_reads_a_streams_matte_and_leaving_ends_the_command():
    with (
        mjpeg_server(scene()[:1], fps=30) as url,
        subprocess.Popen(
            [*LIVE, url, "--pipe", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process,
    ):
        with handforest.open(url) as stream:
            expected = handforest.Segmenter("paper")(stream.read()).alpha
        with av.open(process.stdout) as container:
            matte = next(container.decode(video=0)).to_ndarray()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")
    assert np.abs(matte - 1.0 * expected).mean() < 5 and matte.any()


def test_a_source_with_colour_and_depth_gives_fingertips_in_metres():
    with subprocess.Popen([*LIVE[:4], "demo"], stdout=subprocess.PIPE) as live:
        hands = json.loads(live.stdout.readline())["hands"]
        live.kill()
    assert len(hands) == 2 and all(
        0.4 < tip[2] < 0.7 for hand in hands for tip in hand["fingertip_positions"]
    )
