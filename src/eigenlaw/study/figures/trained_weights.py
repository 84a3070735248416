"""An MLP's spectra before and after it learns a task."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypedDict

import numpy as np

from eigenlaw.data.gaussian import gaussian_batches
from eigenlaw.plots.style import GREY, INK, SKY, colour
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.kit import (
    OPEN_QUESTIONS,
    SCRATCH,
    About,
    Answer,
    Claim,
    Cost,
    Count,
    Estimate,
    FitTable,
    Fraction,
    MlpActivation,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_most,
    threads_for,
    within,
)
from eigenlaw.study.layer_fits import fit_layers, layer_alphas
from eigenlaw.study.shared_panels import estimates
from eigenlaw.study.wording import changes, span, spread

ABOUT = About(
    title="Trained weights",
    slides=(OPEN_QUESTIONS,),
    question="The theorem needs fresh Gaussian weights. Does the exponent survive training?",
    shows="An MLP learns, on fresh Gaussian rows, to predict the top units of a narrower random tanh network. It is "
    "compared with its own initialisation, and with Gaussian weights of the trained ones' norm, which separates a "
    "change of scale from a change of direction. All three read the same rows.",
    limits="One task of low dimension, one optimiser and a short run. A task that needs more directions, or weight "
    "decay, may shape the spectrum differently.",
)
State = Literal["initial", "trained", "redrawn"]
STATES: dict[State, str] = {"initial": "initialisation", "trained": "trained", "redrawn": "Gaussian, same norm"}


class Task(TypedDict):
    learning_rate: Positive
    targets: Count
    teacher_depth: Count
    batch: Count
    steps: Count


class Students(TypedDict):
    steps: list[int]
    errors: list[list[float]]  # by draw and step
    initial: list[list[Spectrum]]  # by draw and layer
    trained: list[list[Spectrum]]
    redrawn: list[list[Spectrum]]


Results = dict[str, Students]  # by activation


def needs(
    study: Study,
    *,
    activations: list[MlpActivation],
    width: Count,
    depth: Count,
    samples: Count,
    draws: Count,
    task: Task,
    window: Window,
) -> Results:
    study.require_window(window, min(width, samples - 1))
    seconds = 5 + 2e-10 * width**2 * depth * task["batch"] * task["steps"] * draws
    cost, inputs = Cost(seconds, 1500, threads_for(seconds), accelerated=True), gaussian_input(study, width)
    return {
        activation: study.job("representations", f"teacher_{activation.replace(':', '-')}", train_students, cost)(
            inputs, activation, width, depth, samples, draws, task, study.stream("teacher"), SCRATCH
        )
        for activation in activations
    }


def train_students(
    inputs: Spectrum,
    activation: str,
    width: int,
    depth: int,
    samples: int,
    draws: int,
    task: Task,
    rng: np.random.Generator,
    scratch: Path,
) -> Students:
    from eigenlaw.representations.mlp import MLP, as_input, layer_covariances
    from eigenlaw.representations.resumable import checkpoint_steps
    from eigenlaw.representations.teacher import TeacherTask, redraw_weights, train_student

    variances, steps = inputs.eigenvalues, checkpoint_steps(task["steps"], 12)
    result: Students = {"steps": steps, "errors": [], "initial": [], "trained": [], "redrawn": []}
    for seed in rng.integers(2**63, size=draws).tolist():
        draw = np.random.default_rng([seed, 4])
        student = MLP(width, width, depth, activation, draw)
        student.calibrate(as_input(next(gaussian_batches(variances, 2048, draw))))
        for state in STATES:
            if state == "trained":
                errors = train_student(student, variances, TeacherTask(**task), steps, seed, scratch / f"{seed}.pt")
                result["errors"].append(errors)
            elif state == "redrawn":
                redraw_weights(student, draw)
            rows = gaussian_batches(variances, samples, np.random.default_rng([seed, 5]))
            result[state].append([covariance.spectrum() for covariance in layer_covariances(student, rows)])
    return result


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for activation, result in results.items():
        for state in STATES:
            fit_layers(fits, f"{activation} {state}", result[state], window)


def _key(results: Results, activation: str, state: State) -> str:
    return f"{activation} {state} layer {len(results[activation][state][0]) - 1}"


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(3 * len(results))
    for activation, result in results.items():
        key = _key(results, activation, "trained")
        spectra = sheet.panel(f"{activation}, last layer", y="λⱼ / trace")
        depth = sheet.panel(f"{activation}, by layer", "layer", f"α, {fits.ranks(key)}", log="")
        for (state, words), shade in zip(STATES.items(), (GREY, colour(activation), SKY), strict=True):
            label = fits.label(_key(results, activation, state), words)
            spectra.spectrum(label, [layers[-1] for layers in result[state]], shade, over="trace")
            alphas = layer_alphas(fits, f"{activation} {state}", result[state])
            estimates(depth, words, range(len(alphas)), alphas, shade)
        spectra.window(fits.window(key))
        depth.whole_ticks()
        panel = sheet.panel(f"{activation}, learning", "step", "held-out error / variance")
        panel.draws("student", result["steps"][1:], np.array(result["errors"])[:, 1:], colour(activation), "o-")
        panel.level("predicting the mean", 1, INK)


def _gap(results: Results, fits: FitTable, activation: str, state: State) -> Estimate:
    return fits.difference(_key(results, activation, "trained"), _key(results, activation, state))


def _error(result: Students) -> Estimate:
    return Estimate.of(errors[-1] for errors in result["errors"])


def claims(results: Results, fits: FitTable, *, error: Fraction, exponent: Positive) -> Iterator[Claim]:
    controls: dict[State, str] = {"initial": "its initialisation", "redrawn": "Gaussian weights of the same norm"}
    for name, result in results.items():
        statement = f"The {name} student learns the task (held-out error over the targets' variance)."
        yield at_most(f"learns.{name}", statement, _error(result), error)
        for state, words in controls.items():
            statement = f"The trained {name} network's last layer has the exponent of {words} (difference in α)."
            yield within(f"same.{name}.{state}", statement, _gap(results, fits, name, state), 0, exponent)


def answer(results: Results, fits: FitTable) -> Answer:
    sentences = [
        f"With {name}, the held-out error ends at {_error(result):.3f} of the variance. Against the initialisation the "
        f"last layer's α {changes(_gap(results, fits, name, 'initial'))}; against Gaussian weights of the same norm "
        f"it {changes(_gap(results, fits, name, 'redrawn'))}."
        for name, result in results.items()
    ]
    shifts = span((_gap(results, fits, name, "initial").value for name in results), "+.2f")
    draws = len(next(iter(results.values()))["errors"])
    return Answer(f"training shifts α by {shifts}", " ".join([*sentences, spread(draws)]))
