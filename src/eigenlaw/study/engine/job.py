"""A job is a function and its arguments. Other jobs among the arguments are its inputs."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

Settings = Mapping[str, Any]
Results = Mapping[str, Any]

STAGES = ("data", "representations", "spectra", "fits", "figures", "report", "archive")


@dataclass(frozen=True)
class Cost:
    """What a job asks of the scheduler. None of it enters a result."""

    seconds: float = 3  # a rough guess for one core; long chains of jobs start first
    memory_mb: float = 1000
    threads: int = 1
    accelerated: bool = False  # whether it runs on the config's `device`


def threads_for(seconds: float) -> int:
    """Jobs side by side use cores best, so only one that would take very long on one core asks for more."""
    return min(8, 1 + int(seconds // 600))


@dataclass(frozen=True)
class Job:
    """As an argument of another job, it stands for the content of its first output."""

    stage: str
    name: str
    function: Callable[..., Any]
    arguments: Mapping[str, Any] = field(compare=False, repr=False)
    outputs: tuple[str, ...]
    cost: Cost

    @property
    def key(self) -> str:
        return f"{self.stage}/{self.name}"

    @property
    def inputs(self) -> list["Job"]:
        found = (leaf.job if isinstance(leaf, Output) else leaf for leaf in leaves(self.arguments))
        return list(dict.fromkeys(leaf for leaf in found if isinstance(leaf, Job)))


@dataclass(frozen=True)
class Output:
    """An argument that arrives as the path of one of a job's outputs, unread."""

    job: Job
    index: int = 0


@dataclass(frozen=True)
class UserFile:
    """An argument that arrives as a path; the content of that file or folder is part of the recipe."""

    path: str


@dataclass(frozen=True)
class Stream:
    """An argument that arrives as the random generator of this seed and name."""

    seed: int
    name: str


class Study:
    """The config, and the jobs named so far."""

    def __init__(self, config: Settings) -> None:
        self.config = config
        self.jobs: dict[str, Job] = {}

    def stream(self, name: str) -> Stream:
        """For randomness that several jobs must share."""
        return Stream(self.config["seed"], name)

    def job(
        self,
        stage: str,
        name: str,
        function: Callable[..., Any],
        /,
        *,
        cost: Cost | None = None,
        outputs: tuple[str, ...] = (),
        **arguments: Any,
    ) -> Job:
        """Names the call `function(**arguments)`, whose value is stored in `results/STAGE/NAME.npz`.

        A parameter `rng` gets the stream of the job's name. A parameter `outputs` gets the paths to write, and
        then nothing is stored for the function. A parameter `scratch` gets a folder that outlasts an interruption,
        but not a change of recipe.
        """
        if "rng" in inspect.signature(function).parameters:
            arguments.setdefault("rng", self.stream(name))
        job = Job(stage, name, function, arguments, outputs or (f"results/{stage}/{name}.npz",), cost or Cost())
        known = self.jobs.setdefault(job.key, job)
        if (known.function, known.arguments) != (function, arguments):
            raise RuntimeError(f"two different jobs are both named {job.key}")
        return known


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, Mapping | list | tuple):
        for branch in tree.values() if isinstance(tree, Mapping) else tree:
            yield from leaves(branch)
    else:
        yield tree
