"""One depth image, or a folder of them, with any aligned colour."""

from collections.abc import Sequence
from pathlib import Path

from handforest.data.frames import Frame
from handforest.data.images import distinct_names
from handforest.errors import SourceError
from handforest.sources.base import Numbered
from handforest.sources.depth_files import (
    Encoding,
    camera_file,
    colour_images,
    depth_images,
    find_camera,
    read_aligned,
    read_depth,
)


class DepthFolder(Numbered):
    """The options override `camera.yaml`."""

    kind = "depth"

    def __init__(
        self,
        path: Path,
        *,
        metres_per_unit: float | None = None,
        fx: float | None = None,
        fy: float | None = None,
        encoding: Encoding | None = None,
        sequence: bool = False,
    ) -> None:
        super().__init__(path.absolute().name)
        self._images = depth_images(path)
        if not self._images:
            raise SourceError(f"{path}: there is no depth PNG, TIFF or PGM in this folder")
        self.names = distinct_names(self._images)
        self._camera = find_camera(self._images[0], metres_per_unit, fx, fy, encoding)
        colours = colour_images(self._images[0])
        self._colours = [colours.get(image.stem) for image in self._images]
        self.has_both = all(self._colours)
        self.files = [*self._images, *filter(None, [camera_file(self._images[0]), *self._colours])]
        self.sequence = sequence
        self.length = len(self._images)

    @property
    def own_files(self) -> Sequence[Path]:
        return self.files[: len(self.files) - sum(map(bool, self._colours))]

    def _frame(self, index: int) -> Frame:
        depth = read_depth(self._images[index], self._camera)
        rgb = read_aligned(colour, depth) if (colour := self._colours[index]) else None
        return Frame(index, self.time_of(index), rgb, depth, self.names[index])
