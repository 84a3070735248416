"""A user's images as a vision model takes them: picture files, or an array."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.folders import visible_files
from eigenlaw.base.foreign import refused_as
from eigenlaw.readers.images import draw_images

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM")


@dataclass(frozen=True)
class Pictures:
    """Each of `chosen` opens one image. They are in random order, since collections are often sorted by class."""

    chosen: list[Callable[[], Image.Image]]
    total: int
    kind: str
    left_out: list[str]


def read_pictures(path: Path, most: int, rng: np.random.Generator) -> Pictures:
    """At most `most` of the pictures in a file or below a folder, or of the images in an array."""
    suffixes = {suffix for suffix, format in Image.registered_extensions().items() if format in _FORMATS}
    if not path.is_dir() and path.suffix.lower() not in suffixes:
        return _from_array(path, most, rng)
    everything = visible_files(path) if path.is_dir() else [path]
    files = [file for file in everything if file.suffix.lower() in suffixes]
    others = [file for file in everything if file.suffix.lower() not in suffixes]
    if not files:
        raise InputError(f"{path}: it holds no pictures ({', '.join(_FORMATS)}); give a folder of them, or one array")
    left_out = [f"{len(others):,} files that are no pictures, such as {others[0].name}"] if others else []
    chosen = rng.permutation(len(files))[:most]
    return Pictures([partial(_opened, files[index]) for index in chosen], len(files), "picture files", left_out)


def _opened(file: Path) -> Image.Image:
    with refused_as(f"{file}: it is not a readable picture", "remove it"), Image.open(file, formats=_FORMATS) as image:
        if image.mode in ("I", "F") or (image.format in ("TIFF", "GIF") and getattr(image, "n_frames", 1) > 1):
            raise InputError(f"{file}: it holds several frames, or values of no fixed range; save an array (N, H, W)")
        upright = ImageOps.exif_transpose(image)
        if upright.mode.startswith("I;16"):  # Pillow would clip it at 255
            return _as_picture(np.asarray(upright)[..., None], 255 / 65535)
        return upright.convert("RGBA")  # a palette's transparency needs this step before RGB


def _from_array(path: Path, most: int, rng: np.random.Generator) -> Pictures:
    images, total = draw_images(path, most, rng)
    if not images or images[0].shape[2] not in (1, 3, 4):
        raise InputError(f"{path}: it holds no images of 1, 3 or 4 channels; save (N, H, W) or (N, H, W, C)")
    low, high = min(image.min() for image in images), max(image.max() for image in images)
    if low < 0 or high > 255 or (1 < high < 16 and any((image % 1).any() for image in images)):
        raise InputError(
            f"{path}: its values run from {low:g} to {high:g}; give pixels from 0 to 255 or from 0 to 1, "
            "which the model's own processor then normalises"
        )
    top = 255 if high > 1 else 1
    chosen = [images[index] for index in rng.permutation(len(images))]
    kind = "images of {} × {} × {}, with pixels from 0 to {}".format(*images[0].shape, top)
    return Pictures([partial(_as_picture, image, 255 / top) for image in chosen], total, kind, [])


def _as_picture(image: Array, scale: float) -> Image.Image:
    pixels = np.rint(image * scale).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
