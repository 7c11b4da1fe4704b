"""H.264 with each field as a picture, as camcorders record it. x264 cannot, so the bits are written here."""

from fractions import Fraction

import av

KEY_INTERVAL = 8  # frames


def ue(number):
    """Exp-Golomb."""
    return f"{number + 1:b}".rjust(2 * (number + 1).bit_length() - 1, "0")


def packed(bits):
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


def unit(kind, payload):
    escaped = bytearray()
    for byte in payload:
        if byte < 4 and escaped[-2:] == b"\0\0":
            escaped.append(3)
        escaped.append(byte)
    return b"\0\0\0\1" + bytes([0x60 | kind]) + escaped


def headers():
    """Main profile, 16x32, 50 fields a second, in the order in which they are stored."""
    timing = "0000" + "1" + f"{1:032b}{50:032b}" + "1" + "0000"
    sequence = (
        f"{77:08b}{0:08b}{30:08b}" + ue(0) * 2 + ue(2) + ue(2) + "0" + ue(0) * 2 + "0010" + "1" + timing
    )
    picture = ue(0) * 2 + "00" + ue(0) * 3 + "000" + ue(0) * 3 + "000"
    return unit(7, packed(sequence + "1")) + unit(8, packed(picture + "1"))


def field(frame, is_bottom, level):
    """One macroblock of raw samples."""
    is_key = frame % KEY_INTERVAL == 0 and not is_bottom
    bits = ue(0) + ue(7) + ue(0) + f"{frame % KEY_INTERVAL:04b}" + "1" + str(is_bottom)
    bits += (ue(frame) + "00" if is_key else "0") + ue(0) + ue(25)
    data = unit(5 if is_key else 1, packed(bits) + bytes([level] * 256 + [128] * 128 + [0x80]))
    return headers() + data if is_key else data


def write_fields(path, levels):
    """Each frame is one grey, with its luma from `levels`."""
    with av.open(str(path), "w", "mpegts") as container:
        stream = container.add_mux_stream("h264", 25, width=16, height=32)
        for number in range(2 * len(levels)):
            packet = av.Packet(field(*divmod(number, 2), levels[number // 2]))
            packet.stream, packet.time_base = stream, Fraction(1, 50)
            packet.pts = packet.dts = 50 + number
            container.mux(packet)
    return path
