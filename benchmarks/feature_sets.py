"""Real features and their targets, for the benchmark of learning curves. Each set's rows are in random order.

Fashion-MNIST is by Xiao, Rasul and Vollgraf (2017). Debian's dataset-fashion-mnist installs it where `FASHION` points.
"""

import gzip
import os
import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.streams import stream
from eigenlaw.data.images import patches, photographs
from eigenlaw.data.sotu import addresses

ROWS = 32_768
FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
Set = tuple[Array, Array]  # (ROWS, D) and (ROWS, outputs)


@cache
def _fashion() -> Set:
    files = [FASHION / f"train-{name}-ubyte.gz" for name in ("images-idx3", "labels-idx1")]
    if not all(file.exists() for file in files):
        raise SystemExit("install dataset-fashion-mnist, or set FASHION_MNIST to the folder with its .gz files")
    images, labels = (np.frombuffer(gzip.decompress(file.read_bytes()), np.uint8) for file in files)
    return images[16:].reshape(-1, 784)[:ROWS] / np.float32(255), np.eye(10)[labels[8:][:ROWS]]


def _projected(rows: Array, width: int, name: str) -> Array:
    """Random projections of variance 1."""
    centred = rows - rows.mean(axis=0)
    weights = stream(0, name).standard_normal((rows.shape[1], width), dtype=np.float32)
    return centred @ weights / np.sqrt(centred.var(axis=0).sum())


def _states(name: str, length: int = 32) -> tuple[Array, Array, Array]:
    """A model's final states on the addresses, the token after each, and the place of its address from 0 to 1."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    rng, texts = stream(0, name), addresses("0.1.2")
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, dtype=torch.float32)
    places = rng.integers(len(texts), size=ROWS // length)
    pieces = [texts[k][rng.integers(len(texts[k]) - 500) :][:500] for k in places]
    ids = np.array([each[1 : length + 3] for each in tokenizer(pieces, add_special_tokens=False)["input_ids"]])
    with torch.inference_mode():
        states = [model(batch).last_hidden_state[:, 1:] for batch in torch.from_numpy(ids[:, :-1]).split(32)]
    order = rng.permutation(ROWS)
    dates = np.repeat(places / len(texts), length)
    return torch.cat(states).flatten(0, 1).numpy()[order], ids[:, 2:].ravel()[order], dates[order, None]


def _commonest(tokens: Array) -> Array:
    """One-hot: each of the 9 commonest tokens, or any other."""
    hits = tokens[:, None] == np.argsort(-np.bincount(tokens), kind="stable")[:9]
    return np.column_stack([hits, ~hits.any(axis=1)]).astype(float)


def pixels() -> Set:
    """Fashion-MNIST pixels → class"""
    return _fashion()


def relu() -> Set:
    """ReLU features of the pixels → class"""
    return np.maximum(_projected(_fashion()[0], 1500, "relu"), 0), _fashion()[1]


def pythia() -> Set:
    """Pythia-70m's final state → next token"""
    states, following, _ = _states("EleutherAI/pythia-70m")
    return states, _commonest(following)


def fourier() -> Set:
    """Fourier features of the pixels → class"""
    phases = stream(0, "phases").uniform(0, 2 * np.pi, 1000).astype(np.float32)
    return np.cos(_projected(_fashion()[0], 1000, "fourier") + phases), _fashion()[1]


def halves() -> Set:
    """An image's upper half → a row of its lower half"""
    images = _fashion()[0].reshape(-1, 28, 28)
    return images[:, :14].reshape(-1, 392), images[:, 18, 2::3].astype(float)


def minilm() -> Set:
    """MiniLM's final state → date of the address"""
    states, _, dates = _states("sentence-transformers/all-MiniLM-L6-v2")
    return states, dates


def words() -> Set:
    """Word counts of 40 words → date of the address"""
    texts = [re.findall(r"[a-z]+", text.lower()) for text in addresses("0.1.2")]
    columns = {word: k for k, (word, _) in enumerate(Counter(w for text in texts for w in text).most_common(1000))}
    passages = [(k, text[start : start + 40]) for k, text in enumerate(texts) for start in range(0, len(text) - 40, 40)]
    counts, dates = np.zeros((ROWS, len(columns)), np.float32), np.empty((ROWS, 1))
    for row, index in enumerate(stream(0, "words").permutation(len(passages))[:ROWS]):
        dates[row], passage = passages[index][0] / len(texts), passages[index][1]
        np.add.at(counts[row], [columns[word] for word in passage if word in columns], 1)
    return counts, dates


def photos() -> Set:
    """tanh features of a photograph's patch → its colour"""
    rows = patches(photographs(), 12, ROWS, stream(0, "photos"))
    return np.tanh(_projected(rows, 600, "tanh")), rows.reshape(ROWS, -1, 3).mean(axis=1, dtype=np.float64)


def pairs() -> Set:
    """Counts of letter pairs in 300 characters → date of the address"""
    rng = stream(0, "pairs")
    texts = [np.frombuffer(re.sub("[^a-z]+", "`", text.lower()).encode(), np.uint8) - 96 for text in addresses("0.1.2")]
    passages = [
        (k, text[start : start + 300]) for k, text in enumerate(texts) for start in range(0, len(text) - 300, 300)
    ]
    places, letters = map(np.array, zip(*(passages[k] for k in rng.permutation(len(passages))[:ROWS]), strict=True))
    counts = [np.bincount(27 * row[:-1].astype(int) + row[1:], minlength=27**2) for row in letters]
    return np.array(counts, np.float32), places[:, None] / len(texts)


def edges() -> Set:
    """Sizes of the pixels' differences, at half resolution → class"""
    images = _fashion()[0].reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4))
    return np.hstack([np.abs(np.diff(images, axis=axis)).reshape(ROWS, -1) for axis in (1, 2)]), _fashion()[1]


TUNING = (pixels, relu, pythia, halves, photos)  # constants were chosen on these, and on Gaussian rows
HELD_OUT = (fourier, minilm, words, pairs, edges)
