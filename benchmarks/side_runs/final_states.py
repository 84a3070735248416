"""The refits and the table of three texts in "Final states"."""

from pathlib import Path

import eigenlaw as el
from benchmarks.side_runs.common import bible, show, side_stream, stored
from eigenlaw.fits.window import Window
from eigenlaw.study.jobs.transformers import read_final_state
from eigenlaw.study.settings.shared import Extraction

MODELS = ("gpt2", "pythia")
READING: Extraction = {"tokens": 4096, "length": 64, "skip_positions": 1, "shards": 1}


def show_fit(label: str, spectrum: el.Spectrum, window: Window) -> None:
    fit = el.fit(spectrum, ranks=window)
    assert fit.interval is not None
    show(f"{label}, ranks {window[0]}–{window[1]}", f"{fit.alpha:.3f} [{fit.interval[0]:.3f}, {fit.interval[1]:.3f}]")


def run(results: Path) -> None:
    for model in MODELS:
        speeches = stored(results, f"spectra/activations_{model}")
        for window in ((5, 30), (20, 100), (100, 250)):
            show_fit(f"refit, {model}", speeches["sites"]["final"], window)
            show_fit(f"refit, {model} without the gain", speeches["without_gain"], window)
        code = stored(results, f"spectra/final_state_{model}_on_code")
        show_fit(f"refit, {model} on Python code", code["spectrum"], (100, 250))
    texts = {"speeches": stored(results, "data/corpus"), "code": stored(results, "data/python_code"), "Bible": bible()}
    for model in MODELS:
        files = stored(results, f"data/model_{model}")
        for name, documents in texts.items():
            state = read_final_state(documents, files, READING, side_stream(f"{model} reads {name}"))
            show_fit(f"{name}, {model}", state["spectrum"], (11, 262))
            show_fit(f"{name}, {model} without the gain", state["without_gain"], (11, 262))
