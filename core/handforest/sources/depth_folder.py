"""One depth PNG, or a folder of them."""

from pathlib import Path

from handforest.data.frames import Frame
from handforest.data.images import list_images
from handforest.errors import SourceError
from handforest.sources.base import Numbered
from handforest.sources.depth_files import Encoding, camera_file, find_camera, read_depth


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
        self._images = _list_pngs(path) if path.is_dir() else [path]
        if not self._images and (path / "images").is_dir():  # a dataset
            self._images = _list_pngs(path / "images")
        if not self._images:
            raise SourceError(f"{path}: there are no depth PNGs in this folder")
        self._camera = find_camera(self._images[0], metres_per_unit, fx, fy, encoding)
        self.files = [*self._images, *filter(None, [camera_file(self._images[0])])]
        self.sequence = sequence
        self.length = len(self._images)

    def _frame(self, index: int) -> Frame:
        image = self._images[index]
        return Frame(index, self.time_of(index), depth=read_depth(image, self._camera), name=image.stem)


def _list_pngs(folder: Path) -> list[Path]:
    return [image for image in list_images(folder) if image.suffix.lower() == ".png"]
