"""Training a small GPT-2-style language model."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast
from transformers.utils import logging

from eigenlaw.base.arrays import Array
from eigenlaw.base.atomic import atomic
from eigenlaw.base.device import torch_device
from eigenlaw.base.errors import InputError
from eigenlaw.data.text import Text
from eigenlaw.representations.resumable import checkpoint_steps, optimise


@dataclass(frozen=True)
class Training:
    width: int
    layers: int
    heads: int
    length: int
    batch: int
    steps: int
    learning_rate: float
    held_out_sequences: int
    checkpoints: int


def split_sequences(text: Text, plan: Training, rng: np.random.Generator) -> tuple[Array, Array]:
    """Training and held-out sequences. Every tenth document is held out whole; with few, the text's last tenth."""
    held = np.repeat(np.arange(len(text.lengths)) % 10 == 4, text.lengths // plan.length)
    sequences = text.sequences(plan.length)
    if len(sequences) < 10:
        raise InputError(f"training needs at least 10 runs of {plan.length} tokens; lower training.length")
    if held.all() or not held.any():
        held = np.arange(len(sequences)) >= 0.9 * len(sequences)
    return sequences[~held], rng.permutation(sequences[held])[: plan.held_out_sequences]


def new_model(plan: Training, vocabulary: int, seed: int) -> Any:
    logging.set_verbosity_error()
    config = GPT2Config(
        vocab_size=vocabulary,
        n_positions=plan.length,
        n_embd=plan.width,
        n_layer=plan.layers,
        n_head=plan.heads,
        activation_function="gelu",
        resid_pdrop=0.0,
        embd_pdrop=0.0,
        attn_pdrop=0.0,
        bos_token_id=None,
        eos_token_id=None,
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return GPT2LMHeadModel(config).to(torch_device())


def train(
    model: Any, sequences: Array, held_out: Array, plan: Training, rng: np.random.Generator, scratch: Path
) -> dict[str, list[Any]]:
    """Trains with AdamW, saves `scratch/checkpoints/step_N`, and returns their `steps` and `held_out_losses`."""
    optimizer = torch.optim.AdamW(
        model.parameters(), plan.learning_rate, betas=(0.9, 0.95), weight_decay=0.01, fused=True
    )
    epochs = math.ceil(plan.steps * plan.batch / len(sequences))
    order = np.concatenate([rng.permutation(len(sequences)) for _ in range(epochs)])

    def loss_at(step: int) -> torch.Tensor:
        return _loss(model, sequences[order[step * plan.batch : (step + 1) * plan.batch]])

    def observe(step: int) -> float:
        with atomic(scratch / "checkpoints" / f"step_{step}") as folder:
            model.save_pretrained(folder)
        return held_out_loss(model, held_out)

    logging.disable_progress_bar()
    steps = checkpoint_steps(plan.steps, plan.checkpoints)
    losses = optimise(model, optimizer, loss_at, plan.steps, steps, observe, scratch / "state.pt")
    return {"steps": steps, "held_out_losses": losses}


def held_out_loss(model: Any, sequences: Array) -> float:
    """Cross-entropy in nats per token."""
    with torch.no_grad():
        batches = np.array_split(sequences, math.ceil(len(sequences) / 16))
        return sum(float(_loss(model, batch)) * len(batch) for batch in batches) / len(sequences)


def unigram_loss(training: Array, held_out: Array, vocabulary: int) -> float:
    """The same loss for add-one token frequencies: what a model that ignores context can reach."""
    counts = np.bincount(training.ravel(), minlength=vocabulary) + 1
    return float(-np.log(counts / counts.sum())[held_out[:, 1:]].mean())


def save_folder(model: Any, tokenizer: Tokenizer, folder: Path) -> None:
    """An ordinary Hugging Face folder."""
    logging.disable_progress_bar()
    model.save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)


def _loss(model: Any, sequences: Array) -> torch.Tensor:
    ids = torch.from_numpy(sequences).to(model.device)
    logits = model(input_ids=ids[:, :-1], use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten())
