"""From a config to every job of the study."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from eigenlaw.base.tables import write_csv
from eigenlaw.plots.pages import STYLE
from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import seaborn_settings, theme
from eigenlaw.study.archive.write import archive_job
from eigenlaw.study.catalogue import figure_module
from eigenlaw.study.engine.job import Cost, Job, Output, Results, Settings, Study
from eigenlaw.study.fit_table import COLUMNS, FitTable
from eigenlaw.study.report.claims_file import write_claims
from eigenlaw.study.report.page import TEMPLATE, write_report


def plan(config: Settings) -> list[Job]:
    """The jobs that the selected figures need, each after its inputs."""
    study = Study(config)
    tables, checks, sections = {}, {}, {}
    for name in config["figures"]:
        module, entry = figure_module(name), config[name]
        results = module.needs(study, entry.get("measure", {}))
        tables[name] = study.job(
            "fits",
            name,
            fit_figure,
            outputs=(f"results/fits/{name}.json",),
            fit=module.fit,
            results=results,
            settings=entry.get("fit", {}),
        )
        figure = study.job(
            "figures",
            name,
            draw_figure,
            outputs=tuple(f"results/figures/{name}.{suffix}" for suffix in ("png", "pdf", "csv")),
            cost=Cost(seconds=6),
            draw=module.draw,
            style=study.job("data", "theme", seaborn_settings),
            title=module.ABOUT.title,
            results=results,
            rows=tables[name],
        )
        checks[name] = {
            "claims": module.claims,
            "answer": getattr(module, "answer", None),
            "results": results,
            "rows": tables[name],
            "criteria": entry.get("claims", {}),
        }
        sections[name] = {**asdict(module.ABOUT), "image": Output(figure)}
    table = study.job("fits", "table", write_table, outputs=("results/fits.csv",), tables=tables)
    claims = study.job(
        "report", "claims", write_claims, outputs=("results/claims.json", "results/answers.json"), figures=checks
    )
    page = study.job(
        "report",
        "page",
        write_report,
        outputs=("results/report.html",),
        template=TEMPLATE.read_text(encoding="utf-8"),
        style=STYLE.read_text(encoding="utf-8"),
        sections=sections,
        claims=Output(claims),
        answers=Output(claims, 1),
    )
    seen: set[str] = set()
    jobs = [job for goal in (table, page) for job in _with_inputs(goal, seen)]
    return [*jobs, archive_job(study, jobs)]


def fit_figure(fit: Callable[..., None], results: Results, settings: Settings) -> list[dict[str, Any]]:
    fits = FitTable()
    fit(fits, results, settings)
    return fits.rows


def draw_figure(
    outputs: list[Path],
    draw: Callable[..., None],
    style: dict[str, Any],
    title: str,
    results: Results,
    rows: list[dict[str, Any]],
) -> None:
    with theme(style):
        sheet = Sheet(title)
        draw(sheet, results, FitTable(rows))
        sheet.save(outputs)


def write_table(outputs: list[Path], tables: dict[str, list[dict[str, Any]]]) -> None:
    write_csv(outputs[0], COLUMNS, ({"figure": name, **row} for name, rows in tables.items() for row in rows))


def _with_inputs(job: Job, seen: set[str]) -> Iterator[Job]:
    if job.key not in seen:
        seen.add(job.key)
        for source in job.inputs:
            yield from _with_inputs(source, seen)
        yield job
