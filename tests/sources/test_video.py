import random
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import handforest
from fields import write_fields
from handforest.errors import SourceError
from handforest.sources import video_index
from media import difference, number_of, numbered, overlap, restamp, scene, write_tone, write_video

UNEVEN = np.cumsum([0, *random.Random(0).choices([0.01, 0.033, 0.2], k=59)]).tolist()
QUIET_X265 = {"x265-params": "log-level=none", "preset": "ultrafast"}
FAST_START = {"movflags": "faststart"}
FRAGMENTS = {"movflags": "frag_keyframe+empty_moov"}


def read_all(path):
    """The frames that can be read, and the errors on the way."""
    frames, errors = [], []
    with handforest.open(path) as source:
        while True:
            try:
                frames.extend(iter(source.read, None))
                return frames, errors
            except SourceError as error:
                errors.append(str(error))


def add_timecode_track(container, stream):
    stream.metadata["timecode"] = "01:00:00:00"


KINDS = {
    "plain.mp4": {},
    "uneven.mp4": {"times": UNEVEN},
    "uneven.mkv": {"times": UNEVEN, "audio": "aac"},
    "uneven.ts": {"times": UNEVEN},
    "sound.ts": {"audio": "aac"},
    "open-gop.mp4": {"options": {"x264-params": "open-gop=1:b-adapt=0:scenecut=0"}},
    "open-gop.ts": {"codec": "libx265", "options": QUIET_X265},
    "hevc.mov": {"codec": "libx265", "options": QUIET_X265},
    "data-track.mov": {"prepare": add_timecode_track, "audio": "pcm_s16le"},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"deadline": "realtime"}},
    "h264.avi": {"options": {"x264-params": "b-adapt=0:scenecut=0"}},
    "padded.avi": {"times": np.arange(60) / 20, "options": {"x264-params": "b-adapt=0:scenecut=0"}},
    "fragments.mp4": {"muxer": FRAGMENTS, "options": {"bf": "0"}},
    "xvid.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "flash.flv": {},
    "raw.h264": {},
}


@pytest.mark.parametrize("name", KINDS)
def test_every_frame_has_its_time_and_seeking_is_exact(tmp_path, name):
    path = write_video(tmp_path / name, numbered(60), **KINDS[name])
    with handforest.open(path) as source:
        frames = list(source)
        assert source.length == 60
        assert [(frame.index, number_of(frame.rgb)) for frame in frames] == [(i, i) for i in range(60)]
        times = KINDS[name].get("times", np.arange(60) / 30)
        assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-3)
        for index in [
            59,
            0,
            0,
            12,
            11,
            *range(50, 5, -1),
            *range(30),
            *random.Random(1).choices(range(60), k=25),
        ]:
            source.seek(index)
            frame = source.read()
            assert (frame.index, frame.time) == (index, frames[index].time)
            assert np.array_equal(frame.rgb, frames[index].rgb)
        source.seek(1000)
        assert source.read() is None


@pytest.mark.parametrize("name", ["plain.mp4", "uneven.mp4", "open-gop.mp4", "hevc.mov"])
def test_a_large_mp4_is_indexed_alike_from_its_header(tmp_path, monkeypatch, name):
    monkeypatch.setattr(video_index, "SCAN_BYTES", 0)
    test_every_frame_has_its_time_and_seeking_is_exact(tmp_path, name)


def test_stepping_back_decodes_each_stretch_once(tmp_path, monkeypatch):
    path = write_video(tmp_path / "clip.mp4", numbered(90), options={"g": "90", "sc_threshold": "0"})
    with handforest.open(path) as source:
        jumps, jump = [], source._jump
        monkeypatch.setattr(source, "_jump", lambda index, key: jumps.append(index) or jump(index, key))
        for index in reversed(range(90)):
            source.seek(index)
            assert number_of(source.read().rgb) == index
    assert jumps == [88, 57, 26]


def test_frames_that_an_edit_hides_are_not_counted(tmp_path):
    times = (np.arange(40) - 5) / 25  # as `ffmpeg -ss ... -c copy` leaves a file
    frames, errors = read_all(write_video(tmp_path / "trimmed.mp4", numbered(40), times=times))
    assert ([number_of(frame.rgb) for frame in frames], errors) == (list(range(5, 40)), [])


@pytest.mark.parametrize("restart", [True, False])
def test_the_size_may_change_midway(tmp_path, restart):
    first = write_video(tmp_path / "a.ts", numbered(20), times=1 + np.arange(20) / 25)
    times = (1 if restart else 1.8) + np.arange(20) / 25
    second = write_video(tmp_path / "b.ts", numbered(40, (96, 64))[20:], times=times)
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    frames, errors = read_all(tmp_path / "both.ts")
    assert errors == []
    assert [frame.rgb.shape[:2] for frame in frames] == [(48, 64)] * 20 + [(64, 96)] * 20
    assert [number_of(frame.rgb) for frame in frames] == list(range(40))
    assert (np.diff([frame.time for frame in frames]) > 0).all()


@pytest.mark.parametrize("size", [(65, 49), (1, 1), (3840, 2160)])
def test_masks_have_the_exact_size(tmp_path, size):
    rgb = cv2.resize(scene()[0], size)
    [frame], _ = read_all(write_video(tmp_path / "odd.mkv", [rgb], "ffv1", pixels="bgr0"))
    assert np.array_equal(frame.rgb, rgb)
    assert handforest.Segmenter("paper")(frame).mask.shape == size[::-1]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_in_the_metadata_is_applied(tmp_path, turns, mirrored):
    rgb = scene()[0]
    stored = np.rot90(rgb[:, ::-1] if mirrored else rgb, -turns)
    path = write_video(
        tmp_path / "phone.mov", [stored] * 2, "png", pixels="rgb24",
        prepare=lambda _, stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )  # fmt: skip
    assert [np.array_equal(frame.rgb, rgb) for frame in read_all(path)[0]] == [True, True]


def test_pixels_are_made_square(tmp_path):
    rgb = scene()[0]
    tags = {"sample_aspect_ratio": Fraction(4, 3)}
    [frame], _ = read_all(write_video(tmp_path / "wide.mp4", [cv2.resize(rgb, (120, 120))], tags=tags))
    assert difference(frame.rgb, rgb) < 5


def to_hdr(rgb, curve):
    """SDR placed in HDR as ITU-R BT.2408 says: white at 203 nits."""
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    nits = 203 * (rgb / 255) ** 2.4 @ to_bt2020.T
    if curve == "pq":
        power = (nits / 10_000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    else:
        luminance = (nits @ [0.2627, 0.6780, 0.0593])[..., None] / 1000 + 1e-9
        light = nits / 1000 * luminance ** (-1 / 6)
        logarithm = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(light <= 1 / 12, np.sqrt(3 * light), logarithm)
    return np.round(signal * 65535).astype(np.uint16)


HEVC_10 = {"codec": "libx265", "pixels": "yuv420p10le", "options": QUIET_X265 | {"crf": "4"}}
COLOURS = {
    "untagged": {},
    "bt601": {"tags": {"colorspace": 6}},
    "bt709": {"matrix": "ITU709", "tags": {"colorspace": 1}},
    "bt601-full": {"full_range": True, "tags": {"colorspace": 6, "color_range": 2}},
    "bt709-full": {"matrix": "ITU709", "full_range": True, "tags": {"colorspace": 1, "color_range": 2}},
    "hevc-10": HEVC_10,
    "hevc-10-full": HEVC_10 | {"full_range": True, "tags": {"color_range": 2}},
    "av1": {"codec": "libsvtav1", "options": {"crf": "4"}},
    "pq": HEVC_10 | {"matrix": "BT2020", "tags": {"colorspace": 9, "color_primaries": 9, "color_trc": 16}},
    "hlg": HEVC_10 | {"matrix": "BT2020", "tags": {"colorspace": 9, "color_primaries": 9, "color_trc": 18}},
}


@pytest.mark.parametrize("name", COLOURS)
def test_colours_are_natural_and_the_mask_is_nearly_the_same(tmp_path, name):
    rgb = cv2.resize(scene()[0], (320, 240))
    patches = [(200, 30, 30), (30, 200, 30), (30, 30, 200), (20, 20, 20), (220, 220, 220)]
    rgb[:16] = np.repeat(patches, 64, axis=0)
    stored = to_hdr(rgb, name) if name in ("pq", "hlg") else rgb
    [frame, *_], _ = read_all(write_video(tmp_path / "clip.mp4", [stored] * 4, **COLOURS[name]))
    if name in ("pq", "hlg"):  # white is darker, to leave room for what is brighter still
        light = (rgb / 255) ** 2.4
        most, peak = light.max(axis=2, keepdims=True), {"pq": 10_000, "hlg": 1000}[name] / 203
        rgb = np.round(255 * (light * (1 + most / peak**2) / (1 + most)) ** (1 / 2.4)).astype(np.uint8)
        patches = rgb[8, 32::64]
    assert np.abs(frame.rgb[8, 32::64].astype(int) - patches).max() <= (10 if name in ("pq", "hlg") else 5)
    assert difference(frame.rgb, rgb) < 3
    segment = handforest.Segmenter("paper")
    assert overlap(segment(frame).mask, segment(rgb).mask) > 0.9


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mov", "cut.mkv", "cut.ts", "cut.avi", "cut.flv"])
def test_a_truncated_video_keeps_its_frames_and_reports_the_loss(tmp_path, name):
    codec = "mpeg4" if name == "cut.avi" else "libx264"
    path = write_video(
        tmp_path / name, numbered(60), codec, muxer={"cut.mp4": FAST_START, "cut.mov": FRAGMENTS}.get(name)
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5 | 1])
    frames, errors = read_all(path)
    assert [number_of(frame.rgb) for frame in frames[:20]] == list(range(20))
    assert f"{name}: the file is cut short" in errors[-1]


@pytest.mark.parametrize("name", ["hole.mp4", "hole.mkv", "hole.ts"])
def test_damage_in_the_middle_is_reported_and_reading_goes_on(tmp_path, name):
    path = write_video(tmp_path / name, numbered(90))
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 9000] = bytes(9000)
    path.write_bytes(data)
    frames, errors = read_all(path)
    numbers = [number_of(frame.rgb) for frame in frames]
    assert numbers[:30] + numbers[-12:] == [*range(30), *range(78, 90)]
    assert errors and all(name in error for error in errors)


def write_sound(path):
    with av.open(str(path), "w", "mp4") as container:
        write_tone(container, container.add_stream("aac", 48_000, layout="mono"), 0.2)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("empty.mp4", lambda path: path.touch(), "the file is empty"),
        ("empty.h264", lambda path: path.touch(), "the file is empty"),
        ("sound.mp4", write_sound, "sound but no video"),
        ("notes.txt", lambda path: path.write_text("some words\n" * 500), "not a video"),
        ("noise.mp4", lambda path: path.write_bytes(random.Random(0).randbytes(5000)), "not a video"),
        ("missing.mp4", lambda path: None, "no such file"),
        (
            "huge.y4m",
            lambda path: path.write_text("YUV4MPEG2 W16000 H16000 F30:1\nFRAME\n"),
            "outside the limits",
        ),
    ],
)
def test_what_is_no_video_gets_one_line(tmp_path, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(SourceError, match=f"^[^\n]*{name}: [^\n]*{cause}[^\n]*$"):
        handforest.open(str(tmp_path / name))


def test_a_name_is_never_taken_for_a_protocol_or_a_pattern(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "café 手 100%d.MP4", numbered(3)).rename("take:1 café 手 100%d.MP4")
    assert len(read_all("take:1 café 手 100%d.MP4")[0]) == 3


@pytest.mark.parametrize("options", [{"bf": "2"}, {"g": "1"}])
def test_a_long_jump_in_a_program_stream_lands_on_any_frame(tmp_path, options):
    path = write_video(tmp_path / "dvd.mpg", numbered(60), codec="mpeg2video", options=options)
    for index in range(60):
        with handforest.open(path) as source:
            source.seek(index)
            assert number_of(source.read().rgb) == index


def test_drawing_on_a_frame_does_not_change_the_video(tmp_path):
    with handforest.open(
        write_video(tmp_path / "rgb.mov", numbered(9), codec="png", pixels="rgb24")
    ) as source:
        for _ in range(2):
            source.seek(5)
            rgb = source.read().rgb
            assert number_of(rgb) == 5
            rgb[:] = 7


def test_the_top_quarter_of_hlg_stays_apart(tmp_path):
    ramp = np.broadcast_to(np.linspace(0, 65535, 256).astype(np.uint16)[:, None], (16, 256, 3))
    hlg = COLOURS["hlg"] | {"codec": "ffv1", "options": {}}
    [frame], _ = read_all(write_video(tmp_path / "ramp.mkv", [ramp], **hlg))
    levels = frame.rgb[8, :, 1].astype(int)
    assert 180 < levels[191] < 205 and levels[-1] > 250 and np.diff(levels[191::8]).min() >= 5


@pytest.mark.parametrize("repeated", [5, 12, 29])  # frame 12 is a keyframe, and 29 the last
def test_a_repeated_timestamp_keeps_the_clock_and_both_frames(tmp_path, repeated):
    times = np.array(UNEVEN[:30])
    path = write_video(tmp_path / "a.webm", numbered(30), "libvpx", times=times)
    times[repeated] = times[repeated - 1]
    path = restamp(path, tmp_path / "b.webm", lambda number, _: round(1000 * times[number]))
    frames, errors = read_all(path)
    assert [number_of(frame.rgb) for frame in frames] == list(range(30)) and not errors
    read = np.array([frame.time for frame in frames])
    assert (np.diff(read) > 0).all() and np.delete(read - times, repeated) == pytest.approx(0, abs=1e-6)
    with handforest.open(path) as source:
        order = random.Random(0).sample(range(30), 30)
        assert [number_of(source.frame_at(index).rgb) for index in order] == order


def test_fields_stored_as_pictures_are_paired(tmp_path):
    levels = list(range(40, 200, 10))
    with handforest.open(write_fields(tmp_path / "camcorder.MTS", levels)) as source:
        assert (source.length, source.fps, source.damage) == (16, pytest.approx(25), None)
        greys = [int(frame.rgb[8, 8, 1]) for frame in source]
        assert greys == pytest.approx([(level - 16) * 255 / 219 for level in levels], abs=2)
        assert [source.frame_at(index).rgb[8, 8, 1] for index in (13, 2, 9)] == [
            greys[13],
            greys[2],
            greys[9],
        ]


@pytest.mark.parametrize("name", ["a.ts", "a.mkv"])
def test_interlaced_video_loses_its_combs_and_no_frames(tmp_path, name):
    rgb = np.zeros((64, 96, 3), np.uint8)
    rgb[0::2, 16:48] = rgb[1::2, 32:64] = 255  # a bar that moves between the fields
    path = write_video(tmp_path / name, [rgb] * 14, options={"x264-params": "interlaced=1"})
    frames, errors = read_all(path)
    assert len(frames) == 14 and not errors
    rows = frames[5].rgb[4:-4, :, 1] > 127
    assert (rows == rows[0]).all() and rows[0].sum() == 32
    assert np.array_equal(handforest.open(path).frame_at(13).rgb, frames[13].rgb)
