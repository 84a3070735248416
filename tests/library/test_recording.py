import copy

import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose
from torch import nn
from torch.utils.checkpoint import checkpoint

import eigenlaw as el


def train(model, batches):
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    torch.manual_seed(1)
    for batch in batches:
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()


def test_training_is_not_changed_and_the_rows_are_the_outputs():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(5, 7), nn.ReLU(inplace=True), nn.Dropout(), nn.Linear(7, 1))
    twin, batches, seen = copy.deepcopy(model), torch.randn(6, 20, 5), []
    twin[0].register_forward_hook(lambda *call: seen.append(call[2].detach().clone()))
    train(twin, batches)
    with el.record(model, ["0", "1"]) as recording:
        train(model, batches)
    for ours, theirs in zip(model.parameters(), twin.parameters(), strict=True):
        assert torch.equal(ours, theirs) and torch.equal(ours.grad, theirs.grad)
    model(batches[0])  # outside the block, so not recorded
    for name, rows in (("0", torch.cat(seen)), ("1", torch.cat(seen).relu())):
        assert_allclose(recording.spectra()[name].eigenvalues, np.linalg.eigvalsh(np.cov(rows.T))[::-1], atol=1e-10)


@pytest.mark.parametrize("side", ["left", "right"])
def test_padding_changes_nothing(side):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    model = transformers.LlamaModel(transformers.LlamaConfig(vocab_size=50, **sizes)).eval()
    sequences = [torch.randint(1, 50, (length,)) for length in (20, 9, 14)]
    ids = nn.utils.rnn.pad_sequence(sequences, batch_first=True, padding_side=side)
    with el.record(model, "layers.0") as padded:
        model(input_ids=ids, attention_mask=ids > 0)
    with el.record(model, "layers.0") as plain:
        for sequence in sequences:
            model(sequence[None])
    assert_allclose(padded.covariances["layers.0"].matrix, plain.covariances["layers.0"].matrix, atol=1e-9)


def test_channels_checkpointing_pauses_and_wrong_names():
    model, images = nn.Sequential(nn.Conv2d(3, 6, 3), nn.Tanh()), torch.ones(2, 3, 7, 7, requires_grad=True)
    with el.record(model, "0") as recording:
        checkpoint(model, images, use_reentrant=False).sum().backward()
        recording.enabled = False
        model(images)
    assert (recording.covariances["0"].n_samples, recording.covariances["0"].dim) == (50, 6)
    with pytest.raises(ValueError, match="no submodule 'conv'"), el.record(model, "conv"):
        pass
