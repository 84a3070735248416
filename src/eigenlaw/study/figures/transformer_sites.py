"""Spectra at four sites of a transformer, and the exponent at every layer."""

from collections.abc import Iterator

from eigenlaw.plots.style import GREY, colour, ramp
from eigenlaw.study.jobs.texts import subjects
from eigenlaw.study.jobs.transformers import SiteSpectra, require_site_window, site_spectra, site_window
from eigenlaw.study.kit import (
    About,
    Claim,
    Count,
    FitTable,
    Fraction,
    Positive,
    Sheet,
    Spectrum,
    Study,
)
from eigenlaw.study.shared_claims import lecture_exponent
from eigenlaw.study.shared_panels import estimates

ABOUT = About(
    title="Spectra inside a transformer",
    slides=("The final representation remains strongly anisotropic",),
    shows="Covariances pooled over positions: of the token embedding, inside the first and a middle MLP after the "
    "activation, and after the final norm. The lower row follows the residual stream from the first block's input "
    "(0), beside the same architecture untrained; the diamond is the state after the final norm. By default the first "
    "position of each sequence is left out, because in GPT-2 it carries one direction that dwarfs all others.",
)
LECTURE_ALPHAS = {"token embedding": 0.62, "first MLP": 0.75, "middle MLP": 0.68, "final": 0.68}


Results = dict[str, dict[str, SiteSpectra]]  # by subject, then "trained" or "untrained"


def needs(study: Study, *, first: Count, least_last: Count) -> Results:
    require_site_window(study, first, least_last)
    return {
        subject.name: {
            "trained": site_spectra(study, subject),
            "untrained": site_spectra(study, subject, trained=False),
        }
        for subject in subjects(study)
    }


def _named_sites(sites: dict[str, Spectrum]) -> dict[str, str]:
    mlps = [site for site in sites if site.startswith("mlp_")]
    return dict(zip(LECTURE_ALPHAS, ["token_embedding", mlps[0], mlps[-1], "final"], strict=True))


def fit(fits: FitTable, results: Results, *, first: Count, fraction: Fraction, least_last: Count) -> None:
    for name, twins in results.items():
        for state, result in twins.items():
            for site, spectrum in result["sites"].items():
                window = site_window(spectrum, first, fraction, least_last)
                fits.add_exponent(f"{name} {state} {site}", spectrum, window)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2 * len(results), columns=max(2, len(results)))
    for name, twins in results.items():
        sites = twins["trained"]["sites"]
        panel = sheet.panel(f"{name}, n = {sites['final'].n_samples:,}", y="λⱼ / trace")
        for (words, site), shade in zip(_named_sites(sites).items(), ramp(4), strict=True):
            key = f"{name} trained {site}"
            panel.spectrum(f"{fits.label(key, words)}, {fits.ranks(key)}", sites[site], shade, over="trace")
        panel.window(fits.window(f"{name} trained final"), "narrowest window")
    for name, twins in results.items():
        stream = ["embedding", *(site for site in twins["trained"]["sites"] if site.startswith("layer_"))]
        panel = sheet.panel(f"{name}, by layer", "layer", f"α, {fits.ranks(f'{name} trained final')}", log="")
        for state, shade in (("trained", colour(name)), ("untrained", GREY)):
            alphas = [fits.estimate(f"{name} {state} {site}") for site in stream]
            estimates(panel, state, range(len(stream)), alphas, shade)
            final = fits.estimate(f"{name} {state} final")
            band = ([final.low], [final.high])
            panel.points(
                f"{state}, after the final norm", [len(stream) - 0.6], [final.value], shade, band=band, marker="D"
            )
        panel.whole_ticks()


def claims(results: Results, fits: FitTable, *, lecture: Positive) -> Iterator[Claim]:
    for name, twins in results.items():
        for words, site in _named_sites(twins["trained"]["sites"]).items():
            id, what = f"lecture.{name}.{words.lower().replace(' ', '_')}", f"In {name}, the {words} site"
            yield lecture_exponent(id, what, fits, f"{name} trained {site}", LECTURE_ALPHAS[words], lecture)
