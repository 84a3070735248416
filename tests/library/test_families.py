"""Every site of tiny random models, against a plain forward pass of each sequence alone."""

import json

import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose

from eigenlaw.base.errors import InputError
from eigenlaw.representations.loading import load_model, untrained_twin
from eigenlaw.representations.sequences import PAD
from eigenlaw.representations.sites import layers_with_mlp, transformer_blocks, transformer_sites
from eigenlaw.representations.transformer import position_limit, stream_activations

PLAIN = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
WIDE = PLAIN | {"intermediate_size": 40}
IDS = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
LLAMA = WIDE | IDS | {"num_key_value_heads": 2}
MOE = LLAMA | {"num_experts_per_tok": 2}
EXPERTS = MOE | {"num_experts": 4, "moe_intermediate_size": 24}
GEMMA3N = LLAMA | {
    "head_dim": 8,
    "vocab_size_per_layer_input": 50,
    "hidden_size_per_layer_input": 4,
    "laurel_rank": 4,
    "num_kv_shared_layers": 0,
}
# Each family's settings, its final norm, and its second block's down projection or the reason that it has none.
FAMILIES = {
    "gpt2": (PLAIN, "ln_f", "h.1.mlp.c_proj"),
    "gpt_neox": (WIDE, "final_layer_norm", "layers.1.mlp.dense_4h_to_h"),
    "gptj": (PLAIN | {"rotary_dim": 4}, "ln_f", "h.1.mlp.fc_out"),
    "opt": (PLAIN | {"ffn_dim": 40, "word_embed_proj_dim": 16}, "decoder.final_layer_norm", "decoder.layers.1.fc2"),
    "bloom": (PLAIN, "ln_f", "h.1.mlp.dense_4h_to_h"),
    "falcon": (PLAIN, "ln_f", "h.1.mlp.dense_4h_to_h"),
    "mpt": (PLAIN, "norm_f", "blocks.1.ffn.down_proj"),
    "llama": (LLAMA, "norm", "layers.1.mlp.down_proj"),
    "phi3": (LLAMA, "norm", "layers.1.mlp.down_proj"),
    "qwen3": (LLAMA | {"head_dim": 20}, "norm", "layers.1.mlp.down_proj"),  # attention is as wide as the MLP
    "gemma3n_text": (GEMMA3N, None, "layers.1.mlp.down_proj"),
    "mixtral": (MOE | {"num_local_experts": 4}, "norm", "mixture of experts"),
    "olmoe": (MOE | {"num_experts": 4}, "norm", "mixture of experts"),
    "qwen2_moe": (EXPERTS | {"shared_expert_intermediate_size": 40}, "norm", "mixture of experts"),
    "qwen3_moe": (EXPERTS | {"head_dim": 20}, "norm", "mixture of experts"),
    "mamba": ({"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 3}, "norm_f", "no MLP"),
    "bert": (WIDE, None, "encoder.layer.1.output.dense"),
    "roberta": (WIDE, None, "encoder.layer.1.output.dense"),
    "mpnet": (WIDE, None, "encoder.layer.1.output.dense"),
    "distilbert": (PLAIN | {"hidden_dim": 40}, None, "transformer.layer.1.ffn.lin2"),
    "albert": (WIDE | {"embedding_size": 8}, None, "encoder.albert_layer_groups.0.albert_layers.0.ffn_output"),
    "longformer": (WIDE | {"attention_window": 8}, None, "encoder.layer.1.output.dense"),
    "fnet": (WIDE, None, "encoder.layer.1.output.dense"),
    "xlm": (PLAIN, None, "ffns.1.lin2"),
    "xlnet": ({"vocab_size": 50, "d_model": 16, "n_layer": 3, "n_head": 2, "d_inner": 40}, None, "layer.1.ff.layer_2"),
}
VISION = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "image_size": 16, "patch_size": 4}


def build(family, **changes):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **FAMILIES[family][0] | changes)
    return transformers.AutoModel.from_config(config).eval()


def plain_states(model, family, ids):
    """Each site's rows (T, D) for one sequence."""
    _, norm, down = FAMILIES[family]
    seen = {}
    hooks = [
        model.get_submodule(path).register_forward_pre_hook(
            lambda _, args, key=key: seen.setdefault(key, []).append(args[0])
        )
        for key, path in {"layer_3": norm, "mlp_2": down}.items()
        if path and " " not in path
    ]
    output = model(torch.from_numpy(ids)[None], output_hidden_states=True)
    for hook in hooks:
        hook.remove()
    table = model.get_input_embeddings()(torch.from_numpy(ids))
    states = list(output.hidden_states)
    if family == "mamba" and not torch.equal(states[0][0], table):
        states.insert(0, table)
    if family == "gemma3n_text":
        states = [torch.cat(list(streams), dim=-1) for streams in states[:3]]
    expected = dict(zip(["embedding", "layer_1", "layer_2", "layer_3"], states, strict=False))
    expected |= {key: calls[family == "albert"] for key, calls in seen.items()}
    expected |= {"token_embedding": table, "final": output.last_hidden_state}
    return {site: values.reshape(-1, values.shape[-1])[: len(ids)] for site, values in expected.items()}


@pytest.mark.parametrize("family", FAMILIES)
@torch.no_grad()
def test_sites_hold_the_states_of_the_text_alone(rng, family):
    model, down = build(family), FAMILIES[family][2]
    sequences = [rng.integers(6, 50, size) for size in (13, 13, 5, 9, 6, 6, 6, 6, 6, 6)]
    padded = np.array([np.pad(ids, (0, 13 - len(ids)), constant_values=PAD) for ids in sequences])
    if " " in down:
        with pytest.raises(InputError, match=f"block 2 of {type(model).__name__} .*{down}"):
            transformer_sites(model, [2])
    assert layers_with_mlp(model) == (set() if " " in down else {1, 2, 3})
    taps = transformer_sites(model, [] if " " in down else [2])
    result = stream_activations(model, taps, np.split(padded, [4]), 1)  # the second batch is square
    expected = [plain_states(model, family, ids) for ids in sequences]
    assert len(transformer_blocks(model)) == 3 and set(result) == {*expected[0], "layer_3"}
    for site in expected[0]:
        matrix = np.cov(torch.cat([states[site][1:] for states in expected]).T)
        assert_allclose(result[site].matrix, matrix, atol=1e-4 * matrix.max(), err_msg=site)


@pytest.mark.parametrize("family", ["gpt2", "bert", "xlm"])
def test_one_block_is_a_stack(family):
    sites = transformer_sites(model := build(family, num_hidden_layers=1))
    block = {"gpt2": "h.0", "bert": "encoder.layer.0", "xlm": "layer_norm2.0"}[family]
    assert sites["layer_1"].module is model.get_submodule(block)


@pytest.mark.parametrize(
    ("family", "setting", "limit"),
    [
        ("roberta", "max_position_embeddings", 22),
        ("mpnet", "max_position_embeddings", 22),
        ("bert", "max_position_embeddings", 24),
        ("gpt2", "n_positions", 24),
        ("mpt", "max_seq_len", 24),
    ],
)
def test_the_position_limit_is_the_longest_sequence_that_runs(family, setting, limit):
    model = build(family, **{setting: 24})
    assert position_limit(model) == limit
    model(torch.full((1, limit), 7))
    with pytest.raises((IndexError, RuntimeError)):
        model(torch.full((1, limit + 1), 7))
    with pytest.raises(InputError, match=f"the model's {limit} positions"):
        stream_activations(model, transformer_sites(model), [np.full((1, limit + 1), 7)], 0)


def test_states_that_the_blocks_do_not_give_are_refused():
    model = build("llama")

    def alter(module, args, output):
        output.hidden_states = tuple(2 * state for state in output.hidden_states)

    with model.register_forward_hook(alter), pytest.raises(InputError, match="no stack of blocks in LlamaModel"):
        transformer_sites(model)
    with (
        model.register_forward_hook(lambda module, args, output: output[:1]),
        pytest.raises(InputError, match="LlamaModel gives no hidden states"),
    ):
        transformer_sites(model)


@pytest.mark.parametrize("family", ["llava", "clip"])
def test_a_multimodal_model_gives_the_part_that_is_asked_for(tmp_path, family):
    config = transformers.AutoConfig.for_model(family, text_config=dict(LLAMA), vision_config=dict(VISION))
    whole, ids = transformers.AutoModel.from_config(config).eval(), torch.arange(5, 45).reshape(4, 10)
    whole.save_pretrained(tmp_path)
    model = load_model(tmp_path)
    result = stream_activations(model, transformer_sites(model), [ids.numpy()], 0)
    states = (whole if family == "llava" else whole.text_model)(input_ids=ids).last_hidden_state.detach()
    assert_allclose(result["final"].matrix, np.cov(states.flatten(0, 1).T), atol=1e-5)
    assert type(load_model(tmp_path, "images")).__name__.startswith("CLIPVision")


@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation", "experts_implementation"])
@pytest.mark.parametrize("nested", [False, True])
def test_a_config_cannot_ask_for_a_kernel_from_the_hub(tmp_path, monkeypatch, key, nested):
    fetched = []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel", lambda name, **_: fetched.append(name))
    config = build("mixtral").config
    if nested:
        config = transformers.LlavaConfig(text_config=config, vision_config=dict(VISION))
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    settings = json.loads((tmp_path / "config.json").read_text())
    settings.get("text_config", settings)[key] = "example/kernel"
    (tmp_path / "config.json").write_text(json.dumps(settings))
    for model in (load_model(tmp_path), untrained_twin(tmp_path, 0)):
        assert model.config._attn_implementation == "sdpa" and "/" not in model.config._experts_implementation
        transformer_sites(model)
    assert not fetched


@torch.no_grad()
def test_a_model_that_halves_its_states_between_blocks_is_confirmed():
    config = transformers.RwkvConfig(vocab_size=50, hidden_size=16, num_hidden_layers=4, rescale_every=2)
    sites = transformer_sites(model := transformers.RwkvModel(config).eval())
    assert [sites[f"layer_{k}"].module for k in (1, 2, 3, 4)] == list(model.blocks)
