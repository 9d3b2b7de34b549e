import numpy as np
import pytest

from inference.encoder import Encoder, open_encoder
from inference.model_files import ModelUnavailableError
from inference.reranker import open_reranker
from inference.sparse import Expander
from inference.transformer import Transformer
from schemas.models import EncoderSettings, ModelSettings, RerankerSettings
from tests.inference.checkpoints import reference, write_checkpoint
from tests.records import citation, citations

IDS, TYPES = [101, 2540, 4945, 102, 14234, 102], [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize(("model_type", "first_position"), [("bert", 0), ("roberta", 2)])
def test_a_compiled_graph_computes_what_its_checkpoint_says(tmp_path, model_type, first_position):
    states, score, logits = reference(write_checkpoint(tmp_path, model_type), IDS, TYPES, first_position)
    for head, expected in {"mean": states, "cls": states[:1], "score": score[None], "terms": logits}.items():
        found = Transformer(ModelSettings(str(tmp_path)), head).run(IDS, TYPES)
        assert found.shape == expected.shape
        assert np.abs(found - expected).mean() < 0.03 * max(expected.std(), 1), head


def test_sparse_weights_are_splades(tmp_path):
    *_, logits = reference(write_checkpoint(tmp_path), [101, 2540, 4945, 102], [0] * 4)
    expected = np.log1p(logits.clip(0)).max(axis=0)
    terms = Expander(ModelSettings(str(tmp_path))).expand("heart failure")
    found = np.bincount(terms["id"], terms["weight"], len(expected))
    assert found @ expected / np.linalg.norm(found) / np.linalg.norm(expected) > 0.99


def test_a_configured_sparse_model_takes_part_in_search(med, tmp_path, monkeypatch):
    write_checkpoint(tmp_path / "sparse")
    med("run", med.write("a.xml", citations(citation(1, "Heart failure."), citation(2, "Kidney stones."))))
    monkeypatch.setenv("MEDKG__SPARSE__MODEL", str(tmp_path / "sparse"))
    assert "searched without sparse: the index was made by" in med("search", "kidney stones").err
    monkeypatch.setattr(Encoder, "encode", lambda *_: pytest.fail("the dense vectors were not kept"))
    assert med("run").code == 0
    reply = med("search", "kidney stones", "--json").json()
    sparse = {hit["source_id"]: hit["components"]["sparse"] for hit in reply["hits"]}
    assert (reply["warnings"], sparse["2"] > sparse["1"] + 1) == ([], True)


@pytest.mark.parametrize(
    ("written", "window", "cause"),
    [
        ({"model_type": "t5"}, 512, "no BERT or RoBERTa"),
        ({"without": "classifier"}, 512, "has no 'classifier"),
        ({}, 600, "512 tokens at most"),
    ],
)
def test_a_model_that_cannot_be_run_says_why(tmp_path, written, window, cause):
    write_checkpoint(tmp_path, **written)
    with pytest.raises(ModelUnavailableError, match=cause):
        Transformer(ModelSettings(str(tmp_path), window_tokens=window), "score").run(IDS)


def test_the_cross_encoder_gives_the_logits_of_its_model_card():
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = open_reranker(RerankerSettings()).scores("How many people live in Berlin?", passages)
    assert scores == pytest.approx([8.607, -4.320], abs=0.4)


def test_an_onnx_encoder_keeps_the_name_under_which_its_vectors_are_stored():
    encoder = open_encoder(EncoderSettings("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", 256))
    assert encoder.name.endswith(", windows of 256")
    assert encoder.encode("renal failure") @ encoder.encode_query("kidney failure") > 0.8
