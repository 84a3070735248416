"""Running a fixed probe through a model that is being trained, and leaving no trace."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from eigenlaw.base.errors import InputError

Batch = tuple[tuple[Any, ...], dict[str, Any]]  # positional and keyword arguments


def probe_batches(probe: Any) -> list[Batch]:
    """Copies, so that neither a loader that shuffles nor a buffer that is reused changes the probe."""
    single = isinstance(probe, torch.Tensor | np.ndarray | tuple | Mapping) or not isinstance(probe, Iterable)
    batches = [_arguments(batch) for batch in ([probe] if single else probe)]
    if not batches:
        raise InputError("the probe is empty; give a batch of the model's inputs")
    return batches


def run_frozen(model: torch.nn.Module, batches: list[Batch]) -> None:
    modes, weight = {module: module.training for module in model.modules()}, next(model.parameters(), torch.empty(0))

    def placed(tensor: torch.Tensor) -> torch.Tensor:
        """A copy again, since a model may work in place. NumPy's floats are double, which few models are."""
        return tensor.to(weight.device, weight.dtype if tensor.dtype == torch.float64 else None, copy=True)

    try:
        model.eval()
        with torch.no_grad(), torch.random.fork_rng(devices=[weight.device] if weight.is_cuda else []):
            for args, kwargs in batches:
                model(*tree_map_only(torch.Tensor, placed, args), **tree_map_only(torch.Tensor, placed, kwargs))
    finally:
        for module, training in modes.items():
            module.training = training


def _arguments(batch: Any) -> Batch:
    if isinstance(batch, list) and len(batch) != 1:  # as a DataLoader gives inputs and labels
        raise InputError(
            f"a batch of the probe is a list of {len(batch)}; give the inputs alone, as in [x for x, y in loader], "
            "or a tuple of the model's arguments"
        )
    args = () if isinstance(batch, Mapping) else tuple(batch) if isinstance(batch, list | tuple) else (batch,)
    arguments = args, dict(batch) if isinstance(batch, Mapping) else {}
    return tree_map_only((torch.Tensor, np.ndarray), lambda each: torch.as_tensor(each).detach().clone(), arguments)
