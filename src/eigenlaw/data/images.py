"""Patches of natural images."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eigenlaw.base.arrays import Array, finite_array
from eigenlaw.base.errors import InputError
from eigenlaw.base.memory import require_memory
from eigenlaw.readers.array_rows import choose_arrays
from eigenlaw.readers.containers import damage_named, file_format, stored_arrays
from eigenlaw.readers.decoding import blamed_on
from eigenlaw.readers.reading import Reading


def photographs() -> list[Array]:
    """Four colour photographs that ship inside scikit-image, each in the public domain or under CC0."""
    from skimage import data

    return [data.astronaut(), data.chelsea(), data.coffee(), data.rocket()]


def read_images(path: Path, most: int, rng: np.random.Generator) -> list[Array]:
    """At most `most` images (H, W, C), drawn from an array (N, H, W), (N, H, W, C) or (N, C, H, W)."""
    with blamed_on(path):
        if (format := file_format(path)) in ("table", "parquet", "saved"):
            raise InputError("images must be an array; save them with numpy.save")
        with stored_arrays(path, format) as arrays, damage_named():
            stored = arrays[choose_arrays(arrays, Reading(), [])[0]]
            if len(stored.shape) not in (3, 4):
                raise InputError(f"images have shape (N, H, W), (N, H, W, C) or (N, C, H, W), not {stored.shape}")
            chosen, rest = np.sort(rng.permutation(stored.shape[0])[:most]), (slice(None),) * (len(stored.shape) - 1)
            require_memory(8.0 * len(chosen) * np.prod(stored.shape[1:]), "holding the images", "give fewer of them")
            images = [finite_array(stored.take((slice(i, i + 1), *rest))[0], f"image {i}", len(rest)) for i in chosen]
    channels_first = len(stored.shape) == 4 and stored.shape[1] < stored.shape[3]
    return [np.moveaxis(image, 0, -1) if channels_first else np.atleast_3d(image) for image in images]


def patches(images: Sequence[Array], side: int, count: int, rng: np.random.Generator) -> Array:
    """Random squares as float32 rows, centred, and scaled so that their covariance has trace 1."""
    if min(min(image.shape[:2]) for image in images) < side:
        raise InputError(f"the images are smaller than a patch of {side} × {side}; lower image_layers.measure.patch")
    rows = np.empty((count, side * side * images[0].shape[2]), np.float32)
    for row, index in enumerate(rng.integers(len(images), size=count)):
        top, left = (rng.integers(size - side + 1) for size in images[index].shape[:2])
        rows[row] = images[index][top : top + side, left : left + side].ravel()
    rows -= rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    return rows / np.float32(np.sqrt(rows.var(axis=0, dtype=np.float64).sum()))
