"""The study's jobs as a sample sheet: the table in which a rule looks up the files and settings of each of its jobs."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenlaw.base.errors import InputError
from eigenlaw.study.config.load import load_config
from eigenlaw.study.config.overlays import read_overlay
from eigenlaw.study.engine import requests, state
from eigenlaw.study.engine.audit import Audit
from eigenlaw.study.engine.code_hash import Code
from eigenlaw.study.engine.digests import Digests
from eigenlaw.study.engine.job import STAGES, Job
from eigenlaw.study.figure_tools.drawing import added_files
from eigenlaw.study.plan.all_jobs import plan
from eigenlaw.study.plan.on_request import OnRequest
from eigenlaw.study.rules.command_line import CommandLine
from eigenlaw.study.rules.folder import Folder
from eigenlaw.study.settings.keys import changes

if TYPE_CHECKING:
    from eigenlaw.study.rules.step import Step

PRESENTED = ("fits", "figures", "report", "sweep")  # the stages whose files people read
_RUN = "EIGENLAW_RUN"


class SampleSheet:
    """Every job that the config calls for, with the audit of the results that are already there.

    `overlay` is Snakemake's `config`, and `results` is the folder that the rules write to.
    """

    def __init__(self, overlay: Mapping[str, Any], results: Path) -> None:
        self.command, self.folder = CommandLine.read(), Folder(results)
        # A workflow that imports the study reads the Snakefile once for each `use rule`. They are all one run.
        self.is_first = os.environ.get(f"{_RUN}_PID") != str(os.getpid())
        if self.is_first and not (self.command.is_node and _RUN in os.environ):
            os.environ.update({_RUN: datetime.now(UTC).isoformat(), f"{_RUN}_PID": str(os.getpid())})
        self.run = os.environ[_RUN]

        for file in self.command.overlays:
            if file.is_file():
                read_overlay(file)  # which refuses a repeated key, where Snakemake drops one without a word
        self.continues = not overlay and (self.command.is_node or self._asks_only_for("archive"))
        if self.continues:
            overlay = self.folder.saved_settings(overlaid=True)
        self.config, self.is_overlaid = load_config(overlay), bool(overlay)
        if not self.config.variants and self._asks_only_for("sweep"):
            raise InputError("the config has no sweep; give the overlay that has one, such as `sweep: {seed: [0, 1]}`")
        self.notices: list[str] = []
        self.jobs = plan(self.config, self.notices)
        self.jobs_before_archive = [job for job in self.jobs if job.stage != "archive"]
        self.on_request = OnRequest(self.config, self.jobs)
        self._by_output = {job.outputs[0]: job for job in [*self.jobs, *self.on_request.shared]}
        self.unclaimed = list(self._by_output.values())
        self.steps: list[Step] = []  # each adds itself
        self.after_forced: set[Job] = set()  # the jobs that are forced, and all that follow them
        self._from_the_past: dict[str, bool] = {}
        self.chains = requests.chains(self.jobs)

        saved = self.folder.saved_settings()
        self.changed_settings = changes(saved, self.config.written) if saved else {}
        self.code, self.digests = Code(memo=state.CODE_MEMO), Digests(state.CHECKSUM_MEMO)
        self.audit = Audit(results, self.code, self.digests, self.changed_settings)
        state.FAILED_AUDIT.mkdir(parents=True, exist_ok=True)

    def job(self, path: str) -> Job:
        """The job whose first output this is."""
        if path not in self._by_output:
            self._by_output[path] = self.on_request.job(path)
        return self._by_output[path]

    def claim(self, wanted: Callable[[Job], bool]) -> list[Job]:
        """Hands a rule the jobs that it wants, of those that no earlier rule has taken."""
        taken = [job for job in self.unclaimed if wanted(job)]
        self.unclaimed = [job for job in self.unclaimed if not wanted(job)]
        return taken

    def force(self, jobs: Iterable[Job]) -> None:
        """Adds these jobs, and every job that depends on them, to `after_forced`."""
        self.after_forced.update(jobs)
        for job in self.jobs:
            if self.after_forced.intersection(job.inputs):
                self.after_forced.add(job)

    def is_from_the_past(self, path: str) -> bool:
        """Whether the file exists, and is not dated in the future. The first answer for a file holds for the run."""
        if path not in self._from_the_past:
            self._from_the_past[path] = Path(path).exists() and state.modified(Path(path)) <= time.time()
        return self._from_the_past[path]

    def outputs(self, stage: str) -> list[str]:
        """The files of one stage of the study, without those of a sweep's variants."""
        return _paths(job for job in self.jobs if job.stage == stage and not job.variant)

    def sweep_outputs(self) -> list[str]:
        """The files of the target `sweep`: the summary, and each variant's fits, figures and report."""
        return _paths(job for job in self.jobs if job.stage == "sweep" or (job.variant and job.stage in PRESENTED))

    def figure_forms(self) -> list[str]:
        """The patterns of the files that the config's style adds to those of every figure."""
        return [f"{{results}}/{file}" for file in added_files(self.config.settings["style"], "{name}")]

    @cached_property
    def failed_audit(self) -> str:
        """The input that makes a job run: a folder that is newer than every result."""
        state.date_after(path for job in self._by_output.values() for path in self.audit.present(job))
        return str(state.FAILED_AUDIT)

    def _asks_only_for(self, target: str) -> bool:
        targets = [word for word in self.command.words if word in ("all", *STAGES) or word.startswith("results/")]
        return targets == [target]


def _paths(jobs: Iterable[Job]) -> list[str]:
    return [path for job in jobs for path in job.outputs]
