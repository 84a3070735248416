"""Loading a Hugging Face transformer and streaming its activations into covariances."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel
from transformers.utils import logging

from eigenlaw.base.arrays import Array
from eigenlaw.base.device import torch_device
from eigenlaw.base.errors import InputError
from eigenlaw.base.threads import side_by_side
from eigenlaw.representations.sequences import PAD, Frame
from eigenlaw.representations.taps import Tap, tapped
from eigenlaw.spectra.covariance import Covariance


def load_model(folder: Path) -> Any:
    """The model without its output head, in float32. A weight that the files lack is an error."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, report = AutoModel.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:  # transformers, safetensors and torch each raise their own
        raise InputError(f"{folder} could not be loaded as a model: {str(error).splitlines()[0]}") from error
    missing = sorted(key for key in report["missing_keys"] if not key.startswith("pooler."))  # the pooler is not tapped
    if missing:
        raise InputError(f"{folder} lacks {len(missing)} weights, such as {missing[0]}; they would be random")
    return model.to(torch_device()).eval()


def untrained_twin(folder: Path, seed: int) -> Any:
    """The same architecture at its own random initialisation."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
    return model.to(torch_device()).eval()


def embedding_rows(model: Any, ids: Array) -> Array:
    """The token embeddings of `ids`, (len(ids), m)."""
    _require_known(model, ids)
    return model.get_input_embeddings().weight.detach().cpu().numpy()[ids]


def stream_activations(
    model: Any,
    taps: Mapping[str, Tap],
    batches: Iterable[Array],
    skip_positions: int,
    limits: Mapping[str, int] | None = None,
    frame: Frame | None = None,
) -> dict[str, Covariance]:
    """The covariance at each tap, pooled over all but the first `skip_positions` positions of each sequence.

    Padding and the tokens of `frame` are never counted. A tap named in `limits` takes only that many rows.
    """
    covariances: dict[str, Covariance] = defaultdict(Covariance)
    pending: list[tuple[Covariance, torch.Tensor]] = []  # one batch's rows, so that the taps can share the cores

    def receive(name: str, states: torch.Tensor) -> None:
        # Some architectures flatten batch and position inside the MLP.
        rows = states.reshape(ids.size, -1)[chosen]
        if limits and name in limits:
            rows = rows[: max(0, limits[name] - covariances[name].n_samples)]
        pending.append((covariances[name], rows))

    def update(item: tuple[Covariance, torch.Tensor]) -> None:
        item[0].update(item[1])

    limit = getattr(model.config, "max_position_embeddings", None)
    with torch.inference_mode(), tapped(taps, receive):
        for batch in batches:
            ids, keep = (frame or Frame()).around(batch, skip_positions)
            _require_known(model, ids[ids != PAD])
            if limit and ids.shape[1] > limit:
                raise InputError(f"sequences of {ids.shape[1]} tokens are longer than the model's {limit} positions")
            inputs, mask, chosen = (
                torch.from_numpy(array).to(model.device)
                for array in (ids.clip(0), ids != PAD, keep.ravel().nonzero()[0])
            )
            model(input_ids=inputs, attention_mask=None if mask.all() else mask.long(), use_cache=False)
            list(side_by_side(update, pending))
            pending.clear()
    return {name: covariances[name] for name in taps}


def _require_known(model: Any, ids: Array) -> None:
    rows = model.get_input_embeddings().weight.shape[0]
    if ids.min() < 0 or ids.max() >= rows:
        bad = ids.min() if ids.min() < 0 else ids.max()
        raise InputError(f"token id {bad} is outside the model's embedding table of {rows} rows; use its own tokenizer")
