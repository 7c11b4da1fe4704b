"""Interlaced video, in which a frame's odd and even rows are two fields from two moments."""

from contextlib import suppress
from fractions import Fraction
from itertools import dropwhile, islice

import av
import numpy as np
from av.container import InputContainer

_PROGRESSIVE = 1  # FFmpeg's AV_FIELD_PROGRESSIVE
_TRIAL_PACKETS = 24


def deinterlace(frame: av.VideoFrame) -> av.VideoFrame:
    """Keep the first field, and mend the second where it combs.

    The filter sees this frame alone, so a seek gives the same pixels as a straight run.
    """
    graph = av.filter.Graph()
    graph.threads = 1
    entry = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
    )
    graph.link_nodes(entry, graph.add("yadif"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()


def may_hold_fields(stream: av.VideoStream) -> bool:
    """Whether a packet may be only one field, as camcorders' H.264 has it."""
    codec = stream.codec_context
    return codec.name == "h264" and codec.field_order > _PROGRESSIVE


def second_fields(container: InputContainer, stream: av.VideoStream, durations: np.ndarray) -> np.ndarray:
    """Which packets only complete the frame that the one before began. `container` is read from its start.

    durations: (n_packets,) of each from the first keyframe on, in the stream's time base.
    """
    is_second = np.zeros(len(durations), bool)
    rate = stream.codec_context.framerate
    if not (rate and stream.time_base):
        return is_second
    is_field = (durations > 0) & (durations < 0.75 / float(rate * stream.time_base))
    for index in np.flatnonzero(is_field[1:] & is_field[:-1]) + 1:
        is_second[index] = not is_second[index - 1]
    if not is_second.any():
        return is_second
    # Short packets may also be whole frames under a wrong rate. Then each of them decodes to a picture.
    n_tried = int(is_second.argmax()) + _TRIAL_PACKETS
    packets = dropwhile(lambda packet: not packet.is_keyframe, container.demux(stream))
    n_pictures = 0
    with suppress(av.FFmpegError):
        for packet in [*islice((packet for packet in packets if packet.size), n_tried), None]:
            n_pictures += len(stream.decode(packet))
    return is_second & (n_pictures <= (~is_second[:n_tried]).sum())
