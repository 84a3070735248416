"""Where to tap a transformer. A name means the same in every architecture.

token_embedding  the row of the embedding table, with no position added
embedding        what enters the first block
layer_K          what leaves block K (from 1); the last one is taken before any final norm
mlp_K            inside block K's MLP, after the activation (and its gate): what enters the down projection
final            after the final norm: what the output head reads
"""

from collections.abc import Iterable
from typing import Any

import torch

from eigenlaw.base.errors import InputError
from eigenlaw.representations.taps import Tap


def transformer_blocks(model: Any) -> torch.nn.ModuleList:
    depth = getattr(model.config, "num_hidden_layers", None)
    if not getattr(model.config, "is_encoder_decoder", False):
        for module in model.modules():
            if isinstance(module, torch.nn.ModuleList) and len(module) == depth:
                return module
    raise InputError(f"{type(model).__name__} is not one stack of transformer blocks, so its layers cannot be named")


def transformer_sites(model: Any, mlp_layers: Iterable[int] = ()) -> dict[str, Tap]:
    blocks = transformer_blocks(model)
    sites = {"token_embedding": Tap(model.get_input_embeddings()), "embedding": Tap(blocks[0], "input")}
    sites |= {f"layer_{k}": Tap(block) for k, block in enumerate(blocks, 1)}
    sites |= {f"mlp_{k}": Tap(_down_projection(blocks[k - 1]), "input") for k in mlp_layers}
    return sites | {"final": Tap(model)}


def _down_projection(block: torch.nn.Module) -> torch.nn.Module:
    """The last linear map of a block that narrows its input."""
    narrowing = [
        module
        for module in block.modules()
        if (isinstance(module, torch.nn.Linear) and module.in_features > module.out_features)
        or (type(module).__name__ == "Conv1D" and module.weight.shape[0] > module.weight.shape[1])  # type: ignore[index]
    ]
    if not narrowing:
        raise InputError(f"{type(block).__name__} has no MLP that is wider than its residual stream")
    return narrowing[-1]
