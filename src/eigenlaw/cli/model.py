"""`eigenlaw model`."""

import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Mapping

from eigenlaw.base.device import on_device
from eigenlaw.base.errors import InputError
from eigenlaw.base.extras import require_extra
from eigenlaw.base.notes import Note
from eigenlaw.base.progress import progress
from eigenlaw.cli.measure_model import measure
from eigenlaw.cli.model_report import write_page
from eigenlaw.cli.outputs import as_json, require_folder, staged, write_tables
from eigenlaw.cli.summary import Summary, warnings_json
from eigenlaw.spectra.spectrum import Spectrum


def run(options: Namespace) -> None:
    require_extra("models", "measuring a model")
    require_folder(options.out)
    with on_device(options.device):
        result = measure(options)
        states = {
            state: {name: _summarise(name, spectra[name], options) for name in progress(spectra, "fits")}
            for state, spectra in result.spectra.items()
        }
    rows = {
        name + "_untrained" * (state != "trained"): each for state in states for name, each in states[state].items()
    }
    warnings = [*dict.fromkeys(result.notices), *_grouped_warnings(rows)]
    content = {
        "model": options.model,
        "commit": result.commit,
        "text": str(options.text),
        "text_tokens": result.tokens,
        "length": result.length,
        **{key: getattr(options, key) for key in ("skip_positions", "context_length", "projection", "seed")},
        "spectra": {name: summary.as_json() for name, summary in states["trained"].items()},
        "untrained": {name: summary.as_json() for name, summary in states.get("untrained", {}).items()} or None,
        **warnings_json(warnings),
    }
    if options.out:
        with staged(options.out) as folder:
            for name, summary in rows.items():
                summary.spectrum.save(folder / "spectra" / f"{name}.npz")
            write_tables(folder, rows, content)
            write_page(folder, content, states)
    if options.json:
        print(as_json(content))
        return
    print(f"{options.model} on {options.text} ({result.tokens:,} tokens)\n")
    width = max(map(len, rows))
    print(f"{'spectrum':{width}}  {'n':>7}  {'D':>6}  {'alpha [95%]':20}  {'ranks':9}  crossover")
    for name, each in rows.items():
        sizes, ranks = (
            f"{each.spectrum.n_samples or 'exact':>7}  {each.spectrum.dim:6}",
            "{}–{}".format(*each.fit.ranks),
        )
        print(f"{name:{width}}  {sizes}  {each.alpha:20}  {ranks:9}  {each.regimes}")
    print("", *(f"warning: {warning}" for warning in warnings), sep="\n")
    print(f"report: {options.out / 'report.html'}" if options.out else "--out DIR saves the spectra and an HTML report")


def _summarise(name: str, spectrum: Spectrum, options: Namespace) -> Summary:
    """Exact spectra have no sampling to correct, whatever method the layers take."""
    method = None if options.method == "corrected" else options.method
    try:
        return Summary.of(spectrum, options.ranks, method)
    except InputError as error:
        raise InputError(f"the spectrum {name!r}: {error}; give more text, or another --ranks") from error


def _grouped_warnings(rows: Mapping[str, Summary]) -> list[Note]:
    """One line for each kind of warning, with the numbers of its first spectrum."""
    kinds = defaultdict(list)
    for name, summary in rows.items():
        for warning in summary.warnings:
            kinds[re.sub(r"\d[\d,.]*", "", warning)].append((name, warning))
    return [
        Note(warning.code, f"{name}: {warning}" + f" (likewise in {len(rest)} more)" * bool(rest))
        for (name, warning), *rest in kinds.values()
    ]
