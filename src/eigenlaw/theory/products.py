"""Products of distinct indices: how many lie under a bound, and the largest products of eigenvalues."""

import heapq
import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from eigenlaw.base.arrays import whole_number
from eigenlaw.base.errors import InputError
from eigenlaw.representations.kernels import input_variances
from eigenlaw.spectra.spectrum import Spectrum

_CHUNK = 2**20
_MOST_WORK = 1e10  # about bound^(1 − 1/degree) divisions: a few minutes


def count_products(bound: float, degree: int = 2) -> int:
    """#{r₁ < … < r_p : r₁·…·r_p ≤ bound} for p = `degree`, exactly.

    Parameters
    ----------
    bound : int or float
        From 0 to 2^62. The work is about bound^(1 − 1/p) divisions, and more than 10^10 are refused.
    degree : int, default 2
        p, the number of factors.

    Returns
    -------
    int
        The count.

    Examples
    --------
    >>> import eigenlaw as el
    >>> el.count_products(6)  # 1·2, 1·3, 1·4, 1·5, 1·6 and 2·3
    6
    """
    degree = whole_number(degree, "degree")
    if (
        isinstance(bound, bool)
        or not isinstance(bound, int | float | np.integer | np.floating)
        or not 0 <= bound < 2**62
    ):
        raise InputError(f"bound must be a number from 0 to 2^62, not {bound!r}")
    if bound ** (1 - 1 / degree) > _MOST_WORK:
        largest = _MOST_WORK ** (degree / (degree - 1))
        raise InputError(f"counting to {bound:.3g} at degree {degree} would take hours; the limit is {largest:.1e}")
    return _count(int(bound), degree, 1)


def _count(bound: int, degree: int, least: int) -> int:
    """The same count with r₁ ≥ least."""
    if degree == 1:
        return max(0, bound - least + 1)
    total = 0
    if degree == 2:
        root = math.isqrt(bound)
        for start in range(least, root + 1, _CHUNK):
            r = np.arange(start, min(start + _CHUNK, root + 1))
            high, low = np.divmod(bound // r - r, 2**31)  # summed in halves, which cannot overflow
            total += (int(high.sum()) << 31) + int(low.sum())
        return total
    while math.perm(least + degree - 1, degree) <= bound:
        total += _count(bound // least, degree - 1, least + 1)
        least += 1
    return total


def largest_products(values: Any, degree: int = 2, *, repeats: bool = False) -> Iterator[tuple[float, tuple[int, ...]]]:
    """Products of p of the values, largest first. Only those asked for, and their neighbours, are ever formed.

    Parameters
    ----------
    values : array of shape (v,), or Spectrum
        None may be negative. They are ranked in descending order.
    degree : int, default 2
        p, the number of factors.
    repeats : bool, default False
        Whether a value may be a factor more than once.

    Returns
    -------
    iterator of (float, tuple of int)
        Each product, with the ranks (from 1) of its factors.

    Examples
    --------
    >>> import eigenlaw as el
    >>> list(el.largest_products([4, 2, 1]))
    [(8.0, (1, 2)), (4.0, (1, 3)), (2.0, (2, 3))]
    """
    return _descend(np.sort(input_variances(values))[::-1].tolist(), whole_number(degree, "degree"), int(not repeats))


def _descend(values: list[float], degree: int, gap: int) -> Iterator[tuple[float, tuple[int, ...]]]:
    first = tuple(1 + gap * i for i in range(degree))
    heap = [(-math.prod(values[r - 1] for r in first), first)] if first[-1] <= len(values) else []
    while heap:
        product, ranks = heapq.heappop(heap)
        yield -product, ranks
        # Each tuple has one parent: itself with the first rank that is off its start moved back.
        for i in range(degree):
            if ranks[i] < (ranks[i + 1] - gap if i + 1 < degree else len(values)):
                child = (*ranks[:i], ranks[i] + 1, *ranks[i + 1 :])
                heapq.heappush(heap, (-math.prod(values[r - 1] for r in child), child))
            if ranks[i] != first[i]:
                break


def distinct_index_spectrum(input_eigenvalues: Any, degree: int, *, top: int) -> Spectrum:
    """The `top` largest of (p!)² λ_r₁…λ_r_p with r₁ < … < r_p: a part of the population spectrum of y^p.

    Repeated indices and lower chaoses are left out, and they are not small. `population_spectrum` has them to degree 3.

    Parameters
    ----------
    input_eigenvalues : array of shape (v,), or Spectrum
        The eigenvalues λ of the input's covariance.
    degree : int
        p, the power.
    top : int
        How many eigenvalues to give, at most.

    Returns
    -------
    Spectrum
        `top` eigenvalues, or fewer if there are fewer products.

    Examples
    --------
    >>> import eigenlaw as el
    >>> el.distinct_index_spectrum([4, 2, 1], 2, top=2).eigenvalues
    array([32., 16.])
    """
    products = [product for product, _ in islice(largest_products(input_eigenvalues, degree), whole_number(top, "top"))]
    if not products:
        raise InputError(f"degree {degree} needs at least that many input eigenvalues")
    return Spectrum(float(math.factorial(degree)) ** 2 * np.array(products))
