"""The results of a whole job in one place: the summary's table, and one dataset of all sources."""

import csv
import io
import json
import shutil
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from handforest.errors import InputError
from handforest.exporting.formats.yolo import data_yaml
from handforest.exporting.job import Classes
from handforest.exporting.record import RECORD, Record, read_record
from handforest.support.files import atomic, link
from handforest.support.fingerprints import digest_of
from handforest.support.spreadsheets import as_text

SUMMARY, DATASET = "summary.csv", "dataset"
MARK = ".handforest"  # in a dataset that an export made: a digest of what from
_COLUMNS = (
    *("source", "side", "seconds_in_view", "appearances", "wrist_path_pixels", "wrist_path_metres"),
    *("frames_in_view", "seconds_exported", "path"),
)
_VAL_SHARE = 0.2


def check_room(out: Path, summary: bool, dataset: bool) -> None:
    """Refuse, before any work, to set aside what an export did not make."""
    table, header = out / SUMMARY, ",".join(_COLUMNS[:4]).encode()
    if summary and table.exists() and not (table.is_file() and header in table.read_bytes()[:200]):
        raise InputError(f"{table} is in the way; move it, or export to another folder")
    if dataset and (out / DATASET).exists() and not (out / DATASET / MARK).exists():
        raise InputError(f"{out / DATASET} is in the way; move it, or export to another folder")


def write_summary(out: Path, folders: Sequence[Path]) -> None:
    """Sources that were summarised here earlier keep their rows."""
    others = {each.parent for each in out.glob(f"*/{RECORD}")} - set(folders)
    records = _records(sorted([*folders, *others]) if others else folders)
    text = io.StringIO()
    table = csv.DictWriter(text, _COLUMNS)
    table.writeheader()
    for folder, record in (each for each in records if "summary" in each[1].outputs):
        names = {"source": as_text(folder.name), "path": as_text(record.origin.source)}
        table.writerows(names | row for row in record.outputs["summary"].figures or ())
    contents, path = text.getvalue().encode("utf-8-sig", "replace"), out / SUMMARY
    if not (path.exists() and path.read_bytes() == contents):
        with atomic(path) as partial:
            partial.write_bytes(contents)
            _set_aside(path)


def write_dataset(out: Path, folders: Sequence[Path], formats: Sequence[str], classes: Classes) -> None:
    """The images are links to those in each source's folder, so they take no more room."""
    records, path, work = dict(_records(folders)), out / DATASET, out / f".{DATASET}.unfinished"
    made_of = [
        (each.name, record.origin, [record.outputs[name] for name in formats])
        for each, record in records.items()
    ]
    images = {
        folder: sorted(
            (folder / "yolo" / "images").glob("*.jpg")
            if "yolo" in formats
            else (folder / "images").glob("*.png")
        )
        for folder in records
    }
    digest, n_images = digest_of(made_of), sum(map(len, images.values()))
    if (path / MARK).exists() and (path / MARK).read_text("ascii") == digest + _listing(path):
        return
    shutil.rmtree(work, ignore_errors=True)
    val, taken = _held_out({folder: len(own) for folder, own in images.items()}, n_images), set[str]()
    for split, chosen in (("train", [each for each in records if each not in val]), ("val", val)):
        names: dict[tuple[Path, str], str] = {}
        for kind in ("images", *["labels"] * ("yolo" in formats)):
            (work / kind / split).mkdir(parents=True)
        for folder in chosen:
            for image in images[folder]:
                stem = next(
                    each for each in _names(f"{folder.name}-{image.stem}") if each.casefold() not in taken
                )
                taken.add(stem.casefold())
                names[folder, image.stem] = stem + image.suffix
                link(image, work / "images" / split / (stem + image.suffix))
                if "yolo" in formats:
                    link(
                        folder / "yolo" / "labels" / f"{image.stem}.txt",
                        work / "labels" / split / f"{stem}.txt",
                    )
        if "coco" in formats:
            with atomic(work / "annotations" / f"instances_{split}.json") as partial:
                partial.write_text(json.dumps(_merged_coco(chosen, names, next(iter(records)))), "ascii")
    if "yolo" in formats:
        (work / "data.yaml").write_text(
            data_yaml(classes, "images/train", f"images/{'val' if val else 'train'}")
        )
    (work / MARK).write_text(digest + _listing(work), "ascii")
    _set_aside(path)
    work.rename(path)


def _listing(dataset: Path) -> str:
    """So that one which has lost a file is made again. YOLO's trainer adds caches of its own."""
    files = (
        each for each in dataset.rglob("*.*") if each.suffix in (".jpg", ".png", ".txt", ".json", ".yaml")
    )
    return digest_of(sorted(each.relative_to(dataset).as_posix() for each in files))


def _held_out(sizes: dict[Path, int], total: int) -> list[Path]:
    """Whole sources, with about a fifth of the frames. Frames of one video are too alike to be split."""
    if len(sizes) < 2:
        return []
    val: list[Path] = []
    for folder in sorted(sizes, key=lambda folder: digest_of([folder.name])):
        missing = _VAL_SHARE * total - sum(map(sizes.__getitem__, val))
        if sizes[folder] < 2 * missing:
            val.append(folder)
    return sorted(val) or [min(sizes, key=sizes.__getitem__)]


def _merged_coco(folders: Sequence[Path], names: dict[tuple[Path, str], str], first: Path) -> dict[str, Any]:
    merged = json.loads((first / "coco.json").read_bytes()) | {"images": [], "annotations": []}
    tracks: dict[tuple[Path, int], int] = {}
    for folder in folders:
        own, numbers = json.loads((folder / "coco.json").read_bytes()), {}
        for image in own["images"]:
            file = image["file_name"]
            number = numbers[image["id"]] = len(merged["images"]) + 1
            name = names.get((folder, file)) or names[folder, Path(file).stem]
            merged["images"].append(image | {"id": number, "file_name": name, "source": folder.name})
        for note in own["annotations"]:
            track = tracks.setdefault((folder, note["track_id"]), len(tracks))
            ids = {
                "id": len(merged["annotations"]) + 1,
                "image_id": numbers[note["image_id"]],
                "track_id": track,
            }
            merged["annotations"].append(note | ids)
    return merged


def _names(stem: str) -> Iterator[str]:
    stem = stem.encode(errors="replace")[-200:].decode(errors="ignore")
    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def _records(folders: Sequence[Path]) -> Iterator[tuple[Path, Record]]:
    return ((folder, record) for folder in folders if (record := read_record(folder / RECORD)))


def _set_aside(path: Path) -> None:
    if path.exists():
        names = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
        path.rename(next(name for name in names if not name.exists()))
