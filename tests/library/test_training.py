from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM, AutoTokenizer

from eigenlaw.data.text import Text
from eigenlaw.representations import training
from eigenlaw.representations.loading import load_model
from eigenlaw.representations.sequences import PAD, sample_sequences
from eigenlaw.representations.sites import transformer_sites
from eigenlaw.representations.tokenizing import train_tokenizer
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.study.jobs.transformers import extract

PLAN = training.Training(
    32, 1, 2, length=16, batch=16, steps=200, learning_rate=0.004, held_out_sequences=64, checkpoints=1
)


def test_training_reaches_the_entropy_of_a_planted_chain(rng, tmp_path):
    """Each token is the last plus 1 or 2, so no model beats log 2, and one that ignores context gets log 20."""
    sequences = (rng.integers(20, size=(3300, 1)) + rng.integers(1, 3, size=(3300, 16)).cumsum(axis=1)) % 20
    seen, held_out = sequences[64:], sequences[:64]
    first, last = training.train(training.new_model(PLAN, 20, 0), seen, held_out, PLAN, rng, tmp_path)[
        "held_out_losses"
    ]
    assert first == pytest.approx(np.log(20))
    assert last == pytest.approx(np.log(2), abs=0.03)
    assert training.unigram_loss(seen, held_out, 20) == pytest.approx(np.log(20), abs=0.01)


@pytest.mark.parametrize(("width", "heads"), [(32, 2), (36, 4), (33, 33)])
def test_any_number_of_heads_gives_a_folder_that_others_read_alike(width, heads, tmp_path):
    words = "In 1790 the Congress met;\n\nit's the  first."
    tokenizer = train_tokenizer([words] * 3, 300)
    model = training.new_model(replace(PLAN, width=width, heads=heads), tokenizer.get_vocab_size(), 0)
    training.save_folder(model, tokenizer, tmp_path)
    ids = AutoTokenizer.from_pretrained(tmp_path)(words, return_tensors="pt").input_ids
    assert ids[0].tolist() == tokenizer.encode(words).ids
    assert torch.equal(load_model(tmp_path)(ids).last_hidden_state, model.model(ids).last_hidden_state)
    assert not AutoModelForCausalLM.from_pretrained(tmp_path).lm_head.weight.any(), "the head is not the table"
    assert transformer_sites(model.model, [1])["mlp_1"].module.in_features == 8 * width // 3


@given(st.integers(1, 400))
def test_every_step_learns_and_none_exceeds_the_rate(steps):
    factors = [training.trapezoid_schedule(step, steps) for step in range(steps)]
    assert min(factors) > 0
    assert max(factors) == 1


def numbered(lengths):
    return Text.from_documents(np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1]))


@given(st.lists(st.integers(1, 60), min_size=1, max_size=12), st.integers(1, 800), st.integers(2, 20))
def test_sequences_are_disjoint_runs_inside_documents(lengths, tokens, length):
    sequences = sample_sequences(numbered(lengths), tokens, length, np.random.default_rng(0))
    runs, document = [row[row != PAD] for row in sequences], np.repeat(np.arange(len(lengths)), lengths)
    assert all((np.diff(run) == 1).all() and document[run[0]] == document[run[-1]] for run in runs)
    assert min(tokens, sum(lengths)) <= len(set(np.concatenate(runs))) == sum(map(len, runs)) < tokens + length


def test_sequences_reach_more_documents_than_chance_and_favour_none():
    text = numbered([400] * 100)
    drawn = [sample_sequences(text, 1000, 10, np.random.default_rng(seed))[:, 0] // 400 for seed in range(100)]
    assert min(len(set(each)) for each in drawn) > 75  # independent draws reach 100 (1 − 1/e) = 63
    assert np.bincount(np.ravel(drawn)) == pytest.approx(100, abs=25)


def test_the_untrained_control_of_a_model_trained_here_is_its_first_checkpoint(rng, tmp_path):
    plan, tokenizer = replace(PLAN, steps=2), train_tokenizer(["some words"], 256)
    model, sequences = training.new_model(plan, 256, 0), rng.integers(256, size=(32, 16))
    table = model.model.embed_tokens.weight.detach().numpy().copy()
    training.train(model, sequences, sequences, plan, rng, tmp_path)
    training.save_folder(model, tokenizer, tmp_path)
    settings = {"tokens": 256, "length": 16, "shards": 1, "skip_positions": 0}
    parts = extract(numbered([256]), tmp_path, settings, 0, rng, twin=rng)["sites"]["token_embedding"]
    assert Covariance.from_parts(parts).matrix == pytest.approx(np.cov(table.T), abs=1e-5)
