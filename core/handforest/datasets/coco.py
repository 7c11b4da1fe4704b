"""COCO files, which tell hands apart and give their sides and landmarks."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, get_args

import numpy as np
from pycocotools import mask as run_lengths

from handforest.data.labels import N_LANDMARKS, LabelledHand, Part, Side
from handforest.datasets.classes import meanings_of, require_hands
from handforest.errors import InputError
from handforest.support.files import atomic

COCO_FILE = "coco.json"


class Annotation(NamedTuple):
    """A hand or an arm as a file holds it. Its mask is decoded only when it is read."""

    segmentation: Any  # polygons or run lengths
    side: Side | None = None
    is_arm: bool = False
    keypoints: list[float] | None = None  # x, y and visibility of each landmark
    has_forearm: bool = False  # as in an export
    is_shares: bool = False  # whether the polygons are in shares of the image, and not pixels

    @classmethod
    def of(cls, hand: LabelledHand) -> "Annotation":
        coded = run_lengths.encode(np.asfortranarray(hand.mask, np.uint8))
        keypoints = None
        if hand.landmarks is not None:
            given = np.isfinite(hand.landmarks).all(axis=1)
            keypoints = np.column_stack([np.nan_to_num(hand.landmarks), given]).ravel().tolist()
        return cls(coded | {"counts": coded["counts"].decode()}, hand.side, False, keypoints)

    def hand(self, labels: np.ndarray, image: Path) -> LabelledHand:
        mask = self.mask(labels.shape, image)
        mask = mask & (labels != int(Part.FOREARM)) if self.has_forearm else mask
        return LabelledHand(mask, self.side, self._landmarks())

    def mask(self, shape: tuple[int, ...], image: Path) -> np.ndarray:
        try:
            return self._decoded(*shape)
        except Exception as error:  # pycocotools raises the bare class
            raise InputError(f"{image}: the outline of one of its hands is misshapen: {error}") from None

    def _decoded(self, height: int, width: int) -> np.ndarray:
        coded = self.segmentation
        if isinstance(coded, list):
            polygons = [
                np.reshape(each, (-1, 2)) * ((width, height) if self.is_shares else 1.0) for each in coded
            ]
            if not all((np.abs(each) < 4 * max(height, width)).all() for each in polygons):
                raise ValueError("it lies far outside the image")
            # pycocotools would take two points for a box.
            if not (polygons := [each.ravel().tolist() for each in polygons if len(each) > 2]):
                return np.zeros((height, width), bool)
            coded = run_lengths.merge(run_lengths.frPyObjects(polygons, height, width))
        elif list(coded["size"]) != [height, width]:
            raise ValueError(f"its mask is not {width}x{height}")
        elif isinstance(coded["counts"], list):
            if sum(coded["counts"]) != height * width:
                raise ValueError("its run lengths do not fill the image")
            coded = run_lengths.frPyObjects(coded, height, width)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its use of NumPy 2
            return np.ascontiguousarray(run_lengths.decode(coded), bool)

    def _landmarks(self) -> np.ndarray | None:
        if not self.keypoints or len(self.keypoints) != 3 * N_LANDMARKS:
            return None
        points = np.array(self.keypoints, np.float32).reshape(N_LANDMARKS, 3)
        return np.where(points[:, 2:] > 0, points[:, :2], np.float32(np.nan))


class CocoImage(NamedTuple):
    number: Any
    file_name: str
    size: tuple[int, int] | None
    hands: tuple[Annotation, ...]


def is_coco(path: Path) -> bool:
    text = path.read_bytes().replace(b"\0", b"")  # UTF-16 too
    return b'"annotations"' in text and b'"images"' in text


def read_coco(path: Path, hand_classes: str | None = None, strictly: bool = False) -> list[CocoImage]:
    """An image whose hands have only boxes is left out, and all are if no class is a hand.

    Read `strictly`, as the only labels there are, either is an error.
    """
    try:
        stored = json.loads(path.read_bytes())
        names = {each["id"]: str(each["name"]) for each in stored["categories"]}
        used = {names[each["category_id"]] for each in stored["annotations"]}
        meanings = (
            require_hands(used, hand_classes, path, names.values())
            if strictly
            else meanings_of(names.values(), hand_classes)
        )
        # An export gives the person's own side, where a dataset gives it as pictured.
        is_mirrored = (stored.get("info") or {}).get("mirrored")
        pictured = dict(zip(get_args(Side), get_args(Side)[:: -1 if is_mirrored else 1], strict=True))
        hands: dict[Any, list[Annotation]] = {image["id"]: [] for image in stored["images"]}
        for note in (each for each in stored["annotations"] if names[each["category_id"]] in meanings):
            side, is_arm = meanings[names[note["category_id"]]]
            side = pictured.get(
                side or str(note.get("side") or note.get("attributes", {}).get("side")).lower()
            )
            keypoints = list(map(float, note.get("keypoints") or ()))
            hands[note["image_id"]].append(
                Annotation(note.get("segmentation"), side, is_arm, keypoints, "track_id" in note)
            )
        images = [
            CocoImage(each["id"], str(each["file_name"]), _size(each), tuple(hands[each["id"]]))
            for each in stored["images"]
            if meanings or strictly
        ]
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a COCO file of hands' masks ({error!r})") from None
    outlined = [image for image in images if all(hand.segmentation for hand in image.hands)]
    if strictly and len(outlined) < len(images) and not any(image.hands for image in outlined):
        raise InputError(f"{path}: its hands have boxes, but no outlines: export it for segmentation")
    return outlined


def _size(image: dict[str, Any]) -> tuple[int, int] | None:
    return (int(image["width"]), int(image["height"])) if image.get("width") else None


def read_annotations(path: Path, hand_classes: str | None = None) -> dict[str, tuple[Annotation, ...]]:
    """The hands of each image, by its stem, from a file that may not be there."""
    images = read_coco(path, hand_classes) if path.is_file() else []
    return {PureWindowsPath(each.file_name).stem: each.hands for each in images}


def write_hands(
    path: Path, image: Path, shape: tuple[int, ...], hands: Sequence[LabelledHand] | None
) -> None:
    """Put these in place of an image's hands, or with `None` take the image out. All else stays."""
    read_annotations(path)  # so that a file which is not understood is not rewritten
    stored = (
        json.loads(path.read_bytes())
        if path.exists()
        else {"images": [], "annotations": [], "categories": []}
    )
    old = {each["id"] for each in stored["images"] if PureWindowsPath(each["file_name"]).stem == image.stem}
    stored["images"] = [each for each in stored["images"] if each["id"] not in old]
    stored["annotations"] = [each for each in stored["annotations"] if each["image_id"] not in old]

    def add(key: str, **entry: Any) -> int:
        number = 1 + max((each["id"] for each in stored[key]), default=0)
        stored[key].append({"id": number} | entry)
        return number

    if hands is not None:
        number = add("images", file_name=f"{image.parent.name}/{image.name}", width=shape[1], height=shape[0])
        for coded, side, _, keypoints, *_ in map(Annotation.of, hands):
            name = f"{side} hand" if side else "hand"
            known = [each["id"] for each in stored["categories"] if each["name"] == name]
            add(
                "annotations",
                image_id=number,
                category_id=known[0] if known else add("categories", name=name),
                iscrowd=0,
                area=int(run_lengths.area(coded)),
                bbox=run_lengths.toBbox(coded).tolist(),
                segmentation=coded,
                **{"keypoints": keypoints} if keypoints else {},
            )
    with atomic(path) as partial:
        partial.write_text(json.dumps(stored), encoding="utf-8")
