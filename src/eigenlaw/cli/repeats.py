"""Reading the files of `eigenlaw fit --repeats`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenlaw.base.errors import InputError
from eigenlaw.fits.signal import signal_spectrum
from eigenlaw.readers.files import FileRows
from eigenlaw.readers.limits import gathered
from eigenlaw.readers.opening import blamed_on
from eigenlaw.readers.reading import Reading, Source
from eigenlaw.spectra.spectrum import Spectrum

_NOT_FOR_REPEATS = ("unique", "no_center", "n_samples", "dim", "keep_order", "absolute", "row")


def read_signal(paths: list[Path], options: Namespace) -> tuple[Spectrum, list[Source]]:
    """From one file for each repeat, or from one array (repeats, stimuli, features)."""
    clashes = [name for name in _NOT_FOR_REPEATS if getattr(options, name)]
    if clashes := clashes + ["kind"] * (options.kind not in (None, "samples")):
        raise InputError(
            f"--repeats reads responses and removes their mean; leave out --{clashes[0].replace('_', '-')}"
        )
    reading = Reading.of(options)
    rows = FileRows(paths, replace(reading, feature_axis=-1) if reading.feature_axis is None else reading)
    responses = gathered(iter(rows), "repeats", 0)
    first, counts = rows.sources[0], [source.n_samples for source in rows.sources]
    with blamed_on(paths[0]):
        if len(paths) == 1:
            if len(first.sample_axes) != 2 or options.mask not in (None, "none"):
                raise InputError(
                    "--repeats takes one file for each repeat, or one array (repeats, stimuli, features) without a mask"
                )
            counts = [first.shape[first.sample_axes[1]]] * first.shape[first.sample_axes[0]]
        if len(set(counts)) > 1 or sum(counts) != len(responses):
            sizes = ", ".join(f"{source.n_samples:,}" for source in rows.sources)
            raise InputError(f"every repeat needs one row for each stimulus, but the rows read number {sizes}")
        spectrum = signal_spectrum(np.split(responses, len(counts)))
    return replace(spectrum, notes=(*rows.notices, *spectrum.notes)), rows.sources
