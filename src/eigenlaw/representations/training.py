"""Training a small language model."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM
from transformers.utils import logging

from eigenlaw.base.arrays import Array
from eigenlaw.base.atomic import atomic
from eigenlaw.base.device import torch_device
from eigenlaw.base.errors import InputError
from eigenlaw.data.text import Text
from eigenlaw.representations.resumable import checkpoint_steps, optimise

# The recipe. It was chosen by held-out loss alone, never by a spectrum.
_TABLE_RATE, _HEAD_RATE = 50, 2  # times the blocks' learning rate
_WRITE_SCALE = 0.3
_RISE, _FALL = 0.05, 0.7  # shares of the steps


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
    """A decoder with rotary positions, RMSNorm, normalised queries and keys, and gated MLPs (Qwen3's architecture).

    The table is N(0, 1) and the head, which is not tied to it, is zero. Other matrices are N(0, 1 / inputs), and
    smaller where they write to the residual stream.
    """
    logging.set_verbosity_error()
    config = Qwen3Config(
        vocab_size=vocabulary,
        max_position_embeddings=plan.length,
        hidden_size=plan.width,
        intermediate_size=8 * plan.width // 3,  # as many weights as an MLP of 4 × width with no gate
        num_hidden_layers=plan.layers,
        num_attention_heads=plan.heads,
        num_key_value_heads=plan.heads,
        head_dim=2 * math.ceil(plan.width / plan.heads / 2),  # rotary positions turn pairs of coordinates
        tie_word_embeddings=False,
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = Qwen3ForCausalLM(config)
        for name, weight in model.model.layers.named_parameters():
            if weight.ndim == 2:
                writes = name.endswith(("o_proj.weight", "down_proj.weight"))
                torch.nn.init.normal_(weight, std=(_WRITE_SCALE if writes else 1) / math.sqrt(weight.shape[1]))
        torch.nn.init.normal_(model.model.embed_tokens.weight)
        torch.nn.init.zeros_(model.lm_head.weight)
    return model.to(torch_device())


def new_optimizer(model: Any, rate: float) -> torch.optim.Optimizer:
    """AdamW with no weight decay. The blocks learn at `rate`, and the table and the head at multiples of it."""
    groups = [
        {"params": [*model.model.layers.parameters(), *model.model.norm.parameters()], "lr": rate},
        {"params": model.model.embed_tokens.parameters(), "lr": _TABLE_RATE * rate},
        {"params": model.lm_head.parameters(), "lr": _HEAD_RATE * rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.8, 0.95), weight_decay=0, fused=True)


def trapezoid_schedule(step: int, steps: int) -> float:
    """A linear rise, a plateau at 1, and a linear fall to 0."""
    return min(1.0, (step + 1) / (_RISE * steps), (steps - step) / (_FALL * steps))


def train(
    model: Any, sequences: Array, held_out: Array, plan: Training, rng: np.random.Generator, scratch: Path
) -> dict[str, list[Any]]:
    """Trains, saves `scratch/checkpoints/step_N`, and returns their `steps` and `held_out_losses`."""
    optimizer = new_optimizer(model, plan.learning_rate)
    epochs = math.ceil(plan.steps * plan.batch / len(sequences))
    order = np.concatenate([rng.permutation(len(sequences)) for _ in range(epochs)])

    def loss_at(step: int) -> torch.Tensor:
        return next_token_loss(model, sequences[order[step * plan.batch : (step + 1) * plan.batch]])

    def observe(step: int) -> float:
        with atomic(scratch / "checkpoints" / f"step_{step}") as folder:
            model.save_pretrained(folder)
        return held_out_loss(model, held_out)

    logging.disable_progress_bar()
    steps = checkpoint_steps(plan.steps, plan.checkpoints)
    losses = optimise(model, optimizer, loss_at, plan.steps, steps, observe, scratch / "state.pt", trapezoid_schedule)
    return {"steps": steps, "held_out_losses": losses}


def next_token_loss(model: Any, sequences: Array) -> torch.Tensor:
    """The mean cross-entropy of each token after the first, in nats."""
    ids = torch.from_numpy(sequences).to(model.device)
    logits = model(input_ids=ids[:, :-1], use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten())


def held_out_loss(model: Any, sequences: Array) -> float:
    """Cross-entropy in nats per token."""
    with torch.no_grad():
        batches = np.array_split(sequences, math.ceil(len(sequences) / 16))
        return sum(float(next_token_loss(model, batch)) * len(batch) for batch in batches) / len(sequences)


def unigram_loss(training: Array, held_out: Array, vocabulary: int) -> float:
    """The same loss for add-one token frequencies: what a model that ignores context can reach."""
    counts = np.bincount(training.ravel(), minlength=vocabulary) + 1
    return float(-np.log(counts / counts.sum())[held_out[:, 1:]].mean())


def save_folder(model: Any, tokenizer: Tokenizer, folder: Path) -> None:
    """An ordinary Hugging Face folder."""
    logging.disable_progress_bar()
    model.save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
