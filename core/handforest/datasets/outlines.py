"""Datasets whose hands are outlines in a file: COCO, YOLO segmentation and labelme."""

import base64
import io
import json
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np
from PIL import Image

from handforest.data.images import list_folder, list_images
from handforest.data.labels import LabelledHand
from handforest.datasets.classes import require_hands
from handforest.datasets.coco import Annotation, is_coco, read_coco
from handforest.datasets.samples import Outlined, Sample
from handforest.errors import InputError
from handforest.support.schema import read_yaml

_SPLITS = ("train", "valid", "val", "validation", "test")


def coco_samples(folder: Path, given: str | None) -> list[Sample]:
    """Roboflow puts a file beside each split's images, and CVAT puts them all in `annotations/`."""
    places = [
        folder,
        *(each for each in list_folder(folder) if each.name.lower() in ("annotations", *_SPLITS)),
    ]
    files = [path for place in places if place.is_dir() for path in _files(place, ".json") if is_coco(path)]
    samples: dict[Path, Sample] = {}
    for file in [each for each in files if "keypoints" not in each.name] or files:
        subset = file.stem.removeprefix("instances_")
        roots = file.parent, folder / "images" / subset, folder / "images", folder / subset, folder
        for image in read_coco(file, given, strictly=True):
            name = Path(*PureWindowsPath(image.file_name).parts)
            found = (each for root in roots for each in (root / name, root / name.name) if each.is_file())
            if not (path := next(found, None)):
                raise InputError(f"{file}: its image {image.file_name} is not in {folder}")
            samples[path] = Outlined(path, file, annotations=image.hands, size=image.size)
    return list(samples.values())


def yolo_samples(folder: Path, given: str | None) -> list[Sample]:
    """An image with no file of labels has no hand, as in YOLO itself."""
    pairs = list(_yolo_folders(folder))
    if not any(_files(labels, ".txt") for _, labels in pairs):
        return []
    names, shapes = _yolo_names(folder), {}
    for images, labels in pairs:
        if stray := {path.stem for path in _files(labels, ".txt")} - {
            "classes",
            *(each.stem for each in list_images(images)),
        }:
            raise InputError(f"{labels / min(stray)}.txt: no image of this name in {images}")
        for image in list_images(images):
            file = labels / f"{image.stem}.txt"
            shapes[image, file] = [
                (names.get(number, str(number)), points) for number, points in _yolo_lines(file)
            ]
    meanings = require_hands(
        (name for own in shapes.values() for name, _ in own), given, folder, names.values()
    )
    samples: list[Sample] = []
    for (image, file), own in shapes.items():
        hands = [
            Annotation([points], *meanings[name], is_shares=True) for name, points in own if name in meanings
        ]
        if any(len(hand.segmentation[0]) < 6 for hand in hands):
            raise InputError(f"{file}: it has boxes, but no outlines: export it for segmentation")
        samples.append(Outlined(image, file if file.exists() else image, annotations=tuple(hands)))
    return samples


def _yolo_folders(folder: Path) -> Iterator[tuple[Path, Path]]:
    if folder.parent.name == "images":  # one split
        yield folder, folder.parent.with_name("labels") / folder.name
    for split in ("", *_SPLITS):
        for images, labels in {
            (folder / split / "images", folder / split / "labels"): 0,
            (folder / "images" / split, folder / "labels" / split): 0,
        }:
            if images.is_dir() and list_images(images):
                yield images, labels


def _yolo_names(folder: Path) -> dict[int, str]:
    for place in (folder, folder / "labels", *folder.absolute().parents[:2]):
        for file in (place / "data.yaml", place / "dataset.yaml", place / "classes.txt"):
            if file.is_file():
                stored = read_yaml(file) if file.suffix == ".yaml" else {"names": _lines(file)}
                names = stored.get("names") if isinstance(stored, dict) else None
                if not isinstance(names, list | dict):
                    raise InputError(f"{file}: it has no list of the classes' names")
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return {int(number): str(name) for number, name in pairs if str(number).isdecimal()}
    return {}


def _yolo_lines(file: Path) -> Iterator[tuple[int, list[float]]]:
    for number, line in enumerate(_lines(file) if file.exists() else (), 1):
        try:
            kind, *values = map(float, line.split())
        except ValueError:
            raise InputError(f"{file}: line {number} is not a class and its points") from None
        values = values[: len(values) // 2 * 2]  # a confidence may follow
        if not (kind.is_integer() and all(-0.5 <= value <= 1.5 for value in values)):
            raise InputError(f"{file}: in line {number}, points must be shares of the image, from 0 to 1")
        yield int(kind), values


def _lines(file: Path) -> list[str]:
    return [line.strip() for line in file.read_text("utf-8-sig", "replace").splitlines() if line.strip()]


def labelme_samples(folder: Path, given: str | None) -> list[Sample]:
    """Shapes with one label and one group are one hand."""
    places = [folder, *(each for each in list_folder(folder) if each.is_dir())]
    files = {
        path: stored for place in places for path in _files(place, ".json") if (stored := _labelme(path))
    }
    try:
        labels = (str(shape["label"]) for stored in files.values() for shape in stored["shapes"])
        meanings, samples = require_hands(labels, given, folder), list[Sample]()
        for path, stored in files.items():
            size, hands = (stored["imageWidth"], stored["imageHeight"]), dict[Any, Annotation]()
            for number, shape in enumerate(
                each for each in stored["shapes"] if str(each["label"]) in meanings
            ):
                meaning, group = meanings[str(shape["label"])], shape.get("group_id")
                if shape.get("shape_type") == "mask":
                    coded = Annotation.of(LabelledHand(_labelme_mask(shape, size))).segmentation
                    hands[number] = Annotation(coded, *meaning)
                elif (shape.get("shape_type") or "polygon") == "polygon":
                    key = number if group is None else (shape["label"], group)
                    hands.setdefault(key, Annotation([], *meaning)).segmentation.append(
                        np.ravel(shape["points"]).tolist()
                    )
                elif shape["shape_type"] != "point":
                    raise InputError(
                        f"{path}: a hand is drawn as a {shape['shape_type']}, which is no outline"
                    )
            name = Path(*PureWindowsPath(stored["imagePath"]).parts)
            found = (path.parent / name, path.parent / name.name, path.with_suffix(name.suffix))
            if not (image := next((each for each in found if each.is_file()), None)):
                raise InputError(f"{path}: its image {name} is missing")
            samples.append(Outlined(image, path, annotations=tuple(hands.values()), size=size))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, OSError) as error:
        raise InputError(f"{folder}: one of its labelme files is misshapen ({error!r})") from None
    return samples


def _labelme(path: Path) -> dict[str, Any] | None:
    try:
        stored = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    return stored | {"imageData": None} if isinstance(stored, dict) and "shapes" in stored else None


def _labelme_mask(shape: dict[str, Any], size: tuple[int, int]) -> np.ndarray:
    patch = np.asarray(Image.open(io.BytesIO(base64.b64decode(shape["mask"]))).convert("L"))
    left, top = map(int, shape["points"][0])
    return cv2.warpAffine(patch, np.array([[1.0, 0, left], [0, 1, top]]), size) > 0


def _files(folder: Path, suffix: str) -> list[Path]:
    return [path for path in list_folder(folder) if path.suffix.lower() == suffix] if folder.is_dir() else []
