"""Samples of the whitened tensor features ξ, whose coordinates are the products w_r w_s."""

from itertools import islice

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.theory.products import largest_products


def pair_features(head: int, samples: int, rng: np.random.Generator) -> Array:
    """ξ on the `head` pairs r < s of smallest product rs, (samples, head). Its covariance is the identity."""
    pairs = np.array([ranks for _, ranks in islice(largest_products(1 / np.arange(1, head + 2)), head)]) - 1
    w = rng.standard_normal((samples, pairs.max() + 1))
    return w[:, pairs[:, 0]] * w[:, pairs[:, 1]]


def gaussian_features(head: int, samples: int, rng: np.random.Generator) -> Array:
    return rng.standard_normal((samples, head))


FEATURES = {"tensor": pair_features, "Gaussian": gaussian_features}
