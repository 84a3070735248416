"""What happens around the jobs of a run: once the rules are read, and in `onstart`, `onsuccess` and `onerror`.

Only the last three change the results folder. Snakemake calls them with the folder locked, and never in a dry run.
"""

import signal
import threading
from dataclasses import replace
from datetime import UTC, datetime
from logging import Logger
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from eigenlaw.base.errors import InputError
from eigenlaw.study.engine import arguments, state
from eigenlaw.study.engine.audit import Audit
from eigenlaw.study.engine.code_hash import Code
from eigenlaw.study.engine.digests import Digests
from eigenlaw.study.engine.job import Job
from eigenlaw.study.engine.receipts import Receipt, unfinished, write_receipt
from eigenlaw.study.engine.recipe import stored_recipe
from eigenlaw.study.rules.folder import Folder
from eigenlaw.study.rules.notices import abandoned_files, notices
from eigenlaw.study.rules.sample_sheet import PRESENTED, SampleSheet
from eigenlaw.study.rules.step import Step
from eigenlaw.study.settings.keys import few

# After --forcerun, the general rule of a stage stands for the whole stage.
_GENERAL_RULES: dict[str | None, str] = {"data": "data_set", "representations": "representation", "spectra": "spectrum"}

# The tables that say what the study found. Each would pass for current beside a figure that is newer.
_TABLES = ("fits/table", "report/claims", "sweep/table")

_INTERRUPTED = threading.Event()


def check_rules(sheet: SampleSheet, rules: Any, logger: Logger) -> None:
    """Ties each step to its rule as a user may have changed it, and prints the notices."""
    if sheet.unclaimed:
        job = sheet.unclaimed[0]
        raise InputError(f"no rule makes {job.outputs[0]}; a job's stage is data, representations or spectra")
    _note_forced(sheet, rules)
    for step in sheet.steps:
        step.check(getattr(rules, step.rule))
    if sheet.command.is_node:
        return
    for job in sheet.jobs:
        sheet.audit.code(job)  # so that the memo has it before the first job asks
    found = list(notices(sheet))
    for name in sheet.command.limits:
        if parts := [step.rule for step in sheet.steps if step.part_of == name]:
            found.append(f"After --until and --omit-from, {name} does not stand for its parts: {' '.join(parts)}.")
    for notice in found if sheet.is_first else ():
        logger.warning(notice)
    sheet.code.save()
    sheet.digests.save()


def start(sheet: SampleSheet, logger: Logger) -> None:
    """Saves the run's settings, and moves aside what would otherwise pass for a result of those settings."""
    folder = sheet.folder
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, _note_interruption)
    if not sheet.command.touches:
        abandoned = abandoned_files(sheet)
        if abandoned:
            count = len({file.with_suffix("") for file in abandoned})
            logger.warning(f"{count} figures or tables of other settings or code move to {folder.outdated}/.")
        tables = [job for job in sheet.jobs if job.key.endswith(_TABLES) and sheet.audit.reason(job)]
        folder.set_aside([*abandoned, *(path for job in tables for path in sheet.audit.present(job))])
    folder.save_settings(sheet.config.written, overlaid=sheet.is_overlaid)
    if sheet.config.variants:
        Folder(folder.path / "sweep").save_settings(sheet.config.written, overlaid=True)


def succeed(sheet: SampleSheet, logger: Logger) -> None:
    """Checks that what the run made is still current, and says what else is not."""
    _cancel_timers()
    if sheet.command.touches:
        _vouch_for_touched(sheet, logger)
    audit = _audit_now(sheet)
    stale = [job for job in sheet.jobs_before_archive if audit.present(job) and audit.reason(job)]
    if made := [job for job in stale if _was_made_now(sheet, audit, job)]:
        listing = few(f"{job.outputs[0]} ({audit.reason(job)})" for job in made)
        raise WorkflowError(f"Still out of date: {listing}. Run the same command again.")
    if others := [job.outputs[0] for job in reversed(stale) if job.stage in PRESENTED]:
        logger.warning(f"Out of date, and not made by this run: {few(others, 3, ', ')}.")
    sheet.folder.drop_replaced()
    tables = [job.outputs[0] for job in sheet.jobs if job.key.endswith(_TABLES)]
    if moved := [path for path in tables if (sheet.folder.outdated / Path(path).relative_to("results")).exists()]:
        logger.warning(f"Out of date, and moved to {sheet.folder.outdated}/: {few(moved, 3, ', ')}.")
    if any(job.key == "report/deck" and _was_made_now(sheet, audit, job) for job in sheet.jobs):
        report = (sheet.folder.path / "report.html").resolve()
        logger.info(f"Open {report}, or lecture.pdf beside it. `eigenlaw timings` shows where the time went.")


def fail(sheet: SampleSheet, logger: Logger) -> None:
    """Repeats the cause of each failure, so that it is the last thing on the screen."""
    _cancel_timers()
    if _INTERRUPTED.is_set():
        logger.warning("Stopped by Ctrl-C. The finished jobs are kept: run the same command to go on.")
        raise SystemExit(130)
    began = datetime.fromisoformat(sheet.run).timestamp()
    for key, log in unfinished(sheet.folder.path).items():
        if log.stat().st_mtime >= began:
            last = log.read_text(errors="replace").strip().splitlines()[-1:] or ["it was stopped"]
            logger.error(f"{key} did not finish ({log}): {last[0]}")


def _note_forced(sheet: SampleSheet, rules: Any) -> None:
    """Marks the steps and jobs that the command line forces.

    Snakemake itself forces only a named rule or file. The steps of a named stage or wider rule are forced here, by
    making their audit fail.
    """

    def is_named(rule: str | None) -> bool:
        return rule is not None and getattr(rules, rule).rule.name in sheet.command.forced  # a module may rename it

    files = set(map(Path, sheet.command.forced))
    forced = [job for job in sheet.jobs if files.intersection(map(sheet.audit.place, job.outputs))]
    for step in sheet.steps:
        stage = step.jobs[0].stage if step.jobs else None
        step.is_forced = any(map(is_named, (stage, _GENERAL_RULES.get(stage), step.part_of)))
        if step.is_forced or is_named(step.rule) or sheet.command.forces_all:
            forced += step.jobs
    sheet.force(forced)


def _note_interruption(number: int, frame: object) -> None:
    _INTERRUPTED.set()
    raise KeyboardInterrupt


def _cancel_timers() -> None:
    """Stops the timers of Snakemake's rate limit, for which Python would wait on exit (see profiles/default)."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def _audit_now(sheet: SampleSheet) -> Audit:
    return Audit(sheet.folder.path, Code(memo=state.CODE_MEMO), sheet.digests)


def _was_made_now(sheet: SampleSheet, audit: Audit, job: Job) -> bool:
    receipt = audit.receipt(job)
    return receipt is not None and receipt.run == sheet.run


def _vouch_for_touched(sheet: SampleSheet, logger: Logger) -> None:
    """Gives each result that --touch has touched the receipt that its job would write now."""
    audit, began = _audit_now(sheet), datetime.fromisoformat(sheet.run).timestamp()
    accepted = []
    for step in sheet.steps:
        for job in step.jobs:
            present = audit.present(job)
            if len(present) == len(job.outputs) and min(map(state.modified, present)) >= began - 0.05:
                write_receipt(_touched_receipt(sheet, audit, step, job), sheet.folder.path, recorded=True)
                if reason := sheet.audit.reason(job):
                    accepted.append(f"{job.outputs[0]} ({reason})")
    if accepted:
        logger.warning(f"These results now pass for current, although they were not made again: {few(accepted)}.")


def _touched_receipt(sheet: SampleSheet, audit: Audit, step: Step, job: Job) -> Receipt:
    """The receipt of a touched result: today's recipe and checksums, with the old run's device, times and packages."""
    now = datetime.now(UTC).isoformat()
    old = audit.receipt(job) or Receipt({"arguments": {}}, [], step.rule, {}, "unknown", {}, now, now, 0.0, 0, {})
    outputs = {path.as_posix(): Digests().of(path) for path in audit.present(job)}
    given = audit.arguments(job) | {name: old.recipe["arguments"][name] for name in old.replaced}
    recipe = stored_recipe(job.key, arguments.address_of(job.function), audit.code(job), given, list(outputs))
    return replace(old, recipe=recipe, outputs=outputs, code=audit.code(job))
