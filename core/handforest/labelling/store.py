"""Labelled frames on disk, in the dataset layout that `train`, `teach` and `eval` read."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from handforest.data.frames import Depth, Frame, Kind
from handforest.data.images import list_images, open_image
from handforest.data.labels import LabelledHand, write_labels
from handforest.datasets.coco import COCO_FILE, read_annotations, write_hands
from handforest.datasets.samples import Sample
from handforest.errors import InputError
from handforest.labelling.marks import parts_in, sides_in, with_sides
from handforest.sources.depth_files import COLOUR_FOLDER, is_depth, write_depth
from handforest.support.files import atomic
from handforest.support.png import encode_png

_OWN_NAME = re.compile(r".+-[0-9a-f]{8}\.png")  # as `name_of` makes them


class LabelStore:
    """A folder of `images/NAME.png` and `labels/NAME.png`, with `camera.yaml` if the images are depth.

    Depth keeps its aligned colour in `colour/NAME.png`, and `coco.json` holds hands that are labelled apart.
    Where strokes were given a side, `sides/NAME.png` is 1 for left and 2 for right.

    Each file is replaced whole, and a frame's labels are written last and deleted first. So whenever
    the program stops, every frame that has labels is complete.
    """

    def __init__(self, folder: Path, kind: Kind) -> None:
        self.folder = folder
        self.kind = kind
        self._images: dict[str, Path] = {}  # as last listed
        held = "depth" if is_depth(folder) else "colour" if self._list("images") else kind
        if held != kind:
            raise InputError(f"{folder} holds {held} frames; choose another folder for {kind}")

    def name_of(self, frame: Frame) -> str:
        """A name that sorts by position and ends in a checksum, so that two pictures never share one."""
        image = self._image_of(frame)
        pixels = np.ascontiguousarray(image.array if isinstance(image, Depth) else image)
        return f"{self.title_of(frame.index, frame.name)}-{zlib.crc32(pixels.data):08x}"

    @staticmethod
    def title_of(index: int, name: str | None) -> str:
        """What comes before the checksum."""
        return (name or f"{index:06d}")[:50]

    def names(self) -> list[str]:
        """The labelled frames, in natural order."""
        images = self._list("images")
        return [name for name in self._list("labels") if name in images]

    def read(self, name: str) -> tuple[Frame, np.ndarray]:
        """A frame, and its (H, W) uint8 labels."""
        colour = self._colour_path(name)
        return Sample(
            self._image_path(name),
            self._labels_path(name),
            self.kind,
            None,
            colour if colour.exists() else None,
        ).read()

    def read_marks(self, name: str) -> tuple[Frame, np.ndarray]:
        """As `read`, with the sides."""
        (frame, labels), path = self.read(name), self._sides_path(name)
        if not path.exists():
            return frame, labels
        with open_image(path) as image:
            sides = np.asarray(image)
        if sides.shape != labels.shape or sides.dtype != np.uint8:
            raise InputError(f"{path} is not a grey image of the size of its labels")
        return frame, with_sides(labels, sides)

    def save(
        self, name: str, frame: Frame, marks: np.ndarray, hands: Sequence[LabelledHand] | None = None
    ) -> None:
        """Without `hands`, any that the frame has stay."""
        image, path = self._image_of(frame), self._image_path(name)
        if path.exists():
            pass  # only the labels change
        elif isinstance(image, Depth):
            if frame.rgb is not None:
                _write_colour(self._colour_path(name), frame.rgb)
            write_depth(path, image)
        else:
            _write_colour(path, image)
        if hands is not None:
            write_hands(self.folder / COCO_FILE, path, frame.shape, hands)
        if (sides := sides_in(marks)).any() or self._sides_path(name).exists():
            with atomic(self._sides_path(name)) as partial:
                partial.write_bytes(encode_png(sides))
        write_labels(self._labels_path(name), parts_in(marks))

    def delete(self, name: str) -> None:
        """Remove the labels. The frame goes too, if this store wrote it and not somebody else."""
        path = self._image_path(name)
        for each in (self._labels_path(name), self._sides_path(name)):
            each.unlink(missing_ok=True)
        if _OWN_NAME.fullmatch(path.name):
            if name in read_annotations(self.folder / COCO_FILE):
                write_hands(self.folder / COCO_FILE, path, (0, 0), None)
            for each in (path, self._colour_path(name)):
                each.unlink(missing_ok=True)

    def _image_of(self, frame: Frame) -> np.ndarray | Depth:
        image = frame.depth if self.kind == "depth" else frame.rgb
        if image is None:
            raise InputError(f"the frame has no {self.kind} to label")
        return image

    def _list(self, subfolder: str) -> dict[str, Path]:
        folder = self.folder / subfolder
        return {path.stem: path for path in list_images(folder)} if folder.is_dir() else {}

    def _image_path(self, name: str) -> Path:
        if not (name in self._images and self._images[name].exists()):
            self._images = self._list("images")
        return self._images.get(name, self.folder / "images" / f"{name}.png")

    def _colour_path(self, name: str) -> Path:
        return self.folder / COLOUR_FOLDER / f"{name}.png"

    def _sides_path(self, name: str) -> Path:
        return self.folder / "sides" / f"{name}.png"

    def _labels_path(self, name: str) -> Path:
        return self.folder / "labels" / f"{name}.png"


def _write_colour(path: Path, rgb: np.ndarray) -> None:
    with atomic(path) as partial:
        Image.fromarray(rgb).save(partial, "PNG", compress_level=1)
