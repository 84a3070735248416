"""How to read a user's numbers, and what comes of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eigenlaw.base.arrays import Array

BLOCK_ENTRIES = 2**23

Blocks = Iterator[Array]  # of finite rows, each (n, D)


@dataclass(frozen=True)
class Reading:
    """The choices that a file may leave open; docs/inputs.md explains each."""

    kind: str | None = None
    key: str | None = None
    mask: str | Array | None = None
    feature_axis: int | None = None
    column: str | None = None
    drop: Sequence[str] = ()
    decimal: str | None = None
    encoding: str | None = None
    n_samples: int | None = None
    dim: int | None = None
    keep_order: bool = False
    absolute: bool = False
