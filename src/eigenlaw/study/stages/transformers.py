"""Spectra at the sites of a transformer, trained or untrained."""

from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.progress import progress
from eigenlaw.data.text import Text
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.moments import Moments
from eigenlaw.spectra.solve import matrix_spectrum
from eigenlaw.study.engine.job import Cost, Job, Settings, Study
from eigenlaw.study.limits import require
from eigenlaw.study.stages.texts import Subject, folder_of, tokens
from eigenlaw.study.stages.training import weights

_TOKENS_PER_BATCH = 1024


def activations(study: Study, subject: Subject, *, trained: bool = True) -> Job:
    settings = dict(study.config["extraction"])
    if subject.trained_here:
        settings["length"] = min(settings["length"], study.config["training"]["length"])
    require(settings["skip_positions"] < settings["length"], "extraction.skip_positions", "leaves no position")
    require(settings["tokens"] >= settings["length"], "extraction.tokens", "is less than one sequence")
    return study.job(
        "representations",
        f"activations_{subject.name}{'' if trained else '_untrained'}",
        extract,
        cost=Cost(settings["tokens"] / (3000 if subject.trained_here else 300), 2500),
        text=tokens(study, subject),
        model=weights(study, subject),
        settings=settings,
        rng=study.stream(f"sequences_{subject.name}"),  # twins read the same sequences
        twin=None if trained else study.stream(f"twin_{subject.name}"),
    )


def site_spectra(study: Study, subject: Subject, *, trained: bool = True) -> Job:
    """Holds `sites` (see `representations.sites`), `fewer_rows` and `standardised`, both of the final site."""
    source = activations(study, subject, trained=trained)
    return study.job("spectra", source.name, diagonalise, cost=Cost(15, 1500), moments=source)


def sample_sequences(text: Text, tokens: int, length: int, rng: np.random.Generator) -> Array:
    sequences = text.sequences(length)
    if len(sequences) < tokens // length:
        raise InputError(
            f"the text has {sequences.size:,} tokens in whole sequences of {length}; lower extraction.tokens to that"
        )
    return rng.permutation(sequences)[: tokens // length]


def extract(
    text: Text, model: Path | Settings, settings: Settings, rng: np.random.Generator, twin: np.random.Generator | None
) -> dict[str, Moments]:
    from eigenlaw.representations.sites import transformer_blocks, transformer_sites
    from eigenlaw.representations.transformer import load_model, stream_activations, untrained_twin

    folder = folder_of(model)
    network = load_model(folder) if twin is None else untrained_twin(folder, int(twin.integers(2**63)))
    sequences = sample_sequences(text, settings["tokens"], settings["length"], rng)
    taps = transformer_sites(network, sorted({1, len(transformer_blocks(network)) // 2 + 1}))
    rows = len(sequences) * (settings["length"] - settings["skip_positions"])
    limits = {f"first_{rows >> halvings}": rows >> halvings for halvings in range(1, 7) if rows >> halvings >= 128}
    taps |= dict.fromkeys(limits, taps["final"])
    batches = np.array_split(sequences, min(len(sequences), max(1, sequences.size // _TOKENS_PER_BATCH)))
    label = f"{network.config.model_type}, {'trained' if twin is None else 'untrained'}"
    covariances = stream_activations(network, taps, progress(batches, label), settings["skip_positions"], limits)
    return {name: covariance.moments() for name, covariance in covariances.items()}


def diagonalise(moments: dict[str, Moments]) -> dict[str, Any]:
    spectra = {name: Covariance.from_moments(each).spectrum() for name, each in moments.items()}
    fewer = [spectra.pop(name) for name in reversed(moments) if name.startswith("first_")]
    final = moments["final"]
    scale = np.sqrt(np.maximum(np.diag(final.scatter), 1e-300))
    standardised = matrix_spectrum(final.scatter / np.outer(scale, scale), final.count)
    return {"sites": spectra, "fewer_rows": fewer, "standardised": standardised}
