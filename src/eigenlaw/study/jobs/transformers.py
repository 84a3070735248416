"""Spectra at the sites of a transformer, trained or untrained."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.errors import InputError
from eigenlaw.base.progress import progress
from eigenlaw.base.storage import Types, read
from eigenlaw.data.text import Text
from eigenlaw.representations.sequences import PAD, batches_of, sample_sequences
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.groups import Groups
from eigenlaw.spectra.moments import Moments
from eigenlaw.spectra.solve import leading_directions
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.engine.job import Cost, Job, Output, Settings, Study, threads_for
from eigenlaw.study.jobs.texts import Subject, folder_of, tokens
from eigenlaw.study.jobs.training import weights
from eigenlaw.study.limits import require

_DIRECTIONS = 64


def extraction_settings(study: Study, subject: Subject) -> dict[str, int]:
    settings = dict(study.config["extraction"])
    if subject.trained_here:
        settings["length"] = min(settings["length"], study.config["training"]["length"])
    require(settings["skip_positions"] < settings["length"], "extraction.skip_positions", "leaves no position")
    enough = settings["tokens"] >= settings["length"] * settings["shards"]
    require(enough, "extraction.tokens", "is less than one sequence for each shard")
    return settings


def activations(study: Study, subject: Subject, *, trained: bool = True) -> list[Job]:
    """One job for each shard of the sequences."""
    settings, name = extraction_settings(study, subject), f"activations_{subject.name}{'' if trained else '_untrained'}"
    seconds = settings["tokens"] / settings["shards"] / (3000 if subject.trained_here else 250)
    return [
        study.job(
            "representations",
            f"{name}_shard{shard}",
            extract,
            cost=Cost(seconds, 1500 if subject.trained_here else 3500, threads_for(seconds), accelerated=True),
            text=tokens(study, subject),
            model=weights(study, subject),
            settings=settings,
            shard=shard,
            rng=study.stream(f"sequences_{subject.name}"),  # twins and shards split the same sequences
            twin=None if trained else study.stream(f"twin_{subject.name}"),
        )
        for shard in range(settings["shards"])
    ]


def site_spectra(study: Study, subject: Subject, *, trained: bool = True) -> Job:
    """Holds `sites` (see `representations.sites`), `fewer_rows` and `standardised`, both of the final site, and the
    leading `directions` of the residual stream at each layer."""
    shards = activations(study, subject, trained=trained)
    name, cost = shards[0].name.removesuffix("_shard0"), Cost(5 if subject.trained_here else 50, 3500, accelerated=True)
    return study.job("spectra", name, diagonalise, cost=cost, shards=[Output(shard) for shard in shards])


def extract(
    text: Text,
    model: Path | Settings,
    settings: Settings,
    shard: int,
    rng: np.random.Generator,
    twin: np.random.Generator | None,
) -> dict[str, Any]:
    from eigenlaw.representations.sites import transformer_blocks, transformer_sites
    from eigenlaw.representations.tokenizing import load_tokenizer, special_frame
    from eigenlaw.representations.transformer import load_model, stream_activations, untrained_twin

    folder = folder_of(model)
    network = load_model(folder) if twin is None else untrained_twin(folder, int(twin.integers(2**63)))
    frame = special_frame(load_tokenizer(folder))
    length = min(settings["length"], int(getattr(network.config, "max_position_embeddings", 0) or settings["length"]))
    if length < settings["length"] or len(text.tokens) < settings["tokens"]:
        print(f"reading at most the text's {len(text.tokens):,} tokens, in sequences of {length}", file=sys.stderr)
    sequences = sample_sequences(text, settings["tokens"], length - len(frame), rng)
    if len(sequences) < settings["shards"]:
        raise InputError(f"the text makes only {len(sequences)} sequences; lower extraction.shards to that")
    sequences = np.array_split(sequences, settings["shards"])[shard]
    taps = transformer_sites(network, [] if twin else sorted({1, len(transformer_blocks(network)) // 2 + 1}))
    sites, rows = list(taps), int((sequences[:, settings["skip_positions"] :] != PAD).sum())
    sizes = [rows >> halvings for halvings in range(6, 0, -1) if rows >> halvings >= 128 and not (twin or shard)]
    limits = {f"first_{size}": size for size in sizes}
    taps |= dict.fromkeys(limits, taps["final"])
    label = f"{network.config.model_type}, {'trained' if twin is None else 'untrained'}"
    batches = progress(batches_of(sequences), label)
    covariances = stream_activations(network, taps, batches, settings["skip_positions"], limits, frame)
    return {
        "sites": {site: covariances.pop(site).parts() for site in sites},
        "fewer_rows": [covariances[name].spectrum() for name in limits],
    }


def diagonalise(shards: list[Path]) -> dict[str, Any]:
    types: Types = {"PackedMoments": Moments.unpack, "Spectrum": Spectrum, "Groups": Groups}
    first = read(shards[0], types)
    covariances = {site: Covariance.from_parts(parts) for site, parts in first.pop("sites").items()}
    for path in shards[1:]:
        for site, parts in read(path, types)["sites"].items():
            covariances[site].merge(Covariance.from_parts(parts))
    scale = np.sqrt(np.maximum(np.diag(covariances["final"].matrix), 1e-300))
    standardised = [
        replace(part, mean=part.mean / scale, scatter=part.scatter / np.outer(scale, scale), norms=0 * part.norms)
        for part in covariances["final"].parts()
    ]
    stream = [site for site in covariances if site == "embedding" or site.startswith("layer_")]
    return {
        "sites": {site: covariance.spectrum() for site, covariance in covariances.items()},
        "fewer_rows": first["fewer_rows"],
        "standardised": Covariance.from_parts(standardised).spectrum(),
        "directions": [leading_directions(covariances[site].matrix, _DIRECTIONS) for site in stream],
    }
