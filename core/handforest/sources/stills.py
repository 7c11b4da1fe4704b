"""One colour image, or a folder of them."""

from collections import Counter
from pathlib import Path

from handforest.data.frames import Frame
from handforest.data.images import list_images, read_image
from handforest.errors import SourceError
from handforest.sources.base import Numbered


class Stills(Numbered):
    def __init__(self, path: Path, sequence: bool = False) -> None:
        super().__init__(path.absolute().name)
        self.files = list_images(path) if path.is_dir() else [path]
        if not self.files and (path / "images").is_dir():  # a dataset
            self.files = list_images(path / "images")
        if not self.files:
            raise SourceError(f"{path}: there are no images in this folder")
        self.sequence = sequence
        self.length = len(self.files)
        self._stems = Counter(file.stem.casefold() for file in self.files)

    def _frame(self, index: int) -> Frame:
        file = self.files[index]
        name = file.stem if self._stems[file.stem.casefold()] == 1 else file.name  # a.jpg beside a.png
        return Frame(index, self.time_of(index), read_image(file), name=name)
