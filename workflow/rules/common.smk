"""Reads and checks the config, plans the jobs, and defines the rule that all others are made from."""

import gc
import os
import shlex
import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.utils import min_version

min_version("9.27")
gc.freeze()  # searching Snakemake's own objects for garbage again and again slows planning

ROOT = Path(workflow.main_snakefile).resolve().parent

# A checkout runs its own source, whichever eigenlaw is installed.
SOURCE = ""
if (ROOT / "src" / "eigenlaw").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    SOURCE = f"PYTHONPATH={shlex.quote(str(ROOT / 'src'))} "
PYTHON = f"{SOURCE}RAYON_NUM_THREADS=$OMP_NUM_THREADS {shlex.quote(sys.executable)} -P"

from eigenlaw.base.errors import InputError
from eigenlaw.study.catalogue import figure_module
from eigenlaw.study.config import checked
from eigenlaw.study.engine.schedule import Schedule
from eigenlaw.study.overlays import read_overlay
from eigenlaw.study.plan import plan


configfile: ROOT / "config" / "config.yaml"


# `--forcerun` takes a stage, the rule that does its work, or a file.
STAGE_OF = {"data_set": "data", "representation": "representations", "spectrum": "spectra", "fit": "fits", "figure": "figures"}


def forced():
    """Snakemake skips all that follows a job of its own choosing, so the schedule has to choose those jobs too."""
    absent = [path for path in map(os.path.relpath, workflow.dag_settings.targets) if path.startswith("results/") and not Path(path).exists()]
    return [*absent, *(STAGE_OF.get(name, name) for name in map(str, workflow.dag_settings.forcerun))]


try:
    for overlay in workflow.overwrite_configfiles or ():
        read_overlay(Path(overlay))  # Snakemake takes a repeated key without a word
    settings = checked(config, ROOT / "workflow" / "schemas" / "config.schema.yaml")
    schedule = Schedule(plan(settings), forced, settings["device"], decides=workflow.is_main_process)
except InputError as error:
    raise WorkflowError(str(error)) from None

# Under its default rate limit Snakemake 9.27 starts one more endless timer with every job, and they end up taking a core.
limit = getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None)
if limit and (limit.max_jobs, limit.timespan) == (100, 1):
    workflow.scheduling_settings.max_jobs_per_timespan = None


onsuccess:
    if left := schedule.left_stale(str(path) for job in workflow.dag.jobs for path in job.output):
        raise WorkflowError(f"{', '.join(left)}: still out of date; run the same command again")


wildcard_constraints:
    name=r"[^/]+",


def planned(pattern):
    """What a rule needs to know about the job that writes `pattern`, as functions of its wildcards."""

    def job(wildcards):
        return schedule.job(pattern.format(**wildcards))

    return {
        "inputs": lambda wildcards: schedule.inputs(job(wildcards)),
        "threads": lambda wildcards: job(wildcards).cost.threads,
        "resources": {
            "mem_mb": lambda wildcards: round(job(wildcards).cost.memory_mb),
            "runtime": lambda wildcards: schedule.minutes(job(wildcards)),
            "gpu": lambda wildcards: schedule.gpus(job(wildcards)),
        },
        "priority": lambda wildcards: schedule.priority(job(wildcards)),
    }


RUN = "{PYTHON} -m eigenlaw.study.engine.run {input[0]:q} 2>&1 | tee {log:q} >&2"
