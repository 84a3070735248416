"""Equal spectra, different structure."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypedDict

import numpy as np

from eigenlaw.plots.style import BLUE, GREY, ORANGE, RED, colour
from eigenlaw.study.jobs.eigenvectors import (
    LeadingTokens,
    Overlaps,
    Rotated,
    layer_overlaps,
    leading_tokens,
    rotated_contexts,
)
from eigenlaw.study.jobs.embeddings import trained_embedding
from eigenlaw.study.jobs.texts import subjects, tokens
from eigenlaw.study.jobs.training import weights
from eigenlaw.study.jobs.transformers import site_spectra
from eigenlaw.study.kit import (
    RNG,
    About,
    Answer,
    Claim,
    Cost,
    Count,
    Estimate,
    Factor,
    FitTable,
    Fraction,
    Sheet,
    Study,
    at_least,
    at_most,
    most,
)
from eigenlaw.study.wording import spread

ABOUT = About(
    title="What eigenvectors add",
    slides=("The spectrum is a useful first coordinate system",),
    question="What does a spectrum leave out?",
    shows="Top: rotary position encoding (RoPE) and a random rotation of the whole window leave the context spectrum "
    "as it is. RoPE keeps the size of each block but turns it; the random rotation also erases the decay with lag. "
    "Bottom: the tokens that supply most of the variance along the leading directions of the token covariance, "
    "coloured by their side of the mean, and how much of the residual stream's leading subspace two layers share, "
    "with the untrained twin as the control.",
    limits="Equal spectra under a rotation are an identity, checked here and not discovered. Loadings weigh tokens by "
    "frequency, so they say what carries variance, not what a direction means. Overlaps come from one model and one "
    "untrained twin.",
)
_DIRECTIONS, _TOKENS = 8, 4
SHADES = {"plain": GREY, "RoPE": BLUE, "random rotation": ORANGE}
State = Literal["trained", "untrained"]


class Results(TypedDict):
    contexts: dict[str, list[Rotated]]
    tokens: LeadingTokens
    overlaps: Overlaps
    model: str


def needs(study: Study, *, draws: Count, subspace: Annotated[Count, most(64)]) -> Results:
    main, contexts = subjects(study)[0], study.shared["contexts"]
    text, table = tokens(study, main), trained_embedding(study, main)
    trained, untrained = site_spectra(study, main), site_spectra(study, main, trained=False)
    return {
        "contexts": study.job("spectra", "rotations", rotated_contexts, Cost(15))(
            text, table, contexts["length"], contexts["projection"], draws, RNG
        ),
        "tokens": study.job("spectra", "leading_tokens", leading_tokens)(
            text, table, weights(study, main), _DIRECTIONS, _TOKENS
        ),
        "overlaps": study.job("spectra", "layer_overlaps", layer_overlaps)(trained, untrained, subspace),
        "model": main.name,
    }


def fit(fits: FitTable, results: Results) -> None:
    for name, draws in results["contexts"].items():
        fits.add_exponent(name, [each["spectrum"] for each in draws], None)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(6)
    spectra = sheet.panel("One context spectrum")
    sizes = sheet.panel("Size of the blocks", "lag", "‖Γ_ab‖ / √(‖Γ_aa‖ ‖Γ_bb‖)", log="x")
    turned = sheet.panel("Direction of the blocks", "lag", "cosine with the plain block", log="")
    for (name, draws), style in zip(results["contexts"].items(), ("-", "--", ":"), strict=True):
        lags = np.arange(len(draws[0]["similarity"]))
        spectra.spectrum(fits.label(name), [each["spectrum"] for each in draws], SHADES[name], style)
        sizes.draws(name, lags[1:], [each["coupling"] for each in draws], SHADES[name], style)
        turned.draws(name, lags, [each["similarity"] for each in draws], SHADES[name], style)
    spectra.window(fits.window("plain"))
    turned.whole_ticks()
    panel = sheet.panel(
        f"{results['model']}: leading tokens", "tokens, with their share of the eigenvalue", "eigenvector", log=""
    )
    shares = results["tokens"]["shares"]
    panel.words([[_shown(word) for word in row] for row in results["tokens"]["words"]], shares, (BLUE, RED))
    overlaps = results["overlaps"]
    panel = sheet.panel(f"{results['model']}: top {overlaps['rank']} directions", "layer", "layer", log="")
    panel.heatmap("overlap", overlaps["trained"], (0, 1), log=False, first=0)
    panel = sheet.panel("Overlap with the last layer", "layer", "overlap", log="")
    shades: dict[State, str] = {"trained": colour(results["model"]), "untrained": GREY}
    for state, shade in shades.items():
        panel.line(state, range(len(overlaps[state])), overlaps[state][-1], shade, "o-")
    panel.level("unrelated subspaces", overlaps["chance"])
    panel.whole_ticks()


def _shown(word: str) -> str:
    """Spaces and control characters become visible."""
    text = word.encode("unicode_escape").decode().replace(" ", "␣")
    return text if len(text) <= 7 else text[:6] + "…"


def _similarity(results: Results, name: str) -> Estimate:
    return Estimate.of(each["similarity"][1:].mean() for each in results["contexts"][name])


def _share(results: Results) -> float:
    return float(np.abs(results["tokens"]["shares"][0]).sum())


def _neighbours(results: Results, state: State) -> float:
    return float(np.diagonal(results["overlaps"][state], 1).mean())


def claims(
    results: Results, fits: FitTable, *, similarity: Fraction, token_share: Fraction, chance_factor: Factor
) -> Iterator[Claim]:
    for name, id in (("RoPE", "rope"), ("random rotation", "random")):
        pairs = zip(results["contexts"]["plain"], results["contexts"][name], strict=True)
        error = max(
            np.abs(a["spectrum"].eigenvalues - b["spectrum"].eigenvalues).max() / a["spectrum"].eigenvalues[0]
            for a, b in pairs
        )
        yield at_most(f"spectrum.{id}", f"Under {name} the spectrum stays (largest change over λ₁).", error, 1e-9)
        statement = f"Under {name} the blocks between positions move (their mean cosine with the plain ones)."
        yield at_most(f"blocks.{id}", statement, _similarity(results, name), similarity)
    statement = f"{_TOKENS} tokens supply much of the top eigenvalue of the token covariance (their share)."
    yield at_least("tokens", statement, _share(results), token_share)
    statement = "Neighbouring layers share their leading subspace (mean overlap, over that of unrelated ones)."
    yield at_least("layers", statement, _neighbours(results, "trained") / results["overlaps"]["chance"], chance_factor)


def answer(results: Results, fits: FitTable) -> Answer:
    overlaps, words = results["overlaps"], ", ".join(f"“{_shown(word)}”" for word in results["tokens"]["words"][0])
    return Answer(
        f"RoPE turns context blocks to cosine {_similarity(results, 'RoPE').value:.2f}",
        f"The blocks' mean cosine with the plain ones is {_similarity(results, 'RoPE')} under RoPE and "
        f"{_similarity(results, 'random rotation')} under a random rotation. "
        f"{spread(len(results['contexts']['plain']))} "
        f"The tokens {words} supply {_share(results):.0%} of the top eigenvalue. Neighbouring layers overlap by "
        f"{_neighbours(results, 'trained'):.2f} ({_neighbours(results, 'untrained'):.2f} untrained), and the first and "
        f"last by {overlaps['trained'][0, -1]:.2f} ({overlaps['untrained'][0, -1]:.2f} untrained), where unrelated "
        f"subspaces have {overlaps['chance']:.2f}.",
    )
