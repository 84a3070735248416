"""Training and applying tokenizers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from eigenlaw.base.errors import InputError
from eigenlaw.data.text import Text


def train_tokenizer(documents: Sequence[str], vocabulary: int) -> Tokenizer:
    """A byte-level BPE tokenizer with at most `vocabulary` tokens."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=vocabulary, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(documents, trainer)
    return tokenizer


def load_tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").is_file():  # spares the import of transformers
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if not any((folder / name).is_file() for name in ("vocab.json", "vocab.txt", "tokenizer.model", "spiece.model")):
        raise InputError(f"{folder} holds no tokenizer; save one there with tokenizer.save_pretrained")
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False).backend_tokenizer


def tokenize(tokenizer: Tokenizer, documents: Sequence[str]) -> Text:
    """Whole documents, with no special tokens added."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    ids = []
    for start in range(0, len(documents), 16):
        encodings = tokenizer.encode_batch_fast(list(documents[start : start + 16]), add_special_tokens=False)
        ids += [np.array(encoding.ids, dtype=np.int64) for encoding in encodings]
    return Text.from_documents(ids)
