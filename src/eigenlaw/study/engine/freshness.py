"""Which stored results can be trusted. Receipts and checksums decide; clocks and `.snakemake/` do not."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from eigenlaw.study.engine.digests import Digests
from eigenlaw.study.engine.job import Job
from eigenlaw.study.engine.receipts import read_receipt
from eigenlaw.study.engine.recipe import Recipes


class Freshness:
    def __init__(self, recipes: Recipes, digests: Digests, forced: Collection[str] = ()) -> None:
        """`forced` holds stage names and output paths that count as stale."""
        self._recipes, self._digests, self._forced = recipes, digests, set(forced)
        self._receipt = cache(read_receipt)
        self._stale: dict[str, bool] = {}

    def is_stale(self, job: Job) -> bool:
        """Whether the job, or one before it, has outputs that must be made again.

        Outputs that are simply absent are not stale: they are made only if a job that runs reads them.
        """
        if job.key not in self._stale:
            self._stale[job.key] = any(map(self.is_stale, job.inputs)) or self._is_outdated(job)
        return self._stale[job.key]

    def _is_outdated(self, job: Job) -> bool:
        if not self._forced.isdisjoint([job.stage, *job.outputs]):
            return True
        if not any(Path(path).exists() for path in job.outputs):
            return False
        receipt = self._receipt(job.key)
        return (
            receipt is None
            or receipt["fingerprint"] != self._recipes.fingerprint(job)
            or receipt["outputs"] != {path: self._digests.of(path) for path in job.outputs}
            or any(self._was_remade(source, receipt["inputs"][source.key]) for source in job.inputs)
        )

    def _was_remade(self, source: Job, checksums: dict[str, str]) -> bool:
        receipt = self._receipt(source.key)
        if receipt is None or receipt["fingerprint"] != self._recipes.fingerprint(source):
            return False  # absent, and left over from other settings; had it been there, it would be stale itself
        return bool(receipt["outputs"] != checksums)
