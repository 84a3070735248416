"""What a user should know before a run starts. Finding it out changes nothing."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from importlib import metadata
from pathlib import Path

from eigenlaw.base.errors import InputError
from eigenlaw.study.config.load import load_config
from eigenlaw.study.plan.all_jobs import plan
from eigenlaw.study.rules.sample_sheet import SampleSheet
from eigenlaw.study.settings.keys import few, lookup, told

_MADE_HERE = ("results/data/", "results/representations/", "results/spectra/", "results/figures/")


def notices(sheet: SampleSheet) -> Iterator[str]:
    """The sentences to print before a run, such as which settings have changed or no longer have an effect."""
    config, folder = sheet.config, sheet.folder
    selected = config.settings["figures"]
    if sheet.continues and sheet.is_overlaid:
        yield f"The archive is of the study that is here, with the settings in {folder.settings}."
    yield from sheet.notices
    for word in sheet.command.words:
        name = Path(word).stem
        if word.startswith("results/") and name in config.experiments and name not in selected:
            yield f"{word} is not part of this study, since the config's `figures` leaves out {name}."
        elif word.startswith(_MADE_HERE) and not Path(word).exists() and not sheet.on_request.can_make(word):
            planned = [path for job in sheet.jobs for path in job.outputs]
            if word not in planned and (close := get_close_matches(word, planned, n=3)):
                yield f"{word} is not part of this study. The closest names are {', '.join(close)}."
    retired = [f"{name}.{key}" for name in selected for key in config.experiments[name].retired]
    if unread := [key for key in retired if lookup(config.written, key) is not None]:
        yield f"These keys no longer have an effect: {', '.join(unread)}."
    if not config.variants and (folder.path / "sweep").is_dir():
        yield f"{folder.path}/sweep/ is from an earlier config. This run neither updates nor archives it."
    changed = [told(key, *each) for key, each in sheet.changed_settings.items() if not key.startswith("sweep.")]
    if changed:
        yield (
            f"This run replaces the settings of {folder.path}/ ({few(changed, 5)}). "
            f"To keep them, run with --configfile {folder.settings}, or use another --directory."
        )
    if differences := ", ".join(_other_packages(sheet)):
        yield f"Results are kept that were made with {differences}. To make them again, run with --forceall."


def abandoned_files(sheet: SampleSheet) -> list[Path]:
    """Figures and tables that are out of date, and that no run with these settings would replace."""
    audit, config = sheet.audit, sheet.config
    planned = {audit.place(path) for job in sheet.jobs for path in job.outputs}
    present = sheet.folder.presented_files(config.experiments, sweep=bool(config.variants))
    files = [file for file in present if file not in planned]
    others = {file.stem for file in files if "figures" in file.parts}
    current: set[Path] = set()
    with suppress(InputError):  # these settings may be impossible for those figures
        jobs = plan(load_config(config.written | {"figures": sorted(others)})) if others else []
        figures = [job for job in jobs if job.stage == "figures" and not audit.reason(job)]
        current = {audit.place(path) for job in figures for path in job.outputs}
    return [file for file in files if file not in current]


def _other_packages(sheet: SampleSheet) -> Iterator[str]:
    receipts = [sheet.audit.receipt(job) for job in sheet.jobs_before_archive if not sheet.audit.reason(job)]
    versions = Counter(each for receipt in receipts if receipt for each in receipt.packages.items())
    for name, version in sorted(versions):
        with suppress(metadata.PackageNotFoundError):
            if (installed := metadata.version(name)).split("+")[0] != str(version).split("+")[0]:
                yield f"{name} {version} ({installed} is installed)"
