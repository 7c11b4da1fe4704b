"""PNGs, several times as fast as Pillow or OpenCV writes them. Export would otherwise wait on it."""

import struct

import cv2
import numpy as np
from zlib_ng import zlib_ng

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}  # by the number of channels
_INDEXED = 3
_UP = 2  # the filter that stores each byte less the one above it


def encode_png(pixels: np.ndarray, palette: np.ndarray | None = None) -> bytes:
    """Grey, RGB or RGBA uint8 as a PNG. With a (256, 3) uint8 palette, `pixels` are (H, W) indices."""
    height, width, n_channels = np.atleast_3d(pixels).shape
    flat = pixels.reshape(height, -1)
    rows = np.empty((height, 1 + flat.shape[1]), np.uint8)
    rows[:, 0], rows[0, 1:] = _UP, flat[0]
    np.subtract(flat[1:], flat[:-1], out=rows[1:, 1:])
    deflate = zlib_ng.compressobj(1, strategy=zlib_ng.Z_RLE)  # what repeats is now runs of zero
    colour_type = _COLOUR_TYPES[n_channels] if palette is None else _INDEXED
    return (
        _SIGNATURE
        + _chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, colour_type, 0, 0, 0))
        + (b"" if palette is None else _chunk(b"PLTE", palette.tobytes()))
        + _chunk(b"IDAT", deflate.compress(rows.data) + deflate.flush())
        + _chunk(b"IEND", b"")
    )


def decode_png(png: bytes) -> np.ndarray:
    """One that `encode_png` made of grey pixels."""
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib_ng.crc32(kind + data))
