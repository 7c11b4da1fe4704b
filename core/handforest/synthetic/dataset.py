"""Small labelled datasets, so that training, teaching and scoring can be tried with no download."""

from pathlib import Path

from PIL import Image

from handforest.errors import InputError
from handforest.files import atomic
from handforest.labels import write_labels
from handforest.progress import Progress, silent
from handforest.sources.depth_files import write_depth
from handforest.synthetic.scenes import colour_example, depth_example

_FOCAL = 0.74  # in widths: a folder of depth has one camera
_SIZE = (480, 360)
_STREAM = 1  # keeps these scenes apart from those that recipes draw


def write_dataset(folder: str | Path, n_frames: int = 60, seed: int = 0, progress: Progress = silent) -> None:
    """Write `folder/{colour,depth}/{train,val}`. Of each kind's `n_frames`, a fifth are for validation."""
    folder = Path(folder)
    if n_frames < 2 or seed < 0:
        raise InputError(
            f"a dataset needs 2 frames or more and a seed of 0 or more, not {n_frames} and {seed}"
        )
    for name in ("colour", "depth"):
        if (folder / name).exists():
            raise InputError(f"{folder / name} already exists; choose a new folder")
    for index in range(n_frames):
        progress("Drawing scenes", index, n_frames)
        split = "val" if index >= n_frames - max(n_frames // 5, 1) else "train"
        name, key = f"{index:06d}", (seed, index, _STREAM)

        rgb, labels = colour_example(key, _SIZE)
        with atomic(folder / "colour" / split / "images" / f"{name}.png") as partial:
            Image.fromarray(rgb).save(partial, "PNG", compress_level=1)
        write_labels(folder / "colour" / split / "labels" / f"{name}.png", labels)

        depth, labels = depth_example(key, _SIZE, _FOCAL)
        write_depth(folder / "depth" / split / "images" / f"{name}.png", depth)
        write_labels(folder / "depth" / split / "labels" / f"{name}.png", labels)
    progress("Drawing scenes", n_frames, n_frames)
