"""A job is a function and its arguments. Other jobs among the arguments are its inputs.

While the study is planned, a job stands in for the value that it will make, and has that value's type for mypy. So do
the other stand-ins here. They can be passed on, but not looked into: only a job that runs gets the real thing.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np

STAGES = ("data", "representations", "spectra", "fits", "figures", "report", "sweep", "archive")


@dataclass(frozen=True)
class Cost:
    """What a job asks of the scheduler. None of it enters a result."""

    seconds: float = 3  # a rough guess for one core; long chains of jobs start first
    memory_mb: float = 1000
    threads: int = 1
    accelerated: bool = False  # whether it runs on the config's `device`
    model_mb: Callable[[], float] = float  # more memory, known only once a model has been fetched


def threads_for(seconds: float) -> int:
    """Jobs side by side use cores best, so only one that would take very long on one core asks for more."""
    return min(8, 1 + int(seconds // 600))


@dataclass(frozen=True, eq=False)
class Job:
    """`key` is "STAGE/NAME", after `variant`: "sweep/VARIANT/" for a job that only a sweep has, else empty."""

    key: str
    variant: str
    stage: str
    name: str
    function: Callable[..., Any]
    arguments: Mapping[str, Any] = field(repr=False)
    outputs: tuple[str, ...]
    cost: Cost

    @cached_property
    def inputs(self) -> list["Job"]:
        return jobs_in(self.arguments)


@dataclass(frozen=True)
class Output:
    job: Job
    index: int


@dataclass(frozen=True)
class UserFile:
    """Arrives as a path; the content of that file or folder is part of the recipe."""

    path: str


@dataclass(frozen=True)
class Stream:
    """Arrives as the random generator of this seed and name."""

    seed: int
    name: str


@dataclass(frozen=True)
class Own:
    """Arrives as something of the job's own."""

    what: str


RNG = cast(np.random.Generator, Own("rng"))  # the stream of the seed and the job's name
OUTPUTS = cast(list[Path], Own("outputs"))  # the paths to write; nothing else is stored for such a job
SCRATCH = cast(Path, Own("scratch"))  # a folder that outlasts an interruption, but not a change of recipe


def job_of(value: object) -> Job:
    """The job that stands in for `value`."""
    assert isinstance(value, Job)
    return value


def path_of(value: object, index: int = 0) -> Path:
    """Arrives as the path of one of the job's outputs, unread."""
    return cast(Path, Output(job_of(value), index))


def jobs_in(tree: Any) -> list[Job]:
    found = (leaf.job if isinstance(leaf, Output) else leaf for leaf in leaves(tree))
    return list(dict.fromkeys(leaf for leaf in found if isinstance(leaf, Job)))


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict | list | tuple):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(branch)
    else:
        yield tree
