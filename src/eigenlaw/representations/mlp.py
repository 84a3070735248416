"""A deep MLP with Gaussian weights."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch

from eigenlaw.base.arrays import Array
from eigenlaw.spectra.covariance import Covariance

ACTIVATIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "linear": lambda z: z,
    "relu": torch.relu,
    "tanh": torch.tanh,
    "erf": torch.erf,
    "gelu": torch.nn.functional.gelu,
}


class MLP(torch.nn.Module):
    """H⁰ = X and Hˡ = f(Hˡ⁻¹ Wˡ), with no biases."""

    def __init__(self, dim: int, width: int, depth: int, activation: str, rng: np.random.Generator) -> None:
        super().__init__()
        self.activation = ACTIVATIONS[activation]
        draws = [rng.standard_normal((n, width), dtype=np.float32) for n in [dim] + [width] * (depth - 1)]
        self.weights = torch.nn.ParameterList(torch.from_numpy(draw) for draw in draws)

    @torch.no_grad()
    def calibrate(self, x: torch.Tensor) -> None:
        """Rescales each layer so that its pre-activations have mean square 1 on `x`.

        At torch's default scale tanh is almost linear, and a preserved spectrum would be an artefact.
        """
        for weight in self.weights:
            weight /= (x @ weight).square().mean().sqrt()
            x = self.activation(x @ weight)

    def states(self, x: torch.Tensor) -> Iterator[torch.Tensor]:
        """H⁰, H¹, …, each (n, features)."""
        yield x
        for weight in self.weights:
            x = self.activation(x @ weight)
            yield x


@torch.no_grad()
def layer_covariances(mlp: MLP, batches: Iterable[Array]) -> list[Covariance]:
    """Σ_0 (the input's) to Σ_depth. The rows are independent and many, so they are not split into groups."""
    covariances = [Covariance(groups=1) for _ in range(len(mlp.weights) + 1)]
    for batch in batches:
        for covariance, state in zip(covariances, mlp.states(torch.from_numpy(batch)), strict=True):
            covariance.update(state)
    return covariances
