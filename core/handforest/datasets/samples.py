"""One labelled frame on disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from handforest.data.frames import Frame, Kind
from handforest.data.images import open_image, read_image
from handforest.data.labels import LabelledHand, Part, one_against_all
from handforest.datasets.coco import Annotation
from handforest.datasets.masks import levels_in, part_labels
from handforest.errors import InputError
from handforest.sources.depth_files import read_aligned, read_depth
from handforest.support.batches import map_batches
from handforest.support.progress import Progress, silent

Decode = Callable[[Image.Image, Path], np.ndarray]  # from a file of labels to `Part`s
_ORIENTATION = ExifTags.Base.Orientation


@dataclass(frozen=True)
class Sample:
    image_path: Path
    labels_path: Path
    kind: Kind = "colour"
    only: str | None = None  # the name of a part to set against all else
    colour_path: Path | None = None  # the aligned colour of a depth image
    annotations: tuple[Annotation, ...] | None = field(default=None, compare=False, repr=False)
    decode: Decode = field(default=part_labels, compare=False, repr=False)

    @property
    def name(self) -> str:
        return self.image_path.stem

    def read(self) -> tuple[Frame, np.ndarray]:
        """The upright frame, and its (H, W) uint8 `Part`s."""
        frame, part = self._read_frame(), Part.__members__.get(str(self.only).upper())
        labels = self._read_labels(frame.shape)
        return frame, one_against_all(labels, part) if part else labels

    def _read_frame(self) -> Frame:
        depth = read_depth(self.image_path) if self.kind == "depth" else None
        if depth:
            rgb = read_aligned(self.colour_path, depth) if self.colour_path else None
        else:
            rgb = read_image(self.image_path)
        return Frame(0, 0.0, rgb, depth, self.name)

    def read_colour(self) -> tuple[np.ndarray, np.ndarray]:
        frame, labels = self.read()
        assert frame.rgb is not None
        return frame.rgb, labels

    def read_hands(self, labels: np.ndarray) -> tuple[LabelledHand, ...] | None:
        """Each hand of the frame, which has these `labels`. `None` if its hands are not labelled apart."""
        if self.annotations is None:
            return None
        return tuple(
            annotation.hand(labels, self.image_path)
            for annotation in self.annotations
            if not annotation.is_arm
        )

    @property
    def may_hold_forearms(self) -> bool:
        """Whether its hands' outlines may go on past the wrist."""
        return any(each.has_forearm for each in self.annotations or ())

    @property
    def holds(self) -> frozenset[Kind]:
        """What its frame holds."""
        return frozenset({self.kind, "colour"} if self.colour_path else {self.kind})

    def _read_labels(self, shape: tuple[int, int]) -> np.ndarray:
        size = shape[1], shape[0]
        with open_image(self.image_path) as photo:
            turn, stored_size = photo.getexif().get(_ORIENTATION, 1), photo.size
        with open_image(self.labels_path) as image:
            if turn in range(2, 9) and _ORIENTATION not in image.getexif() and image.size == stored_size:
                if stored_size == size:
                    raise InputError(
                        f"{self.labels_path}: its photo is turned by EXIF, and nothing tells whether this "
                        "was drawn before or after the turn: save the photo upright"
                    )
                image.getexif()[_ORIENTATION] = turn
            ImageOps.exif_transpose(image, in_place=True)
            if image.size != size:
                raise InputError(
                    f"{self.labels_path} is {image.width}x{image.height}, "
                    f"but {self.image_path.name} is {size[0]}x{size[1]}"
                )
            return self.decode(image, self.labels_path)


@dataclass(frozen=True)
class Outlined(Sample):
    """Its labels are its annotations."""

    size: tuple[int, int] | None = None  # of the image that they were drawn on
    forearms: Callable[[], np.ndarray] | None = field(default=None, compare=False)  # by a model

    @property
    def may_hold_forearms(self) -> bool:
        return True

    def _read_labels(self, shape: tuple[int, int]) -> np.ndarray:
        if self.size not in (None, shape[::-1]):
            raise InputError(
                f"{self.labels_path}: it was drawn on an image of {self.size[0]}x{self.size[1]}, "
                f"but {self.image_path.name} is {shape[1]}x{shape[0]} when upright"
            )
        labels = drawn(self.annotations or (), shape, self.image_path)
        if self.forearms and labels.any() and Part.FOREARM not in labels:
            arms = self.forearms()
            if 2 * np.count_nonzero(labels[arms]) < np.count_nonzero(arms):
                labels[arms & (labels == 0)] = Part.UNKNOWN  # the outlines stop at the wrist
        return labels


def drawn(annotations: Sequence[Annotation], shape: tuple[int, int], where: Path) -> np.ndarray:
    """The labels of a frame that has only these. Hands lie over arms."""
    labels = np.zeros(shape, np.uint8)
    for annotation in sorted(annotations, key=lambda each: not each.is_arm):
        labels[annotation.mask(shape, where)] = Part.FOREARM if annotation.is_arm else Part.HAND
    return labels


def held_by(samples: Sequence[Sample]) -> frozenset[Kind]:
    """What every one of their frames holds."""
    return frozenset.intersection(*(sample.holds for sample in samples))


def check_samples(samples: Sequence[Sample], progress: Progress = silent) -> set[int]:
    """Read every sample, so that a fault is named before work starts. Return the labels that occur."""

    def labels_of(sample: Sample) -> set[int]:
        labels = sample.read()[1]
        sample.read_hands(labels)
        return levels_in(Image.fromarray(labels))

    return set().union(*map_batches(labels_of, samples, "Checking frames", progress))
