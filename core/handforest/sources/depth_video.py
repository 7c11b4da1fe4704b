"""Video that holds depth: 16-bit or floating-point grey, as FFV1 keeps it."""

from pathlib import Path
from typing import Any

import av

from handforest.data.frames import Frame, Kind
from handforest.errors import SourceError
from handforest.sources.depth_files import DepthCamera, camera_file, find_camera
from handforest.sources.video import Video

_LAYOUTS = ("gray16le", "gray16be", "grayf32le", "grayf32be")


class DepthVideo(Video):
    kind = "depth"

    def __init__(self, path: Path, threads: int, camera: DepthCamera) -> None:
        super().__init__(path, threads)
        self.files = [path, *filter(None, [camera_file(path)])]
        self._camera = camera

    def _frame_of(self, index: int, picture: av.VideoFrame) -> Frame:
        depth = self._camera.depth(picture.to_ndarray().copy(), self._path)
        return Frame(index, self.time_of(index), depth=depth)


def open_video(path: Path, threads: int, kind: Kind | None, described: bool, camera: dict[str, Any]) -> Video:
    """A video as colour or as depth. It is `described` if the user gave any of `find_camera`'s options."""
    video = Video(path, threads)
    layout = video.layout
    is_depth = layout in _LAYOUTS and (described or kind is None)
    if not (is_depth or (described and layout.startswith("gray"))):
        return video
    video.close()
    if not is_depth or camera["encoding"]:
        raise SourceError(f"{path}: depth in a video must be plain 16-bit grey, and this is {layout}")
    return DepthVideo(path, threads, find_camera(path, **camera))
