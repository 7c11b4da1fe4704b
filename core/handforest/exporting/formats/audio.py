"""Carrying a source's sound into an MP4."""

from collections.abc import Iterator
from contextlib import suppress

import av
from av.container import InputContainer, OutputContainer

PLAYS_IN_BROWSERS = ("aac", "mp3")
AAC_RATE = 48_000
LEAD_IN = 0.1  # seconds kept before the start, which the decoder needs and the player hides
RESTART = 0.5  # seconds by which the clock must fall back to count as starting again


def add_audio(
    source: InputContainer, output: OutputContainer, start: float, end: float
) -> Iterator[av.Packet]:
    """Add the first sound track to `output`, and return its packets from `start` to `end` seconds.

    Sound that browsers play is copied exactly. Any other is encoded as AAC.
    """
    track = next((track for track in source.streams.audio if track.codec_context and track.rate), None)
    if track is None:
        return iter(())
    packets = _between(source, track, start, end)
    if track.codec_context.codec.canonical_name in PLAYS_IN_BROWSERS:
        return _copy(packets, output.add_stream_from_template(track))
    layout = "mono" if track.channels == 1 else "stereo"
    return _encode(packets, output.add_stream("aac", AAC_RATE, layout=layout))


def _between(source: InputContainer, track: av.AudioStream, start: float, end: float) -> Iterator[av.Packet]:
    """The packets of a span, on a clock that starts with it."""
    assert track.time_base is not None
    shift, last, due = -round(start / track.time_base), None, 0
    with suppress(av.FFmpegError):  # the sound of a damaged file ends where the damage starts
        for packet in source.demux(track):
            if packet.pts is None or not packet.size or packet.is_corrupt:
                continue
            if last is not None and (last - packet.pts - shift) * track.time_base > RESTART:
                shift = due - packet.pts  # files joined end to end start their clock again
            # A browser stamps sound in bursts, as it arrives. No packet starts before the last has ended.
            packet.pts = packet.dts = last = (
                packet.pts + shift if last is None else max(packet.pts + shift, due)
            )
            due = last + (packet.duration or 1)
            if last * track.time_base >= end - start:
                return
            if due * track.time_base > -LEAD_IN:
                yield packet


def _copy(packets: Iterator[av.Packet], stream: av.AudioStream) -> Iterator[av.Packet]:
    for packet in packets:
        packet.stream = stream
        yield packet


def _encode(packets: Iterator[av.Packet], stream: av.AudioStream) -> Iterator[av.Packet]:
    for packet in packets:
        with suppress(av.InvalidDataError):
            for frame in packet.decode():
                yield from stream.encode(frame)
    yield from stream.encode(None)
