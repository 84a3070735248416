"""A deep MLP with Gaussian weights."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from eigenlaw.base.arrays import Array
from eigenlaw.base.device import torch_device
from eigenlaw.representations.activations import Function, as_function
from eigenlaw.spectra.covariance import Covariance

Map = Callable[[torch.Tensor], torch.Tensor]

# In place where torch can: fresh memory for each layer costs a third as much as its matrix product.
ACTIVATIONS: dict[str, Map] = {
    "linear": lambda z: z,
    "relu": torch.relu_,
    "tanh": torch.tanh_,
    "erf": torch.erf_,
    "gelu": functional.gelu,
}
NORMS: dict[str, Map] = {
    "none": lambda h: h,
    "layer": lambda h: functional.layer_norm(h, h.shape[-1:], eps=1e-12),
    "rms": lambda h: functional.rms_norm(h, h.shape[-1:], eps=1e-12),
}


class MLP(torch.nn.Module):
    """H⁰ = X and Hˡ = f(N(Hˡ⁻¹) Wˡ), with no biases and a `norm` N that has no gain.

    With `residual`, Hˡ = Hˡ⁻¹ + gˡ f(N(Hˡ⁻¹) Wˡ) wherever the widths agree.
    """

    def __init__(
        self,
        dim: int,
        width: int,
        depth: int,
        activation: str,
        rng: np.random.Generator,
        *,
        residual: bool = False,
        norm: str = "none",
        scale: float = 1.0,
    ) -> None:
        super().__init__()
        self.activation = ACTIVATIONS.get(activation) or _through_numpy(as_function(activation))
        self.norm, self.residual, self.scale = NORMS[norm], residual, scale
        draws = [rng.standard_normal((n, width), dtype=np.float32) for n in [dim] + [width] * (depth - 1)]
        self.weights = torch.nn.ParameterList(torch.from_numpy(draw) for draw in draws)
        self.gains = [1.0] * depth
        self.to(torch_device())

    @torch.no_grad()
    def calibrate(self, x: torch.Tensor) -> None:
        """Rescales each layer so that its pre-activations have root mean square `scale` on `x`.

        At torch's default scale tanh is almost linear, and a preserved spectrum would be an artefact. Each residual
        branch gets the variance that the stream starts with.
        """
        variance = _variance(x)
        for layer, weight in enumerate(self.weights):
            z = self.norm(x) @ weight
            factor = self.scale / z.square().mean().sqrt()
            weight *= factor
            branch = self.activation(z.mul_(factor))
            if self.residual:
                variance = variance if branch.shape == x.shape else _variance(branch)
                self.gains[layer] = float((variance / _variance(branch)).sqrt())
            x = self._join(layer, x, branch)

    def states(self, x: torch.Tensor) -> Iterator[torch.Tensor]:
        """H⁰, H¹, …, each (n, features)."""
        yield x
        for layer in range(len(self.weights)):
            x = self._join(layer, x, self.activation(self.norm(x) @ self.weights[layer]))
            yield x

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return list(self.states(x))[-1]

    def _join(self, layer: int, x: torch.Tensor, branch: torch.Tensor) -> torch.Tensor:
        return x.add(branch, alpha=self.gains[layer]) if self.residual and branch.shape == x.shape else branch


def _variance(rows: torch.Tensor) -> torch.Tensor:
    """Summed over the columns."""
    return (rows - rows.mean(dim=0)).square_().sum() / (len(rows) - 1)


def _through_numpy(function: Function) -> Map:
    """A user's own activation. Its gradient is a central difference in double precision."""

    def activation(z: torch.Tensor) -> torch.Tensor:
        y = z.detach().cpu().numpy().astype(np.float64)
        value = torch.from_numpy(np.array(function(y.copy()), dtype=np.float64)).to(z)
        if not z.requires_grad:
            return value
        slope = np.subtract(function(y + 1e-6), function(y - 1e-6), dtype=np.float64) / 2e-6
        return value + (z - z.detach()) * torch.from_numpy(slope).to(z)

    return activation


def as_input(rows: Array) -> torch.Tensor:
    return torch.from_numpy(rows).to(torch_device())


@torch.no_grad()
def layer_covariances(mlp: MLP, batches: Iterable[Array], layers: Sequence[int] | None = None) -> list[Covariance]:
    """Σ_ℓ for each of `layers`, by default from 0 (the input) to the last.

    The rows are independent and many, so they are not split into groups.
    """
    covariances = {layer: Covariance(groups=1) for layer in layers or range(len(mlp.weights) + 1)}
    for batch in batches:
        for layer, state in enumerate(mlp.states(as_input(batch))):
            if layer in covariances:
                covariances[layer].update(state)
    return list(covariances.values())
