"""Named random streams."""

import hashlib

import numpy as np


def stream(seed: int, name: str) -> np.random.Generator:
    """A generator fixed by `seed` and `name` alone, so no result depends on the order in which jobs run."""
    return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(name.encode()).digest()[:16])])
