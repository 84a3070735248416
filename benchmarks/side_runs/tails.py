"""The table of checks in "Which activations keep the exponent"."""

from pathlib import Path

import numpy as np

from benchmarks.side_runs.common import show, side_stream
from eigenlaw.study.jobs.tails import unexplained
from eigenlaw.theory.unexplained import tail_exponents


def show_tails(activations: list[str], alpha: float, widths: list[int], dim: int, variance: float = 1) -> None:
    """Prints η at each width, for one draw of weights on the input's first `dim` coordinates."""
    label = f"α = {alpha}, {dim} drawn coordinates, input variance {variance}"
    found = unexplained(activations, alpha, dim, variance, 2 * max(widths), side_stream(label))
    for name, variances in found.items():
        betas = zip(tail_exponents(variances, np.array(widths)), widths, strict=True)
        show(f"{label}, {name}", ", ".join(f"{beta:.3f} at width {width}" for beta, width in betas))


def run(results: Path) -> None:
    show_tails(["y^2", "relu", "step", "erf", "gelu"], 4, [1024, 4096], 8192)
    show_tails(["y^2", "relu", "step"], 1.31, [1024, 4096], 8192)
    for alpha in (3, 1.7):
        show_tails(["y^2", "relu", "step"], alpha, [32, 512], 2048)
    for dim in (256, 8192):
        show_tails(["relu"], 2.5, [1024], dim)
    for variance in (0.25, 4):
        show_tails(["erf", "gelu"], 2.5, [1024], 4096, variance)
