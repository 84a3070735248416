"""Finding the figure modules, and what each says about itself."""

import pkgutil
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

OPEN_QUESTIONS = "The result identifies a mechanism, not a universal law"  # the slide that the experiments follow


@dataclass(frozen=True)
class About:
    """The words of a figure's section in the report. `slides` are the titles of the slides that it rebuilds.

    A step of the proof has an `argument`, and a `status` that separates what is proved from what is measured. An
    experiment has a `question` and its `limits`.
    """

    title: str
    slides: tuple[str, ...]
    shows: str
    argument: str = ""
    status: str = ""
    question: str = ""
    limits: str = ""


@dataclass(frozen=True)
class Answer:
    """What a figure that goes beyond the lecture found: a `headline` for the table of findings, and in full."""

    headline: str
    text: str


def figure_ids() -> list[str]:
    return [module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("figures"))])]


def figure_module(name: str) -> ModuleType:
    return import_module(f"eigenlaw.study.figures.{name}")
