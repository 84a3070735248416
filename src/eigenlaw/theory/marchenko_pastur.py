"""The Marchenko–Pastur map, from a population spectrum to that of a sample, for rows with weights.

The sample is S = T^½ Z Ω Zᵀ T^½ / n with Z real Gaussian. T has eigenvalues t. Ω has eigenvalues τ of mean 1: all 1 for
independent Gaussian rows, and spread out by heavy tails or by dependence between rows. Everything follows from
Φ(z) = Σ log(1 − λ/z) over the sample's eigenvalues, whose mean and covariance are known for large n.
"""

from dataclasses import dataclass

import numpy as np

from eigenlaw.base.arrays import Array, complex_log


@dataclass(frozen=True)
class Atoms:
    """Eigenvalues with multiplicities. For row weights the multiplicities are shares, which sum to 1."""

    values: Array
    counts: Array


EQUAL_ROWS = Atoms(np.ones(1), np.ones(1))


class NoSolution(ArithmeticError):
    """The fixed point was not reached."""


class SampleLaw:
    """Φ at points `z` of the upper half-plane, through the pair u = z/a and v = z/b that solves

    a = mean of τ v/(v − τ),   b = (1/n) Σ t u/(u − t).
    """

    def __init__(self, population: Atoms, rows: Atoms, n: float, z: Array, start: Array | None = None) -> None:
        self.population, self.rows, self.n, self.z = population, rows, n, z
        u, solved = self._newton(z, z if start is None else start, 0 if start is None else 12, 1e-5)
        if not solved.all():
            u[~solved] = self._approach(z[~solved])
        self.u = u
        self._gaps_t, b = self._side(population, u, n)
        self.v = z / b
        self._gaps_tau = self._side(rows, self.v, 1)[0]

    def log_det(self, *, finite: bool = True) -> Array:
        """E Φ(z). `finite` adds the term of order 1 that real entries bring."""
        t, tau = self.population, self.rows
        value = complex_log(1 - t.values * (1 / self.u[:, None])) @ t.counts
        value += self.n * (complex_log(1 - tau.values / self.v[:, None]) @ tau.counts + self.z / (self.u * self.v))
        gain = (self._gaps_t**2 @ t.counts) * (self._gaps_tau**2 @ tau.counts) * (self.u * self.v / self.z) ** 2
        return value + finite * 0.5 * np.log(1 - gain / self.n)

    def by_population(self) -> Array:
        """∂Φ/∂log t, (points, atoms)."""
        return -self._gaps_t * self.population.counts

    def by_rows(self) -> Array:
        """∂Φ/∂log τ, (points, atoms)."""
        return -self._gaps_tau * (self.n * self.rows.counts)

    def covariance(self) -> Array:
        """Of the real parts of Φ followed by the imaginary ones, (2·points, 2·points)."""
        p, q = self._factors()
        plain = -complex_log(1 - (p @ p.T) * (q @ q.T))
        mixed = -complex_log(1 - (p @ p.conj().T) * (q @ q.conj().T))
        cross = (plain - mixed).imag
        return np.vstack([np.hstack([(mixed + plain).real, cross]), np.hstack([cross.T, (mixed - plain).real])])

    def orders(self, weights: Array, count: int = 48) -> Array:
        """The variance of weights · (Re Φ, Im Φ), split into the parts that involve 1, 2, … `count` rows at once."""
        p, q = self._factors()
        c, k = weights[: len(p)] - 1j * weights[len(p) :], np.arange(1, count + 1)
        plain, mixed = (
            np.cumprod(np.broadcast_to(each, (count, *each.shape)), axis=0)
            for each in ((p @ p.T) * (q @ q.T), (p @ p.conj().T) * (q @ q.conj().T))
        )
        return (c @ plain @ c + c @ mixed @ c.conj()).real / k

    def _factors(self) -> tuple[Array, Array]:
        p = self._gaps_t * self.u[:, None] * np.sqrt(self.population.counts / self.n)
        return p, self._gaps_tau * (self.v / self.z)[:, None] * np.sqrt(self.rows.counts)

    @staticmethod
    def _side(atoms: Atoms, at: Array, n: float) -> tuple[Array, Array]:
        gaps = atoms.values / (at[:, None] - atoms.values)
        return gaps, at * (gaps @ atoms.counts) / n

    def _approach(self, z: Array) -> Array:
        """Follows the solution from far off the real axis, where the iteration contracts quickly."""
        angle, u = np.pi / 2, 1j * np.abs(z)
        while angle > np.angle(z).min():
            u = self._newton(np.abs(z) * np.exp(1j * np.maximum(angle, np.angle(z))), u, 30, 1e-3)[0]
            angle /= 2.5
        u, solved = self._newton(z, u, 300)
        if not solved.all():
            raise NoSolution
        return u

    def _newton(self, z: Array, start: Array, steps: int, tolerance: float = 1e-9) -> tuple[Array, Array]:
        """Newton's method on log u. The map sends the sector arg z < arg u < π into itself, so a step that would
        leave the sector is replaced by half a plain iteration. The step from within `tolerance` is still taken, and
        leaves about its square."""
        log_u, open_ = np.log(start), np.arange(len(z))
        for _ in range(steps):
            here, u = z[open_], np.exp(log_u[open_])
            gaps_t, b = self._side(self.population, u, self.n)
            v = here / b
            gaps_tau, a = self._side(self.rows, v, 1)
            miss = np.log(here / a) - log_u[open_]
            gain = (u / b) * (v / a) * (gaps_t**2 @ self.population.counts / self.n) * (gaps_tau**2 @ self.rows.counts)
            step = miss / (1 - gain)
            step /= np.maximum(1, np.abs(step))
            angle = (log_u[open_] + step).imag
            log_u[open_] += np.where((angle > 0.999 * np.angle(here)) & (angle < np.pi), step, miss / 2)
            open_ = open_[~(np.abs(miss) < tolerance)]
            if not len(open_):
                break
        solved = np.ones(len(z), bool)
        solved[open_] = False
        return np.exp(log_u), solved
