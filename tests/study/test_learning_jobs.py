"""The tiny study leaves out the final state, since loading a model would double its learning curves' cost."""

import numpy as np
import pytest
import torch
from transformers import GPT2Config, GPT2Model

from eigenlaw.data.text import Text
from eigenlaw.study.jobs.learning import final_tasks


def test_a_final_state_knows_its_own_token_and_nothing_of_an_independent_next_one(tmp_path, rng):
    torch.manual_seed(0)
    GPT2Model(GPT2Config(vocab_size=12, n_positions=16, n_embd=32, n_layer=1, n_head=2)).save_pretrained(tmp_path)
    found = final_tasks(Text.from_documents([rng.integers(12, size=5000)]), tmp_path, 1024, 2, rng)
    assert found["spectrum"].n_samples == 1024
    last = {name: task["measured"][0, -1] for name, task in found["tasks"].items()}
    assert last["current"] < 0.1 and found["tasks"]["current"]["noise"] < 0.1
    assert [last["next"], last["place"]] == pytest.approx(np.ones(2), abs=0.1)
