"""The options of the random MLP whose spectra the theory gives."""

from dataclasses import dataclass

import numpy as np

from eigenlaw.base.errors import InputError
from eigenlaw.representations.activations import Activation, as_function

NORMS = ("none", "layer", "rms")
_NORM_NAMES = {"layer": "LayerNorm", "rms": "RMSNorm"}


@dataclass(frozen=True)
class Architecture:
    """The same options as `MLP` has, checked."""

    activation: Activation
    residual: bool = False
    norm: str = "none"
    scale: float = 1.0

    def __post_init__(self) -> None:
        as_function(self.activation)
        if not isinstance(self.residual, bool | np.bool_):
            raise InputError(f"residual must be True or False, not {self.residual!r}")
        if self.norm not in NORMS:
            raise InputError(f"norm must be 'none', 'layer' or 'rms', not {self.norm!r}")
        if not isinstance(self.scale, int | float | np.integer | np.floating) or not 1e-6 <= self.scale <= 1e6:
            raise InputError(f"scale must be a number from 1e-6 to 1e6, not {self.scale!r}")


def options_in_words(network: Architecture) -> list[str]:
    """The options that differ from those of a plain network, such as ["residual", "LayerNorm", "scale 2"]."""
    words = []
    if network.residual:
        words.append("residual")
    if network.norm != "none":
        words.append(_NORM_NAMES[network.norm])
    if network.scale != 1:
        words.append(f"scale {network.scale:g}")
    return words


def require_variation(variance: float, mean_square: float, layer: int) -> None:
    """Refuses a layer whose output has no variance that can be told from round-off."""
    if not np.isfinite(mean_square):
        raise InputError(f"layer {layer} overflows; use fewer layers, a smaller scale or a norm")
    if not variance > 1e-10 * mean_square:
        raise InputError(f"layer {layer} gives every input the same output; use fewer layers or another activation")
