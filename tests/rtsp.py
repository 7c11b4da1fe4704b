"""A small RTSP camera on this machine. It sends VP8, which says nothing of its frame rate."""

import struct
from contextlib import contextmanager, suppress
from http.client import parse_headers
from socketserver import StreamRequestHandler

import av

from media import serve

DESCRIPTION = "v=0\r\ns=camera\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 VP8/90000\r\na=control:picture\r\n"


def encoded(frames):
    codec = av.CodecContext.create("libvpx", "w")
    codec.height, codec.width = frames[0].shape[:2]
    codec.pix_fmt, codec.framerate = "yuv420p", 30
    pictures = [av.VideoFrame.from_ndarray(rgb, "rgb24") for rgb in frames]
    return [bytes(packet) for picture in [*pictures, None] for packet in codec.encode(picture)]


@contextmanager
def rtsp_server(frames):
    packets = encoded(frames)

    class Camera(StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                while (request := self.rfile.readline()) and not request.startswith(b"TEARDOWN"):
                    body = DESCRIPTION if request.startswith(b"DESCRIBE") else ""
                    self.wfile.write(
                        f"RTSP/1.0 200 OK\r\nCSeq: {parse_headers(self.rfile)['CSeq']}\r\nSession: 1\r\n"
                        "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
                        f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
                    )
                    for index, packet in enumerate(packets if request.startswith(b"PLAY") else ()):
                        rtp = (
                            struct.pack(">BBHIIB", 0x80, 0x80 | 96, index, 3000 * index + 1, 1, 0x10) + packet
                        )
                        self.wfile.write(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)

    with serve(Camera) as url:
        yield url.replace("http", "rtsp") + "/live"
