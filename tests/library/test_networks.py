import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose

from eigenlaw.representations.hub import locate
from eigenlaw.representations.loading import load_model, untrained_twin
from eigenlaw.representations.mlp import MLP, layer_covariances
from eigenlaw.representations.sites import transformer_sites
from eigenlaw.representations.tokenizing import load_tokenizer, tokenize
from eigenlaw.representations.transformer import stream_activations

SIZE = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
# The config, the final norm, and the last MLP's down projection.
ARCHITECTURES = {
    "gpt2": (lambda: transformers.GPT2Config(vocab_size=50, n_embd=16, n_layer=2, n_head=2), "ln_f", "h.1.mlp.c_proj"),
    "neox": (lambda: transformers.GPTNeoXConfig(**SIZE), "final_layer_norm", "layers.1.mlp.dense_4h_to_h"),
    "llama": (lambda: transformers.LlamaConfig(**SIZE), "norm", "layers.1.mlp.down_proj"),
    "bert": (lambda: transformers.BertConfig(**SIZE), None, "encoder.layer.1.output.dense"),
}


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_sites_mean_the_same_in_every_architecture(rng, name):
    config, norm, down = ARCHITECTURES[name]
    model, ids = transformers.AutoModel.from_config(config()).eval(), rng.integers(0, 50, (6, 20))
    result = stream_activations(model, transformer_sites(model, [2]), np.split(ids, 3), skip_positions=1)

    seen = {}
    for key, path in {"mlp_2": down, "layer_2": norm}.items():
        if path:
            model.get_submodule(path).register_forward_pre_hook(lambda _, args, key=key: seen.update({key: args[0]}))
    output = model(torch.from_numpy(ids), output_hidden_states=True)
    expected = {
        "token_embedding": model.get_input_embeddings().weight[ids],
        "embedding": output.hidden_states[0],
        "layer_1": output.hidden_states[1],
        "layer_2": output.last_hidden_state,  # unless there is a final norm
        "final": output.last_hidden_state,
    } | seen
    assert set(result) == set(expected)
    for site, states in expected.items():
        matrix = np.cov(states[:, 1:].flatten(0, 1).detach().T)
        assert_allclose(result[site].matrix, matrix, atol=1e-5 * matrix.max(), err_msg=site)


def test_a_pretrained_model_and_its_twin():
    folder, commit = locate("distilbert/distilgpt2")
    assert len(commit) == 40
    text = tokenize(load_tokenizer(folder), ["Hello world"])
    assert text.vocabulary[text.tokens].tolist() == [15496, 995]
    twins = [untrained_twin(folder, seed).wte.weight.detach() for seed in (1, 1)]
    assert torch.equal(*twins)
    assert float(twins[0].std()) == pytest.approx(0.02, rel=0.01)
    assert float(load_model(folder).wte.weight.detach().std()) > 0.1


def test_missing_weights_and_unknown_ids_are_refused(tmp_path):
    model = transformers.AutoModel.from_config(ARCHITECTURES["gpt2"][0]())
    with pytest.raises(ValueError, match="token id 50"):
        stream_activations(model, transformer_sites(model), [np.array([[1, 50]])], 0)
    model.save_pretrained(tmp_path)
    model.config.n_layer = 3
    model.config.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="would be random"):
        load_model(tmp_path)


def test_mlp_layers_are_calibrated_and_streamed(rng):
    rows = (3 * rng.normal(size=(600, 8))).astype(np.float32)
    mlp = MLP(8, 12, 3, activation="tanh", rng=rng)
    mlp.calibrate(torch.from_numpy(rows))
    covariances, state = layer_covariances(mlp, np.split(rows, 4)), rows
    for weight, covariance in zip(mlp.weights, covariances[1:], strict=True):
        preactivation = state @ weight.detach().numpy()
        state = np.tanh(preactivation)
        assert np.mean(preactivation**2) == pytest.approx(1, rel=1e-4)
        assert_allclose(covariance.matrix, np.cov(state.T), atol=1e-5)
