"""What needs torch. test_torch.py runs these in that environment."""

import os
import re

import numpy as np
import pytest
import torch
from sentence_transformers import SparseEncoder
from sentence_transformers.sparse_encoder.modules import SpladePooling, Transformer
from transformers import AutoModelForMaskedLM, AutoTokenizer

from benchmarks import gpu
from inference.encoder import Encoder
from inference.model_files import ModelUnavailableError
from inference.sparse import Expander
from inference.sparse_torch import TorchExpander
from schemas.models import EncoderSettings, RerankerSettings, SparseSettings
from tests.inference.conftest import serve  # noqa: F401
from tests.records import citation, citations

TEXTS = [
    "Heart failure.",
    "",
    "Dapagliflozin reduced the risk of worsening heart failure (HR 0.74; 95% CI 0.65–0.85).",
    "Finerenone may cause hyperkalaemia, so potassium is measured after four weeks in each of the patients who take it daily.",
    "Platelets fell below 50 × 10⁹/L in naïve patients.",
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A real masked language model has SPLADE's architecture. It is cut to two layers, and its logits are lowered."""
    folder, name = tmp_path_factory.mktemp("model"), "google-bert/bert-base-uncased"
    network, tokenizer = (
        AutoModelForMaskedLM.from_pretrained(name, num_hidden_layers=2),
        AutoTokenizer.from_pretrained(name),
    )
    with torch.no_grad():
        peaks = network(**tokenizer(TEXTS[0], return_tensors="pt")).logits[0].amax(0)
        network.get_output_embeddings().bias -= peaks.topk(100).values[-1]
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def peer(model):
    return SparseEncoder(modules=[Transformer(model, transformer_task="fill-mask"), SpladePooling("max")], device="cpu")


def dense(terms):
    return np.bincount(terms["id"], terms["weight"], 30522)


@pytest.mark.parametrize("batch_tokens", [16, 16_384])
def test_weights_are_those_of_sentence_transformers(model, peer, batch_tokens):
    expected = peer.encode_document(TEXTS).to_dense().numpy()
    expander = TorchExpander(SparseSettings(model, device="cpu", batch_tokens=batch_tokens))
    assert np.abs(expander.weights(TEXTS) - expected).max() < 1e-4
    kept = expander.prepare(TEXTS)(TEXTS[0])
    assert 5 < len(kept) < 400
    assert np.abs(dense(kept) - expected[0] * (expected[0] >= 0.05)).max() < 1e-4


def test_a_long_passage_is_the_largest_of_its_windows(model, peer):
    halves = [
        "the committee met again today and read the whole long agenda out loud twice",
        "renal failure led to a kidney transplant in one of the very old men",
    ]
    assert [len(peer.tokenizer.tokenize(half)) for half in halves] == [14, 14]
    (found,) = TorchExpander(SparseSettings(model, window_tokens=16, device="cpu")).weights([" ".join(halves)])
    assert np.abs(found - peer.encode_document(halves).to_dense().numpy().max(axis=0)).max() < 1e-4


def test_queries_through_onnx_agree_with_torch(model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    exact, compiled = TorchExpander(SparseSettings(model, device="cpu")), Expander(SparseSettings(model))
    assert compiled.can_query(exact.name)
    ours, theirs = dense(compiled.expand(TEXTS[2])), dense(exact.prepare(TEXTS[2:3])(TEXTS[2]))
    assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.9


def test_a_checkpoint_without_the_head_is_not_given_a_random_one():
    with pytest.raises(ModelUnavailableError, match="is no masked language model"):
        TorchExpander(SparseSettings(RerankerSettings().model, device="cpu")).weights(["a"])


def test_the_stage_runs_on_torch_but_never_unasked_on_the_cpu(med, model, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'NVIDIA L4'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("MEDKG__SPARSE__MODEL", model)
    monkeypatch.setenv("MEDKG__SPARSE__RUNTIME", "torch")
    run = "run", med.write("a.xml", citations(citation(1, "Heart failure."))), "--skip=link", "--skip=publish"
    refused = med(*run)
    assert (refused.code, "built for the CPU alone" in refused.err, med.files()) == (99, True, {})
    monkeypatch.setenv("MEDKG__SPARSE__DEVICE", "cpu")
    assert med(*run).code == 0
    assert med.column("SELECT model FROM activities WHERE stage = 'embed'")[0].endswith("torch float32")
    assert med.column("SELECT octet_length(terms) FROM embeddings")[0] > 40


def test_the_benchmark_runs(med, model, serve, monkeypatch, capsys):  # noqa: F811
    med(
        "run",
        med.write("a.xml", citations(citation(1, TEXTS[2]), citation(2, TEXTS[3]))),
        "--skip=link",
        "--skip=embed",
        "--skip=publish",
    )
    name = "sentence-transformers/all-MiniLM-L6-v2"
    serve(model=name, embed=Encoder(EncoderSettings(name)).encode)
    monkeypatch.setenv("MEDKG__ENCODER__MODEL", name)
    monkeypatch.setenv("MEDKG__SPARSE__MODEL", model)
    monkeypatch.setattr("sys.argv", ["gpu", "--home", str(med.home), "--cpu"])
    gpu.main()
    figures = dict(re.findall(r"^  (.+?)  +([\d,.]+)", capsys.readouterr().out, re.MULTILINE))
    assert float(figures["median cosine with its vectors"]) > 0.98
    assert float(figures["largest difference in a weight"]) == 0
