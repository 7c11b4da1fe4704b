"""Which layout a folder of labelled frames has."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from handforest.data.images import is_deep_file, list_folder, list_images
from handforest.datasets.classes import parse_classes
from handforest.datasets.coco import COCO_FILE, read_annotations
from handforest.datasets.exports import export_samples
from handforest.datasets.masks import mask_labels, names_parts, numbered_hands, part_labels, require_colours
from handforest.datasets.outlines import coco_samples, labelme_samples, yolo_samples
from handforest.datasets.samples import Decode, Sample
from handforest.errors import InputError, SourceError
from handforest.sources.depth_files import CAMERA_FILE, COLOUR_FOLDER

_IMAGE_FOLDERS = ("images", "img", "depth")
_LABEL_FOLDERS = ("labels", "mask", "masks")


def list_samples(folder: Path, only: str | None = None, hand_classes: str | None = None) -> list[Sample]:
    """The frames of a dataset that have labels. `only` names a part to stand alone."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such dataset folder")
    parse_classes(hand_classes)
    inside = {path.name.lower(): path for path in list_folder(folder) if path.is_dir()}
    images, labels = (
        next((inside[n] for n in names if n in inside), None) for names in (_IMAGE_FOLDERS, _LABEL_FOLDERS)
    )
    try:
        samples = export_samples(folder)
    except (SourceError, InputError):
        if not (images or "yolo" in inside):  # which can stand in for its source
            raise
        samples = []
    if not samples and images and labels and list_images(labels):
        samples = _painted(folder, images, labels, inside.get(COLOUR_FOLDER), hand_classes)
    for read in (coco_samples, yolo_samples, labelme_samples):
        samples = samples or read(
            inside.get("yolo", folder) if read is yolo_samples else folder, hand_classes
        )
    if not samples and labels:
        raise InputError(
            f"{labels}: no labels in this folder" if images else f"{folder}: it has labels, but no images"
        )
    if not samples:
        raise InputError(
            f"{folder}: a dataset holds the folders images and labels, or img and mask; or it is COCO, YOLO "
            "segmentation, labelme, or an export with labels, masks or coco"
        )
    return [replace(sample, only=only) for sample in samples] if only else samples


def _painted(
    folder: Path, images: Path, labels: Path, colour: Path | None, given: str | None
) -> list[Sample]:
    """`images/` with `labels/`, or `img/` with `mask/` as EDSH and GTEA have them."""
    image_paths, label_paths = _by_stem(images), _by_stem(labels)
    for stem, path in label_paths.items():
        if stem not in image_paths:
            raise InputError(f"{path}: no image of this name in {images}")
    is_depth = any((place / CAMERA_FILE).exists() for place in (folder, images))
    if not is_depth and is_deep_file(first := next(iter(image_paths.values()))):
        raise InputError(f"{first} looks like depth, but {folder} has no camera.yaml to give its unit")
    colours = _by_stem(colour) if is_depth and colour else {}
    hands = read_annotations(folder / COCO_FILE, given)
    decode: Decode = partial(mask_labels, hand_classes=given)
    if labels.name.lower() == "labels":
        decode = part_labels if names_parts(label_paths.values()) else numbered_hands
    elif given and "#" in given:
        require_colours(list(label_paths.values()), given)
    return [
        Sample(
            image_paths[stem],
            path,
            "depth" if is_depth else "colour",
            None,
            colours.get(stem),
            hands.get(stem),
            decode,
        )
        for stem, path in label_paths.items()
    ]


def _by_stem(folder: Path) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for path in list_images(folder):
        if paths.setdefault(path.stem, path) != path:
            raise InputError(f"{path} and {paths[path.stem].name} have one name: remove one")
    return paths
