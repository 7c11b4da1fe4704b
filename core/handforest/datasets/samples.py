"""Labelled frames on disk: `images/` with `labels/`, or `img/` with `mask/` as EDSH and GTEA have them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from handforest.data.frames import Frame, Kind
from handforest.data.images import is_deep_file, list_folder, list_images, open_image, read_image
from handforest.data.labels import LabelledHand, Part, one_against_all
from handforest.datasets.coco import COCO_FILE, Annotation, read_annotations
from handforest.errors import InputError
from handforest.sources.depth_files import COLOUR_FOLDER, read_aligned, read_depth
from handforest.support.batches import map_batches
from handforest.support.progress import Progress, silent

_IMAGE_FOLDERS = ("images", "img")
_LABEL_FOLDERS = ("labels", "mask", "masks")
_ORIENTATION = ExifTags.Base.Orientation
_MAX_CLASSES = 16  # a mask with no higher value numbers its hands


@dataclass(frozen=True)
class Sample:
    image_path: Path
    labels_path: Path
    kind: Kind = "colour"
    only: str | None = None  # the name of a part to set against all else
    colour_path: Path | None = None  # the aligned colour of a depth image
    annotations: tuple[Annotation, ...] | None = field(default=None, compare=False, repr=False)

    @property
    def name(self) -> str:
        return self.image_path.stem

    def read(self) -> tuple[Frame, np.ndarray]:
        """The upright frame, and its (H, W) uint8 `Part`s."""
        depth = read_depth(self.image_path) if self.kind == "depth" else None
        if depth:
            rgb = read_aligned(self.colour_path, depth) if self.colour_path else None
        else:
            rgb = read_image(self.image_path)
        frame = Frame(0, 0.0, rgb, depth, self.name)
        return frame, self._read_labels(frame.shape)

    def read_colour(self) -> tuple[np.ndarray, np.ndarray]:
        frame, labels = self.read()
        assert frame.rgb is not None
        return frame.rgb, labels

    def read_hands(self, labels: np.ndarray) -> tuple[LabelledHand, ...] | None:
        """Each hand of the frame, which has these `labels`. `None` if its hands are not labelled apart."""
        if self.annotations is None:
            return None
        return tuple(annotation.hand(labels, self.image_path) for annotation in self.annotations)

    @property
    def holds(self) -> frozenset[Kind]:
        """What its frame holds."""
        return frozenset({self.kind, "colour"} if self.colour_path else {self.kind})

    def _read_labels(self, shape: tuple[int, ...]) -> np.ndarray:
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
            if self.labels_path.parent.name.lower() == "labels":
                labels = _label_indices(image, self.labels_path)
            else:
                labels = _mask_labels(image)
        part = Part.__members__.get(str(self.only).upper())
        return one_against_all(labels, part) if part else labels


def list_samples(folder: Path, only: str | None = None) -> list[Sample]:
    """The frames of a dataset that have labels, in natural order. `only` names a part to stand alone."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such dataset folder")
    inside = {path.name.lower(): path for path in list_folder(folder) if path.is_dir()}
    images, labels = (
        next((inside[n] for n in names if n in inside), None) for names in (_IMAGE_FOLDERS, _LABEL_FOLDERS)
    )
    if images is None or labels is None:
        raise InputError(f"{folder}: a dataset holds the folders images and labels, or img and mask")
    image_paths, label_paths = _by_stem(images), _by_stem(labels)
    for stem, path in label_paths.items():
        if stem not in image_paths:
            raise InputError(f"{path}: no image of this name in {images}")
    if not label_paths:
        raise InputError(f"{labels}: no labels in this folder")
    is_depth = any((place / "camera.yaml").exists() for place in (folder, images))
    if not is_depth and is_deep_file(first := next(iter(image_paths.values()))):
        raise InputError(f"{first} looks like depth, but {folder} has no camera.yaml to give its unit")
    kind: Kind = "depth" if is_depth else "colour"
    colours = _by_stem(inside[COLOUR_FOLDER]) if is_depth and COLOUR_FOLDER in inside else {}
    hands = read_annotations(folder / COCO_FILE)
    return [
        Sample(image_paths[stem], path, kind, only, colours.get(stem), hands.get(stem))
        for stem, path in label_paths.items()
    ]


def held_by(samples: Sequence[Sample]) -> frozenset[Kind]:
    """What every one of their frames holds."""
    return frozenset.intersection(*(sample.holds for sample in samples))


def check_samples(samples: Sequence[Sample], progress: Progress = silent) -> set[int]:
    """Read every sample, so that a fault is named before work starts. Return the labels that occur."""

    def labels_in(sample: Sample) -> set[int]:
        labels = sample.read()[1]
        sample.read_hands(labels)
        return _levels(Image.fromarray(labels))

    return set().union(*map_batches(labels_in, samples, "Checking frames", progress))


def _levels(image: Image.Image) -> set[int]:
    """Those that occur in a grey or palette image."""
    return {level for level, count in enumerate(image.histogram()) if count}


def _by_stem(folder: Path) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for path in list_images(folder):
        if paths.setdefault(path.stem, path) != path:
            raise InputError(f"{path} and {paths[path.stem].name} have one name: remove one")
    return paths


def _label_indices(image: Image.Image, path: Path) -> np.ndarray:
    levels = _levels(image)
    is_mask = image.mode == "L" and levels == {0, 255}
    if image.mode not in ("P", "L") or is_mask or not levels <= set(Part):
        raise InputError(
            f"{path}: labels are palette or grey PNGs of 0 to 5 and 255; "
            "black-and-white masks go in a folder named mask"
        )
    return np.array(image)


def _mask_labels(image: Image.Image) -> np.ndarray:
    """Hand is the brighter half of the range in use, so 0/255, 16-bit and JPEG masks agree."""
    if image.mode[0] in "I1LF" and not image.has_transparency_data:
        levels = np.asarray(image, np.float32)
    else:
        rgba = np.asarray(image.convert("RGBA"), np.float32)
        levels = rgba[..., :3].max(axis=2) * rgba[..., 3] / 255
    white = 255 if image.format == "JPEG" else levels.max()  # an empty JPEG may hold faint noise
    return np.where(
        levels > (white / 2 if white > _MAX_CLASSES else 0), np.uint8(Part.HAND), np.uint8(Part.BACKGROUND)
    )
