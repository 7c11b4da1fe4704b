"""Which folder holds a source's labels. A file or folder is known by its content, wherever it lies."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from handforest import sources
from handforest.data.frames import Frame, Kind
from handforest.errors import HandforestError
from handforest.labelling.store import LabelStore
from handforest.sources import Source, Spec
from handforest.sources.address import is_address, place_of
from handforest.support.files import user_folder
from handforest.support.fingerprints import contents, digest_of

WINDOW_FILE = "window.json"  # in the user's folder: it remembers the folders that they chose
_N_SAMPLES = 8  # files of a folder, and blocks of a file, by which it is known
_N_TRIED = 3  # labelled frames that are sought in a source


@dataclass(frozen=True)
class Labelled:
    """An open source, and the kind of its pictures that is labelled."""

    spec: Spec
    options: dict[str, Any]  # for `handforest.open`
    source: Source
    first: Frame
    kind: Kind

    def name(self) -> str:
        """The name of its own folder: a title, and a digest by which the folder is found."""
        return self._name(self.source.name, self._identity)

    @property
    def home(self) -> Path:
        """Where all but the labels of its review is kept, whichever pictures are labelled."""
        return user_folder() / "reviews" / digest_of([self._identity])[:16]

    @cached_property
    def _identity(self) -> str:
        if files := self.source.own_files:
            sampled = files[:: -(-len(files) // _N_SAMPLES)]
            return digest_of([len(files), *(contents(file, _N_SAMPLES) for file in sampled)])
        return place_of(str(self.spec)) if is_address(self.spec) else self.source.name

    def first_release_name(self) -> str:
        """Release 0.1 knew a file by its path, and put a stream's path in the name."""
        title = self.source.name
        if is_address(self.spec):
            title = re.sub(r"(?<=://).*@", "", str(self.spec)).partition("?")[0]
        return self._name(title, str(self.spec.resolve()) if isinstance(self.spec, Path) else title)

    def has_frames_of(self, folder: Path) -> bool:
        """Whether one of the first frames that are labelled in `folder` is in this file or folder."""
        with suppress(HandforestError, OSError):
            store = LabelStore(folder, self.kind)
            if wanted := list(self.places(store))[:_N_TRIED]:
                with sources.open(self.spec, **self.options) as source:
                    return any(
                        self.is_same(store, name, store.read(name)[0], source.frame_at(index))
                        for name, index in wanted
                    )
        return False

    def places(self, store: LabelStore) -> Iterator[tuple[str, int]]:
        """Each labelled frame's name, and where it would be in this source."""
        indices: dict[str, list[int]] = {}
        for index, name in enumerate(self.source.names):
            indices.setdefault(store.title_of(index, name), []).append(index)
        for name in store.names():
            title = name.rpartition("-")[0]
            if not indices and title.isdecimal() and int(title) < (self.source.length or 0):
                yield name, int(title)
            yield from ((name, index) for index in indices.get(title, ()))

    def is_same(self, store: LabelStore, name: str, stored: Frame, frame: Frame) -> bool:
        """Whether the frame that is stored under `name` is this one of the source."""
        return store.name_of(frame) == name and self._camera(stored) == self._camera(frame)

    def _camera(self, frame: Frame) -> tuple[float, float, float] | None:
        depth = frame.depth if self.kind == "depth" else None
        return (depth.fx, depth.fy, depth.metres_per_unit) if depth else None

    def _name(self, title: str, identity: str) -> str:
        digest = hashlib.sha256(repr((identity, self._camera(self.first))).encode()).hexdigest()[:8]
        return "-".join([*re.findall(r"\w+", title[:40]), digest])


def chosen_folders() -> dict[str, str]:
    """Those that the user chose in the window, by their sources' own folder names."""
    try:
        chosen = json.loads((user_folder() / WINDOW_FILE).read_bytes())["label_folders"]
        return {key: path for key, path in chosen.items() if isinstance(path, str)}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def find_folder(labelled: Labelled, chosen: dict[str, str]) -> tuple[str, Path, str | None]:
    """The name under which a choice of folder is remembered, the folder, and any earlier name that it has.

    That is from release 0.1, or from before a folder gained an image.
    """
    root = user_folder() / "labels"
    folders = {path.name: path for path in sorted(root.glob("*"))} | {
        key: Path(path) for key, path in chosen.items()
    }
    name = labelled.name()
    same = sorted((key for key in folders if key[-8:] == name[-8:]), key=lambda key: key not in chosen)
    if same and not is_address(labelled.spec):  # a stream's earlier name may show a password
        return same[0], folders[same[0]], None
    earlier = (
        same[0] if same else _earlier_name(labelled, name, folders, labelled.first_release_name() in chosen)
    )
    return name, folders[earlier] if earlier else root / name, earlier


def _earlier_name(labelled: Labelled, name: str, folders: dict[str, Path], was_chosen: bool) -> str | None:
    """A file must prove its claim by its frames, since another may have taken its path."""
    source, old_name = labelled.source, labelled.first_release_name()
    # Release 0.1 made other pictures of interlaced and HDR video, so those can prove nothing.
    goes_by_name = was_chosen or not source.files or getattr(source, "is_retouched", False)
    if goes_by_name and old_name in folders:
        return old_name
    namesakes = sorted((key for key in folders if key[:-8] == name[:-8]), key=lambda key: key != old_name)
    return next((key for key in namesakes if source.files and labelled.has_frames_of(folders[key])), None)
