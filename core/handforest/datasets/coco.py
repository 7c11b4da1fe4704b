"""A dataset's `coco.json`, which tells its hands apart and gives their sides and landmarks."""

import json
import re
import warnings
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, get_args

import numpy as np
from pycocotools import mask as run_lengths

from handforest.data.labels import N_LANDMARKS, LabelledHand, Part, Side
from handforest.errors import InputError
from handforest.support.files import atomic

COCO_FILE = "coco.json"
_HAND_NAME = re.compile(r"(hand|glove)s?(?![a-z])|^(left|right)$")


class Annotation(NamedTuple):
    """A hand as the file holds it. Its mask is decoded only when it is read."""

    segmentation: Any  # polygons or run lengths
    side: Side | None
    keypoints: list[float] | None  # x, y and visibility of each landmark
    has_forearm: bool = False  # as in an export

    @classmethod
    def of(cls, hand: LabelledHand) -> "Annotation":
        coded = run_lengths.encode(np.asfortranarray(hand.mask, np.uint8))
        keypoints = None
        if hand.landmarks is not None:
            given = np.isfinite(hand.landmarks).all(axis=1)
            keypoints = np.column_stack([np.nan_to_num(hand.landmarks), given]).ravel().tolist()
        return cls(coded | {"counts": coded["counts"].decode()}, hand.side, keypoints)

    def hand(self, labels: np.ndarray, image: Path) -> LabelledHand:
        try:
            mask = self._mask(*labels.shape)
            return LabelledHand(
                mask & (labels != int(Part.FOREARM)) if self.has_forearm else mask,
                self.side,
                self._landmarks(),
            )
        except Exception as error:  # pycocotools raises the bare class
            raise InputError(f"{image}: one of its hands in {COCO_FILE} is misshapen: {error}") from None

    def _mask(self, height: int, width: int) -> np.ndarray:
        coded = self.segmentation
        if isinstance(coded, list):
            coded = run_lengths.merge(run_lengths.frPyObjects(coded, height, width))
        elif coded["size"] != [height, width]:
            raise ValueError(f"its mask is not {width}x{height}")
        elif isinstance(coded["counts"], list):
            coded = run_lengths.frPyObjects(coded, height, width)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its use of NumPy 2
            return np.ascontiguousarray(run_lengths.decode(coded), bool)

    def _landmarks(self) -> np.ndarray | None:
        if not self.keypoints or len(self.keypoints) != 3 * N_LANDMARKS:
            return None
        points = np.array(self.keypoints, np.float32).reshape(N_LANDMARKS, 3)
        return np.where(points[:, 2:] > 0, points[:, :2], np.float32(np.nan))


def read_annotations(path: Path) -> dict[str, tuple[Annotation, ...]]:
    """The hands of each image, by its stem. One whose hands have only boxes is left out."""
    if not path.is_file():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        names = {each["id"]: each["name"].casefold() for each in stored["categories"]}
        names = {number: name for number, name in names.items() if _HAND_NAME.search(name)}
        # An export gives the person's own side, where a dataset gives it as pictured.
        sides = get_args(Side)[:: -1 if stored.get("info", {}).get("mirrored") else 1]
        hands: dict[Any, list[Annotation]] = {image["id"]: [] for image in stored["images"]}
        for note in (each for each in stored["annotations"] if each["category_id"] in names):
            words = f"{names[note['category_id']]} {note.get('side')}"
            side = next(
                (side for word, side in zip(get_args(Side), sides, strict=True) if word in words), None
            )
            hands[note["image_id"]].append(
                Annotation(note.get("segmentation"), side, note.get("keypoints"), "track_id" in note)
            )
        listed = {
            PureWindowsPath(each["file_name"]).stem: tuple(hands[each["id"]])
            for each in stored["images"]
            if names
        }
        return {stem: own for stem, own in listed.items() if all(hand.segmentation for hand in own)}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a COCO file of hands' masks ({error!r})") from None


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
        for coded, side, keypoints, _ in map(Annotation.of, hands):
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
