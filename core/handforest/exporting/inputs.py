"""From what the user named to the sources to export, each with names for its folder of results."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from handforest.data.images import is_image, list_folder
from handforest.errors import SourceError
from handforest.exporting.destination import EARLIER
from handforest.exporting.gathering import MARK
from handforest.exporting.record import RECORD, read_record
from handforest.sources import DEMOS, RECORDING_SUFFIXES, Spec, is_live, name_of
from handforest.sources.depth_files import COLOUR_FOLDER, DEPTH_FOLDERS, holds_depth
from handforest.sources.video import VIDEO_SUFFIXES
from handforest.support.files import expand_home

MAX_PARENTS = 3  # in a name
MAX_NAME_BYTES = 200


@dataclass(frozen=True, eq=False)
class Input:
    spec: str | Path
    names: list[str]  # for its folder, best first; no other input of the command has any of them
    n_bytes: int  # to estimate its length before it is opened


def find_inputs(specs: Iterable[Spec]) -> list[Input]:
    found = list(dict.fromkeys(source for spec in specs for source in _expand(spec)))
    names = [_names(spec) for spec in found]
    uses = Counter(name for own in names for name in {name.casefold() for name in own})
    return [
        Input(spec, [name for name in own if uses[name.casefold()] == 1], _size(spec))
        for spec, own in zip(found, names, strict=True)
    ]


def _expand(spec: Spec) -> list[str | Path]:
    if is_live(spec) or spec in DEMOS:
        return [str(spec)]
    path = Path(os.path.abspath(expand_home(str(spec))))  # noqa: PTH100 (resolving would rename a link)
    found: list[str | Path] = list(_search(path, set())) if path.is_dir() else []
    return found or [path]


def _search(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The videos and the folders of images in and below `folder`, less the results of exports."""
    seen.add(folder.resolve())  # links may form a loop
    try:
        entries = list_folder(folder)
        record = read_record(folder / RECORD)
    except (SourceError, OSError):  # reported when its turn comes to be opened
        yield folder
        return
    if (folder / MARK).exists():
        return
    if record:
        results = {output.path for output in record.outputs.values()}
        entries = [e for e in entries if e.name not in results and not e.name.startswith(EARLIER)]
    is_dataset = folder / "images" in entries and folder / "labels" in entries
    has_depth = folder / COLOUR_FOLDER in entries and holds_depth(folder, None, False)
    own = (
        {"images", "labels", COLOUR_FOLDER}
        if is_dataset
        else {*DEPTH_FOLDERS, COLOUR_FOLDER}
        if has_depth
        else ()
    )
    if own or any(map(is_image, entries)):
        yield folder
    for entry in entries:
        if entry.is_dir():
            if entry.resolve() not in seen:
                is_its_own = entry.name in own
                yield from (found for found in _search(entry, seen) if not (is_its_own and found.is_dir()))
        elif entry.suffix.lower() in VIDEO_SUFFIXES or entry.suffix.lower() in RECORDING_SUFFIXES:
            yield entry


def _names(spec: str | Path) -> list[str]:
    if isinstance(spec, str):
        stem, suffix, parents = re.sub(r"\W+", "-", name_of(spec)), "", []
    else:
        stem, suffix = (spec.name, "") if spec.is_dir() else (spec.stem, spec.suffix)
        parents = list(spec.parts[1:-1][-MAX_PARENTS:])
    names = ["-".join([*parents[start:], stem]) for start in range(len(parents), -1, -1)]
    names.append(f"{stem}-{suffix[1:] or 'folder'}")  # clip.mp4 beside clip.mov
    names = [name.rstrip(". ") for name in names]  # as Windows would
    names = [name for name in names if name and len(os.fsencode(name)) <= MAX_NAME_BYTES]
    return [*names, f"{stem[:40]}-{hashlib.sha256(os.fsencode(spec)).hexdigest()[:8]}"]


def _size(spec: str | Path) -> int:
    return spec.stat().st_size if isinstance(spec, Path) and spec.is_file() else 0
