"""The planned jobs, in the terms that Snakemake's rules ask for.

Each job's first input is its *order*: a file with its recipe. For a stale job the order is written anew, so Snakemake
sees an input newer than the outputs and runs it. For any other job every input is `ancient`, so no clock matters.
"""

import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from snakemake.io import ancient

from eigenlaw.base.atomic import write_text
from eigenlaw.study.engine.digests import Digests
from eigenlaw.study.engine.freshness import Freshness
from eigenlaw.study.engine.job import Job
from eigenlaw.study.engine.receipts import read_receipt
from eigenlaw.study.engine.recipe import Recipes

_STATE = Path(".snakemake/eigenlaw")


class Schedule:
    def __init__(
        self, jobs: Iterable[Job], forced: Callable[[], Collection[str]], device: str, *, decides: bool
    ) -> None:
        """`jobs` come after their inputs. A cluster node, which was told what to run, has `decides` false.

        `forced` is asked only when Snakemake builds its graph, since it does not know the answer earlier.
        """
        self._forced, self._device, self._decides = forced, device, decides
        self._jobs = list(jobs)
        self._by_output = {path: job for job in self._jobs for path in job.outputs}
        self._digests = Digests(_STATE / "checksums.json")
        self._recipes = Recipes(self._digests, _STATE / "code.json")
        self._chain: dict[str, float] = defaultdict(float)
        for job in reversed(self._jobs):
            self._chain[job.key] += job.cost.seconds
            for source in job.inputs:
                self._chain[source.key] = max(self._chain[source.key], self._chain[job.key])

    @cached_property
    def _stale(self) -> set[str]:
        freshness = Freshness(self._recipes, self._digests, self._forced())
        stale = {job.key for job in self._jobs if self._decides and freshness.is_stale(job)}
        self._digests.save()
        self._recipes.save()
        return stale

    @cached_property
    def _orders(self) -> dict[str, str]:
        """All are written at once: Snakemake lists a folder only once, and would miss a file that came later."""
        return {job.key: str(self._order(job)) for job in self._jobs}

    def left_stale(self, outputs: Iterable[str]) -> list[str]:
        """After a run, the stale jobs behind `outputs` that it did not bring up to date."""
        jobs = {job.key: job for path in outputs if (job := self._by_output.get(path)) and job.key in self._stale}
        made = {key: (read_receipt(key) or {}).get("fingerprint") for key in jobs}
        return [key for key, job in jobs.items() if made[key] != self._recipes.fingerprint(job)]

    def outputs(self, stage: str) -> list[str]:
        return [path for job in self._jobs if job.stage == stage for path in job.outputs]

    def job(self, output: str) -> Job:
        if output not in self._by_output:
            raise LookupError(f"{output} is not part of this study; is its figure selected in the config?")
        return self._by_output[output]

    def priority(self, job: Job) -> int:
        """The seconds of the longest chain of jobs that starts here."""
        return round(self._chain[job.key])

    def minutes(self, job: Job) -> int:
        """A time limit for a cluster, with room for a slow node."""
        return 10 + round(job.cost.seconds / 6)

    def gpus(self, job: Job) -> int:
        return int(job.cost.accelerated and self._device == "cuda")

    def inputs(self, job: Job) -> list[str]:
        paths = [self._orders[job.key], *(path for source in job.inputs for path in source.outputs)]
        return paths if job.key in self._stale else [ancient(path) for path in paths]

    def _order(self, job: Job) -> Path:
        device = self._device if job.cost.accelerated else "cpu"
        path = _STATE / job.stage / f"{job.name}.{self._recipes.fingerprint(job)[:16]}.json"
        stale = job.key in self._stale
        if stale or _ordered_device(path) != device:
            # The time changes the checksum, which Snakemake consults before it believes a newer clock.
            order = {"recipe": self._recipes.of(job), "package": self._recipes.package, "device": device}
            write_text(path, json.dumps(order | {"ordered": time.time_ns()}))
            earlier = path.stat().st_mtime - 2
            for output in map(Path, job.outputs if stale else ()):
                for dated in (output, output / ".snakemake_timestamp"):
                    if dated.exists() and dated.stat().st_mtime > earlier:  # from a clock that ran ahead
                        os.utime(dated, (earlier, earlier))
        return path


def _ordered_device(order: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError):
        return str(json.loads(order.read_bytes())["device"])
    return None
