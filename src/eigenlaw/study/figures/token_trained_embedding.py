"""The token spectrum under trained embeddings."""

from collections.abc import Iterator

from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import INK, colour
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study import schema
from eigenlaw.study.catalogue import About
from eigenlaw.study.claims import Claim
from eigenlaw.study.engine.job import Results, Settings, Study
from eigenlaw.study.fit_table import FitTable
from eigenlaw.study.jobs.embeddings import embedded, one_hot, trained_embedding
from eigenlaw.study.jobs.texts import subjects, tokens
from eigenlaw.study.limits import require_window
from eigenlaw.study.shared_claims import lecture_exponent, two_regimes
from eigenlaw.study.shared_panels import mark_crossover

ABOUT = About(
    title="Trained embeddings reshape the token spectrum",
    slides=("Zipf frequencies determine token covariance",),
    shows="The same covariance, Eᵀ(diag p − ppᵀ)E, for each model's own table and tokens, divided by its trace. The "
    "lecture's window lies close to the table's width, where any spectrum falls away, so that exponent depends "
    "strongly on the width. A narrower table gets the window scaled to it, and is then not compared with the lecture.",
)
SCHEMA = schema.entry(fit={"window": schema.WINDOW, "window_width": schema.COUNT}, claims={"lecture": schema.POSITIVE})
LECTURE_ALPHA, LECTURE_WINDOW = 2.14, (100, 700)


def needs(study: Study, measure: Settings) -> Results:
    settings = study.config["token_trained_embedding"]["fit"]
    require_window("token_trained_embedding.fit.window", settings["window"], settings["window_width"])
    return {
        subject.name: {
            "spectrum": embedded(study, tokens(study, subject), trained_embedding(study, subject)),
            "one_hot": one_hot(study, tokens(study, subject)),
        }
        for subject in subjects(study)
    }


def fit(fits: FitTable, results: Results, settings: Settings) -> None:
    for name, result in results.items():
        scale = min(1, result["spectrum"].rank / settings["window_width"])
        window = [max(1, round(rank * scale)) for rank in settings["window"]]
        fits.add_exponent(name, result["spectrum"], window)
        fits.add_crossover(name, result["spectrum"], (1, window[1]))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results))
    for name, result in results.items():
        panel = sheet.panel(f"{name}, width {result['spectrum'].dim}", y="λⱼ / trace")
        panel.spectrum(fits.label(name, "trained embedding"), result["spectrum"], colour(name), normalise=True)
        frequencies = result["one_hot"]["frequencies"].eigenvalues
        panel.spectrum("sorted frequencies p", Spectrum(frequencies[: result["spectrum"].dim]), INK, "--")
        mark_crossover(panel, fits, name, colour(name))
        panel.window(fits.window(name))


def claims(results: Results, fits: FitTable, criteria: Settings) -> Iterator[Claim]:
    for name in results:
        what = f"The token spectrum of {name}"
        claim = lecture_exponent(f"lecture.{name}", f"{what}'s tail", fits, name, LECTURE_ALPHA, criteria["lecture"])
        yield claim.unless(fits.window(name) != LECTURE_WINDOW, "not the lecture's ranks, 100–700")
        yield two_regimes(f"crossover.{name}", what, fits, name)
