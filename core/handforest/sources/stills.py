"""One colour image, or a folder of them."""

from pathlib import Path

from handforest.data.frames import Frame
from handforest.data.images import distinct_names, images_of, read_image
from handforest.errors import SourceError
from handforest.sources.base import Numbered


class Stills(Numbered):
    def __init__(self, path: Path, sequence: bool = False, deep_grey: bool = False) -> None:
        """`deep_grey` is as in `read_image`."""
        super().__init__(path.absolute().name)
        self.files = images_of(path)
        if not self.files:
            raise SourceError(f"{path}: there are no images in this folder, in a format that is read")
        self.sequence, self._deep_grey = sequence, deep_grey
        self.length = len(self.files)
        self.names = distinct_names(self.files)

    def _frame(self, index: int) -> Frame:
        rgb = read_image(self.files[index], self._deep_grey)
        return Frame(index, self.time_of(index), rgb, name=self.names[index])
