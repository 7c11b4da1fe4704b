"""Small labelled datasets, so that training, teaching and scoring can be tried with no download."""

from pathlib import Path

from PIL import Image

from handforest.data.labels import write_labels
from handforest.errors import InputError
from handforest.sources.depth_files import write_depth
from handforest.support.files import atomic
from handforest.support.progress import Progress, silent
from handforest.synthetic.scenes import colour_example, depth_example

_FOCAL = 0.74  # in widths: a folder of depth has one camera
_SIZE = (480, 360)
_STREAM = 1  # keeps these scenes apart from those that recipes draw
_RECIPES = {  # each trains in seconds
    "colour": """\
method: paper
sets: [colour/train]
frames: 100
forest: {trees: 4, patches: 40000}
""",
    "depth": """\
method: depth
sets: [depth/train]
finder: {trees: 4, patches: 20000, min_leaf: 4}
forest: {trees: 4, patches: 40000, regions: 600}
""",
}


def write_dataset(folder: str | Path, n_frames: int = 60, seed: int = 0, progress: Progress = silent) -> None:
    """Write `folder/{colour,depth}/{train,val}`, and a recipe for each kind in `my-{colour,depth}.yaml`.

    Of each kind's `n_frames`, a fifth are for validation.
    """
    folder = Path(folder)
    if n_frames < 2 or seed < 0:
        raise InputError(
            f"a dataset needs 2 frames or more and a seed of 0 or more, not {n_frames} and {seed}"
        )
    recipes = {folder / f"my-{kind}.yaml": text for kind, text in _RECIPES.items()}
    for path in (folder / "colour", folder / "depth", *recipes):
        if path.exists():
            raise InputError(f"{path} already exists; choose a new folder")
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
    for path, text in recipes.items():
        path.write_text(text, encoding="utf-8")
    progress("Drawing scenes", n_frames, n_frames)
