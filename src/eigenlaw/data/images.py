"""Patches of natural images."""

from collections.abc import Sequence

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError


def photographs() -> list[Array]:
    """Four colour photographs that ship inside scikit-image, each in the public domain or under CC0."""
    from skimage import data

    return [data.astronaut(), data.chelsea(), data.coffee(), data.rocket()]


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
