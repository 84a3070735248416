"""Rows that are exact copies of earlier ones: counting them cheaply, and leaving them out."""

from functools import lru_cache
from hashlib import blake2b

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError

_MOST_KEYS, _CHUNK = 2**13, 2**21  # the chunk is in entries
_ODD, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


class CopyCount:
    """Counts distinct rows by the smallest of their hashes, so its size is bounded. It is exact while all fit."""

    def __init__(self) -> None:
        self._keys, self._limit = list[Array](), 2**64 - 1
        self._held = 0

    def add(self, rows: Array) -> None:
        step = max(1, _CHUNK // rows.shape[1])
        for start in range(0, len(rows), step):
            self.add_hashes(self.hashes(rows[start : start + step]))

    def hashes(self, rows: Array) -> Array:
        """The hashes of those rows that could still change the count. Several threads may ask at once."""
        return _hashes(rows, self._limit)

    def add_hashes(self, keys: Array) -> None:
        """Counts the rows for which `hashes` gave these keys."""
        self._keys.append(keys[keys <= self._limit])
        self._held += len(self._keys[-1])
        if self._held > 2 * _MOST_KEYS:
            self._compact()

    def copy(self) -> "CopyCount":
        count = CopyCount()
        count._keys, count._limit, count._held = list(self._keys), self._limit, self._held
        return count

    def merge(self, other: "CopyCount") -> None:
        self._limit = min(self._limit, other._limit)
        for keys in list(other._keys):
            self.add_hashes(keys)

    def distinct(self) -> float:
        """The number of distinct rows seen: exact while all their hashes fit, and an estimate after that."""
        self._compact()
        return self._held * 2**64 / (self._limit + 1)

    @property
    def error(self) -> float:
        """The relative standard error of `distinct`."""
        return float(np.sqrt((1 - self._limit / 2**64) / _MOST_KEYS))

    def _compact(self) -> None:
        keys = np.sort(np.concatenate(self._keys))
        keys = keys[np.append(True, keys[1:] != keys[:-1]) & (keys <= self._limit)]
        if len(keys) > _MOST_KEYS:
            keys, self._limit = keys[:_MOST_KEYS].copy(), int(keys[_MOST_KEYS - 1])
        self._keys, self._held = [keys], len(keys)


class FirstCopies:
    """Lets each row pass once. It keeps a digest of every row, so its size grows with their number."""

    def __init__(self) -> None:
        self.dropped = 0
        self._seen: set[bytes] = set()

    def are_first(self, rows: Array) -> Array:
        """True for each row that equals no earlier one."""
        first = np.zeros(len(rows), bool)
        for index, row in enumerate(rows):
            digest = blake2b(np.add(row, 0.0, dtype=np.float64).tobytes(), digest_size=16).digest()  # −0 becomes 0
            first[index] = digest not in self._seen
            self._seen.add(digest)
        self.dropped += int(np.sum(~first))
        return first

    def merge(self, other: "FirstCopies | None") -> None:
        """Adds the rows that `other` let pass. It refuses if the two have let the same row pass."""
        if other is None or not self._seen.isdisjoint(other._seen):
            raise InputError("summed rows cannot be kept once each; feed them all to one Covariance(unique=True)")
        self._seen |= other._seen
        self.dropped += other.dropped


def _hashes(rows: Array, limit: int) -> Array:
    """The hashes of the rows that may hash to within `limit`. The high half comes first, and rules most rows out.

    Dot products are taken row by row, since a matrix product may round a row differently at another position.
    """
    rows = np.ascontiguousarray(rows, np.float32 if rows.dtype.itemsize <= 4 else np.float64)
    first, *others = _directions(rows.shape[1], rows.dtype)
    high = _mixed(np.vecdot(rows, first)) >> _HALF << _HALF
    rows, high = (rows[high <= limit], high[high <= limit]) if limit < 2**63 else (rows, high)
    return high | np.bitwise_xor(*(_mixed(np.vecdot(rows, direction)) for direction in others)) >> _HALF


def _mixed(values: Array) -> Array:
    bits = values.view(f"u{values.itemsize}") * _ODD
    return (bits ^ bits >> _HALF) * _ODD


@lru_cache(8)
def _directions(dim: int, dtype: np.dtype) -> Array:
    return (np.random.default_rng(1).standard_normal((3, dim)) / dim).astype(dtype)
