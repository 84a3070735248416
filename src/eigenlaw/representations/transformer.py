"""Loading a Hugging Face transformer and streaming its activations into covariances."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModel
from transformers.utils import logging

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.representations.taps import Tap, tapped
from eigenlaw.spectra.covariance import Covariance

_TOKENS_PER_BATCH = 1024


def load_model(folder: Path) -> Any:
    """The model without its output head, in float32. A weight that the files lack is an error."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, report = AutoModel.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} could not be loaded as a model: {str(error).splitlines()[0]}") from error
    missing = sorted(key for key in report["missing_keys"] if not key.startswith("pooler."))  # the pooler is not tapped
    if missing:
        raise InputError(f"{folder} lacks {len(missing)} weights, such as {missing[0]}; they would be random")
    return model.eval()


def untrained_twin(folder: Path, seed: int) -> Any:
    """The same architecture at its own random initialisation."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False).eval()


def embedding_rows(model: Any, ids: Array) -> Array:
    """The token embeddings of `ids`, (len(ids), m)."""
    _require_known(model, ids)
    return model.get_input_embeddings().weight.detach().cpu().numpy()[ids]


def batches_of(sequences: Array) -> list[Array]:
    return np.array_split(sequences, min(len(sequences), max(1, sequences.size // _TOKENS_PER_BATCH)))


def stream_activations(
    model: Any,
    taps: Mapping[str, Tap],
    batches: Iterable[Array],
    skip_positions: int,
    limits: Mapping[str, int] | None = None,
) -> dict[str, Covariance]:
    """The covariance at each tap, pooled over all but the first `skip_positions` positions of each sequence.

    A tap named in `limits` takes only that many rows.
    """
    covariances: dict[str, Covariance] = defaultdict(Covariance)

    def receive(name: str, states: torch.Tensor) -> None:
        # Some architectures flatten batch and position inside the MLP.
        rows = states.reshape(*ids.shape, -1)[:, skip_positions:].flatten(0, 1)
        if limits and name in limits:
            rows = rows[: max(0, limits[name] - covariances[name].n_samples)]
        covariances[name].update(rows)

    limit = getattr(model.config, "max_position_embeddings", None)
    with torch.inference_mode(), tapped(taps, receive):
        for ids in batches:
            _require_known(model, ids)
            if limit and ids.shape[1] > limit:
                raise InputError(f"sequences of {ids.shape[1]} tokens are longer than the model's {limit} positions")
            model(input_ids=torch.from_numpy(ids).to(model.device), use_cache=False)
    return {name: covariances[name] for name in taps}


def _require_known(model: Any, ids: Array) -> None:
    rows = model.get_input_embeddings().weight.shape[0]
    if ids.min() < 0 or ids.max() >= rows:
        bad = ids.min() if ids.min() < 0 else ids.max()
        raise InputError(f"token id {bad} is outside the model's embedding table of {rows} rows; use its own tokenizer")
