"""Deep random MLPs with residual connections, normalisation and other weight scales."""

from collections.abc import Iterator

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import BLUE, BROWN, GREY, INK, PURPLE, SKY, colour, spare
from eigenlaw.study import schema
from eigenlaw.study.catalogue import OPEN_QUESTIONS, About, Answer
from eigenlaw.study.claims import Claim, within
from eigenlaw.study.engine.job import Results, Settings, Study
from eigenlaw.study.figures.mlp_depth import drift
from eigenlaw.study.fit_table import Estimate, FitTable
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.jobs.mlps import mlp_layers
from eigenlaw.study.limits import require, require_window
from eigenlaw.study.shared_panels import estimates
from eigenlaw.study.wording import span, spread

ABOUT = About(
    title="Depth, residuals and norms",
    slides=("One-block stability can propagate through depth", OPEN_QUESTIONS),
    question="A small change in each block can add up. Which architectures keep the input's exponent through depth?",
    shows="One random MLP with options, on Gaussian inputs. Within a seed every variant has the same weights and rows. "
    "The scale is the root mean square of the pre-activations (1 unless named), a norm acts before each layer and has "
    "no gain, and each residual branch adds the input's variance. The linear network is the control: its drift comes "
    "from finite width alone.",
    limits="Untrained networks at one width, without biases. Depth over width matters, as the control shows, and α "
    "describes the window only: deep spectra bend.",
)
SCHEMA = schema.entry(
    measure={
        "variants": schema.several(
            schema.exactly(
                name=schema.NAME,
                activation=schema.MLP_ACTIVATION,
                residual={"type": "boolean"},
                norm={"enum": ["none", "layer", "rms"]},
                scale=schema.POSITIVE,
            )
            | {"required": ["name", "activation"]}
        ),
        **dict.fromkeys(("width", "depth", "samples", "draws"), schema.COUNT),
    },
    fit={"window": schema.WINDOW},
    claims={"exponent": schema.POSITIVE},
)


def needs(study: Study, measure: Settings) -> Results:
    variants: dict[str, Settings] = {
        each["name"]: {key: each[key] for key in each if key != "name"} for each in measure["variants"]
    }
    require(len(variants) == len(measure["variants"]), "depth_variants.measure.variants", "each name may appear once")
    window = study.config["depth_variants"]["fit"]["window"]
    require_window("depth_variants.fit.window", window, min(measure["width"], measure["samples"] - 1))
    layers = sorted({0, measure["depth"], *log_spaced(1, measure["depth"], 5).tolist()})
    inputs = gaussian_input(study, measure["width"])
    return {
        "spectra": mlp_layers(study, "mlp_variants", inputs, variants, measure, layers),
        "layers": layers,
        "activations": {name: options["activation"] for name, options in variants.items()},
    }


def fit(fits: FitTable, results: Results, settings: Settings) -> None:
    for name, draws in results["spectra"].items():
        for layer, spectra in zip(results["layers"], zip(*draws, strict=True), strict=True):
            fits.add_exponent(f"{name} layer {layer}", spectra, settings["window"])


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    layers, kinds = results["layers"], results["activations"]
    families = [kind for kind in dict.fromkeys(kinds.values()) if kind != "linear"] or ["linear"]
    sheet.layout(2 * len(families), columns=2)
    for family in families:
        own = [name for name, kind in kinds.items() if kind == family]
        shades = dict(zip(own, [colour(family), BLUE, PURPLE, SKY, INK, BROWN, *map(spare, own)], strict=False))
        shades |= {name: GREY for name, kind in kinds.items() if kind == "linear"}
        key = f"{own[0]} layer 0"
        depth = sheet.panel(f"{family}, by depth", "layer", f"α, {fits.ranks(key)}", log="")
        spectra = sheet.panel(f"{family}, layer {layers[-1]}", y="λⱼ / trace")
        for name, shade in shades.items():
            estimates(depth, name, layers, [fits.estimate(f"{name} layer {layer}") for layer in layers], shade)
            last = [draw[-1] for draw in results["spectra"][name]]
            spectra.spectrum(fits.label(f"{name} layer {layers[-1]}", name), last, shade, normalise=True)
        depth.level("input", fits.estimate(key).value)
        depth.whole_ticks()
        spectra.window(fits.window(key))
        spectra.ax.set_ylim(max(1e-7, spectra.ax.get_ylim()[0]), 1)


def _drifts(results: Results, fits: FitTable) -> dict[str, Estimate]:
    depth = results["layers"][-1]
    return {name: drift(fits, name, depth) for name in results["spectra"]}


def claims(results: Results, fits: FitTable, criteria: Settings) -> Iterator[Claim]:
    for name, change in _drifts(results, fits).items():
        statement = f"{name} keeps the input's exponent to layer {results['layers'][-1]} (change in α)."
        yield within(f"preserved.{name}", statement, change, 0, criteria["exponent"])


def answer(results: Results, fits: FitTable) -> Answer:
    drifts, depth = _drifts(results, fits), results["layers"][-1]
    ordered = sorted(drifts, key=lambda name: abs(drifts[name].value))
    listing = "; ".join(f"{name} {drifts[name]:+.2f}" for name in ordered)
    return Answer(
        f"by layer {depth}, α moves by {span((each.value for each in drifts.values()), '+.2f')}; "
        f"least for {ordered[0]}",
        f"The change in α from the input to layer {depth}, smallest first: {listing}. "
        f"{spread(len(results['spectra'][ordered[0]]))}",
    )
