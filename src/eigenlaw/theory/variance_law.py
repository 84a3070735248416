"""The law of a feature's pre-activation variance q = wᵀΣw = Σ λ_r w_r², by the saddlepoint method."""

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.bins import Bins


class VarianceLaw:
    """`q` on a grid with its probabilities. Given q, w_r has variance close to 1/(1 − 2θλ_r) for that point's θ."""

    def __init__(self, lam: Array) -> None:
        self.values, self.counts = _binned(lam)
        deviation = np.sqrt(2 * lam @ lam)
        reach = np.log1p(-2 * lam[0] * np.clip(np.array([8, -40]) / deviation, None, (1 - 0.02) / (2 * lam[0])))
        self.theta = -np.expm1(np.linspace(reach[1], reach[0], 160)) / (2 * lam[0])
        stretch = 1 / (1 - 2 * self.theta[:, None] * self.values)
        self.tilted = self.values * stretch
        self.q = self.tilted @ self.counts
        log_density = 0.5 * np.log(stretch) @ self.counts - self.theta * self.q
        weights = np.exp(log_density) / np.sqrt(self.tilted**2 @ self.counts) * np.gradient(self.q)
        self.probabilities = weights / weights.sum()

    def exceeded_by(self, shares: Array, values: Array) -> Array:
        """`values` (on the grid) at the q that these shares of all features exceed."""
        above = np.cumsum(self.probabilities[::-1]) - self.probabilities[::-1] / 2
        return np.interp(np.log(shares), np.log(np.maximum(above, 1e-300)), values[::-1])


def _binned(lam: Array) -> tuple[Array, Array]:
    bins = Bins(1, len(lam))
    return bins.mean(lam), bins.counts
