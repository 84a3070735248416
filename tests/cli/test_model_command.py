import json

import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import eigenlaw as el
from eigenlaw.cli.main import main

WORDS = [f"w{k}" for k in range(60)]


@pytest.fixture
def bert(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
    model = transformers.BertModel(transformers.BertConfig(vocab_size=62, max_position_embeddings=64, **sizes)).eval()
    model.save_pretrained("<b>")
    tokenizer = Tokenizer(models.WordLevel({word: k for k, word in enumerate([*WORDS, "[CLS]", "[SEP]"])}, "w0"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 61), ("[CLS]", 60))
    tokenizer.save("<b>/tokenizer.json")
    return model


def test_spectra_equal_a_plain_forward_pass_of_each_document(bert, rng, tmp_path, capsys):
    documents = [rng.integers(60, size=size) for size in rng.integers(5, 60, size=20)]
    (tmp_path / "t.jsonl").write_text(
        "\n".join(json.dumps({"body": " ".join(WORDS[k] for k in ids)}) for ids in documents)
    )
    options = ["--field", "body", "--context-length", "4", "--untrained", "--json", "--out", "out"]
    assert main(["model", "<b>", "--text", "t.jsonl", *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result["spectra"]) == ["one_hot", "token", "context", "embedding", "layer_1", "layer_2", "final"]
    assert result["untrained"]["final"]["alpha"] != result["spectra"]["final"]["alpha"]
    with torch.no_grad():
        states = torch.cat([bert(torch.tensor([[60, *ids, 61]])).last_hidden_state[0, 1:-1] for ids in documents])
    table = bert.get_input_embeddings().weight.detach().numpy()
    expected = {
        "final": np.cov(states.T),
        "token": np.cov(table[np.concatenate(documents)].T, bias=True),
        "context": el.context_covariance(documents, table, 4),
    }
    for name, matrix in expected.items():
        values = np.linalg.eigvalsh(matrix)[::-1]
        assert_allclose(el.load(f"out/spectra/{name}.npz").eigenvalues, values, atol=1e-5 * values[0], err_msg=name)
    assert "Covariance spectra of &lt;b&gt;" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_an_id_past_the_table_and_a_missing_model_are_refused(bert, capsys, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    np.save("ids.npy", [1, 2, 70_000] * 50)
    assert main(["model", "<b>", "--text", "ids.npy"]) == 2
    assert "token id 70000 is outside" in capsys.readouterr().err
    assert main(["model", "no/such", "--text", "ids.npy"]) == 2
    assert "config/quick.yaml" in capsys.readouterr().err
