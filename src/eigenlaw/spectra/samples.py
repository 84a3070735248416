"""The spectrum of samples, in one call."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from eigenlaw.base.errors import InputError
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.spectrum import Spectrum


def spectrum(
    data: Any, *, mask: Any = None, center: bool = True, precision: Literal["auto", "double"] = "auto"
) -> Spectrum:
    """The covariance spectrum (divisor n − 1) of an array or tensor (..., D), or of an iterable of such batches.

    `mask` (...) selects rows; for batches it is an iterable with one mask for each.
    """
    covariance = Covariance(center=center, precision=precision)
    if _is_one_batch(data):
        covariance.update(data, mask)
    elif isinstance(data, str) or not isinstance(data, Iterable):
        raise InputError(f"the data must be an array, a tensor or an iterable of batches, not {type(data).__name__}")
    elif mask is None:
        for batch in data:
            covariance.update(batch)
    else:
        for batch, keep in zip(data, mask, strict=True):
            covariance.update(batch, keep)
    return covariance.spectrum()


def _is_one_batch(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return len(data) > 0 and np.ndim(data[0]) < 2
    return hasattr(data, "shape")
