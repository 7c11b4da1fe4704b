"""The one place where still images are found and read."""

import io
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import natsort
import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps

from handforest.data.frames import check_size, is_deep
from handforest.errors import InputError, SourceError

IMAGE_SUFFIXES = frozenset({
    ".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".pgm", ".png",
    ".ppm", ".tif", ".tiff", ".webp",
})  # fmt: skip

pillow_heif.register_heif_opener()


def list_folder(folder: Path) -> list[Path]:
    """What is in `folder`, with `frame2` before `frame10`, less hidden files such as `._frame2.jpg`."""
    try:
        names = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise SourceError(f"{folder}: {error.strerror}") from None
    return [folder / name for name in natsort.natsorted(names, alg=natsort.ns.PATH | natsort.ns.IGNORECASE)]


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.is_dir()


def list_images(folder: Path) -> list[Path]:
    """The images in `folder`, in natural order."""
    return [path for path in list_folder(folder) if is_image(path)]


def images_of(path: Path) -> list[Path]:
    """One image, those of a folder, or those of a dataset."""
    if not path.is_dir():
        return [path]
    return list_images(path) or (list_images(path / "images") if (path / "images").is_dir() else [])


def distinct_names(files: Sequence[Path]) -> list[str]:
    """Each file's stem, or its whole name where two would be the same: a.jpg, a.png and a.jpg.png."""
    names = [file.stem for file in files]
    while True:
        uses = Counter(name.casefold() for name in names)
        longer = [
            name if uses[name.casefold()] == 1 else file.name for name, file in zip(names, files, strict=True)
        ]
        if longer == names:
            return names
        names = longer


def is_deep_file(path: Path) -> bool:
    try:
        with open_image(path) as image:
            return is_deep(image)
    except SourceError:  # reported when its turn comes to be read
        return False


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Open `path` as it is stored. Any failure to decode it, also in the block, is a `SourceError`."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path)
        with image:
            try:
                check_size(*image.size)
            except InputError as error:
                raise SourceError(f"{path}: {error}") from None
            yield image
    except InputError:
        raise
    except Image.UnidentifiedImageError:
        cause = "not an image" if path.stat().st_size else "the file is empty"
        raise SourceError(f"{path}: {cause}") from None
    except Image.DecompressionBombError:
        raise SourceError(f"{path}: the image is far past the size limits") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:  # Pillow's decoders raise all of these
        cause = getattr(error, "strerror", None) or f"damaged image: {' '.join(str(error).split())}"
        raise SourceError(f"{path}: {cause}") from None


def read_image(path: Path, deep_grey: bool = True) -> np.ndarray:
    """The picture as a viewer shows it: upright (H, W, 3) uint8 sRGB. Alpha is dropped.

    Without `deep_grey`, grey of more than 8 bits is taken for depth, and refused.
    """
    with open_image(path) as image:
        if is_deep(image) and not deep_grey:
            raise SourceError(f"{path}: it looks like depth among colour images; give depth its own folder")
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "F" and (np.asarray(image) > 1).any():  # such as depth, which would come out white
            raise SourceError(f"{path}: its floating-point values pass 1, so it is not a picture")
        return np.array(_to_srgb(image))


def _to_srgb(image: Image.Image) -> Image.Image:
    if is_deep(image):
        white = 1.0 if image.mode == "F" else 65535.0
        grey = np.nan_to_num(np.asarray(image, np.float32)) * (255 / white)
        return Image.fromarray(grey.round().clip(0, 255).astype(np.uint8)).convert("RGB")
    profile = image.info.get("icc_profile")
    if image.mode == "P":
        image = image.convert("RGBA")
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # like a viewer, ignore a profile that does not fit
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")
