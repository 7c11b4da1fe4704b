"""Which folder holds a source's labels. A file or folder is known by its content, wherever it lies."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handforest import sources
from handforest.data.frames import Frame, Kind
from handforest.errors import HandforestError
from handforest.labelling.store import LabelStore
from handforest.sources import Source, Spec
from handforest.sources.address import place_of
from handforest.sources.video import Video
from handforest.support.files import user_folder
from handforest.support.fingerprints import contents, digest_of
from handforest_app.window.state.capture import is_address
from handforest_app.window.state.preferences import Preferences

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
        identity = place_of(str(self.spec)) if is_address(self.spec) else self.source.name
        if files := self.source.files:
            sampled = files[:: -(-len(files) // _N_SAMPLES)]
            identity = digest_of([len(files), *(contents(file, _N_SAMPLES) for file in sampled)])
        return self._name(self.source.name, identity)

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
            if wanted := list(self._places(store))[:_N_TRIED]:
                with sources.open(self.spec, **self.options) as source:
                    return any(self._is_same(store, name, source.frame_at(index)) for name, index in wanted)
        return False

    def _places(self, store: LabelStore) -> Iterator[tuple[str, int]]:
        """Each labelled frame's name, and where it would be in this source."""
        names = self.source.names
        indices = {
            store.title_of(index, names[index] if names else None): index
            for index in range(self.source.length or 0)
        }
        for name in store.names():
            if (title := name.rpartition("-")[0]) in indices:
                yield name, indices[title]

    def _is_same(self, store: LabelStore, name: str, frame: Frame) -> bool:
        return store.name_of(frame) == name and self._camera(store.read(name)[0]) == self._camera(frame)

    def _camera(self, frame: Frame) -> tuple[float, float, float] | None:
        depth = frame.depth if self.kind == "depth" else None
        return (depth.fx, depth.fy, depth.metres_per_unit) if depth else None

    def _name(self, title: str, identity: str) -> str:
        digest = hashlib.sha256(repr((identity, self._camera(self.first))).encode()).hexdigest()[:8]
        return "-".join([*re.findall(r"\w+", title[:40]), digest])


def find_folder(labelled: Labelled, preferences: Preferences) -> tuple[str, Path]:
    """The name under which a choice of folder is remembered, and the folder.

    Labels under an earlier name are carried over: from release 0.1, or from before a folder gained an image.
    """
    root, chosen = user_folder() / "labels", preferences.now.label_folders
    folders = {path.name: path for path in sorted(root.glob("*"))} | {
        key: Path(path) for key, path in chosen.items()
    }
    name = labelled.name()
    same = sorted((key for key in folders if key[-8:] == name[-8:]), key=lambda key: key not in chosen)
    if same and not is_address(labelled.spec):  # a stream's earlier name may show a password
        return same[0], folders[same[0]]
    earlier = (
        same[0] if same else _earlier_name(labelled, name, folders, labelled.first_release_name() in chosen)
    )
    if earlier in chosen:
        preferences.set(label_folders={name if key == earlier else key: path for key, path in chosen.items()})
        return name, folders[earlier]
    if earlier:
        try:
            folders[earlier].rename(root / name)
        except OSError:  # it is read-only or in use, and serves under its old name
            return name, folders[earlier]
    return name, root / name


def _earlier_name(labelled: Labelled, name: str, folders: dict[str, Path], was_chosen: bool) -> str | None:
    """A file must prove its claim by its frames, since another may have taken its path."""
    source, old_name = labelled.source, labelled.first_release_name()
    # Release 0.1 made other pictures of interlaced and HDR video, so those can prove nothing.
    goes_by_name = was_chosen or not source.files or (isinstance(source, Video) and source.is_retouched)
    if goes_by_name and old_name in folders:
        return old_name
    namesakes = sorted((key for key in folders if key[:-8] == name[:-8]), key=lambda key: key != old_name)
    return next((key for key in namesakes if source.files and labelled.has_frames_of(folders[key])), None)
