import json

import numpy as np
import pytest

from inference.encoder import open_encoder
from inference.server import ServerError
from inference.sparse import Expander
from jobs.embed.probe import PROBE
from schemas.model_server import ServerSettings
from schemas.models import EncoderSettings, ModelSettings, RerankerSettings
from tests.inference.checkpoints import VOCABULARY, write_checkpoint
from tests.inference.vllm import KEY, counted
from tests.records import citation, citations
from tests.replay.server import Response

PAPERS = citations(citation(1, "Heart failure."), citation(2, "Kidney stones."))
WITHOUT_FACTS = ("--skip=link", "--skip=extract", "--skip=maintain")


def encoder_on(vllm, **settings):
    return open_encoder(EncoderSettings(server=ServerSettings(vllm.url, KEY, attempts=1), **settings))


def searched(med, *options):
    reply = med("search", "kidney stones", "--json", *options).json()
    return {hit["source_id"]: hit["components"] for hit in reply["hits"]}, " ".join(reply["warnings"])


def test_qwen_is_the_served_default_and_only_queries_carry_its_instruction(med, serve):
    vllm = serve()
    assert med("run", med.write("a.xml", PAPERS), *WITHOUT_FACTS).code == 0
    assert sorted(vllm.texts) == [PROBE, "Paper 1\nHeart failure.", "Paper 2\nKidney stones."]
    hits, warnings = searched(med)
    assert (warnings, "dense" in hits["2"]) == ("", True)
    assert vllm.texts[-1].startswith("Instruct: Given a medical question")
    assert "\nQuery:kidney stones" in vllm.texts[-1]
    assert med.column("SELECT model FROM activities WHERE stage = 'embed'") == ["Qwen/Qwen3-Embedding-8B on a server"]


def test_an_outage_fails_only_its_documents_and_search_goes_by_words(med, serve):
    vllm = serve()
    med("run", med.write("a.xml", PAPERS), *WITHOUT_FACTS)
    vllm.fault = lambda request, answer: Response("no healthy upstream", 503)
    later = citations(citation(1, "Heart failure.", revised="2024"), citation(3, "Kidney stones again."))
    assert med("run", med.write("b.xml", later), *WITHOUT_FACTS).code == 1
    (letter,) = med.sql("SELECT stage, reason FROM dead_letters")  # the first paper's text was encoded before
    assert (letter["stage"], "no healthy upstream" in letter["reason"]) == ("embed", True)
    assert KEY not in letter["reason"]
    hits, warnings = searched(med)
    assert (sorted(hits), "searched without dense: the model server at" in warnings) == (["2", "3"], True)

    vllm.fault = lambda request, answer: answer()
    med("rejected", "retry")
    med("run", *WITHOUT_FACTS)
    assert med.sql("SELECT * FROM dead_letters") == []
    assert searched(med)[1] == ""


def test_other_weights_under_one_name_build_a_new_generation(med, serve, monkeypatch):
    vllm = serve()
    med("run", med.write("a.xml", PAPERS), *WITHOUT_FACTS)
    before = med("status", "--json").json()["snapshot"]
    for vllm.embed in (lambda text: counted(text)[::-1], lambda text: counted(text, 64)):
        refused = med("run", med.write("b.xml", citations(citation(3))), *WITHOUT_FACTS)
        assert (refused.code, "set another encoder.revision" in refused.err) == (2, True)
    monkeypatch.setenv("MEDKG__ENCODER__REVISION", "2")
    assert "the index was made by" in searched(med)[1]
    med("run", *WITHOUT_FACTS)
    after = med("status", "--json").json()["snapshot"]
    assert (after["vectors"], after["encoder"]) == (3, f"{before['encoder']}, 2")
    assert not {layer["folder"] for layer in before["layers"]} & {layer["folder"] for layer in after["layers"]}
    assert searched(med)[1] == ""


def test_a_passage_past_the_context_is_read_in_parts_and_costs_its_neighbours_nothing(serve):
    vllm = serve(context=40)
    long = "agenda " * 70 + "dialysis " * 30
    vector = encoder_on(vllm, passage_prefix="passage: ").prepare(["short", long])
    assert vector("short") == pytest.approx(counted("passage: short"))
    assert vector(long) @ counted("dialysis") > 0.2
    assert sorted(text.removeprefix("passage: ") for text in vllm.texts)[-1] == "short"
    assert sum(text.count("agenda") + text.count("dialysis") for text in vllm.texts) == 100


def test_dimensions_and_priority(serve):
    vllm = serve(embed=lambda text: np.arange(1, 257))
    encoder = encoder_on(vllm, dimensions=32, passage_priority=5)
    assert encoder.encode("a") == pytest.approx(np.arange(1, 33) / np.linalg.norm(np.arange(1, 33)))
    assert len(encoder.encode_query("a")) == 32
    assert [json.loads(request.body).get("priority") for request in vllm.log if request.body] == [5, None]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "another/model"}, "serves another/model, not Qwen"),
        ({"embed": lambda text: [np.nan] * 4}, "not finite"),
        ({"embed": lambda text: [0] * 4}, "zeros"),
        ({"embed": lambda text: [1] * len(text)}, "unequal lengths"),
    ],
)
def test_vectors_that_cannot_be_right_are_refused(serve, options, cause):
    vector = encoder_on(serve(**options)).prepare(["a", "bb"])
    with pytest.raises(ServerError, match=cause):
        vector("a")


def test_a_served_reranker_scores_each_hit_and_may_be_down(med, serve):
    papers = citations(citation(1, "Kidney stones and much else besides that."), citation(2, "Kidney stones."))
    med("run", med.write("a.xml", papers), "--skip=embed", *WITHOUT_FACTS)
    vllm = serve("reranker", RerankerSettings().served_model)
    hits, _ = searched(med, "--rerank")
    expected = 20 * counted("kidney stones") @ counted("Paper 2\nKidney stones.") - 10
    assert hits["1"]["reranker"] < hits["2"]["reranker"] == pytest.approx(expected, abs=1e-4)
    vllm.fault = lambda request, answer: Response("", 503)
    hits, warnings = searched(med, "--rerank")
    assert (len(hits), "searched without reranker" in warnings) == (2, True)


def test_sparse_queries_go_through_a_server_as_through_onnx(med, serve, tmp_path, monkeypatch):
    model = str(tmp_path / "sparse")
    write_checkpoint(tmp_path / "sparse")
    monkeypatch.setenv("MEDKG__SPARSE__MODEL", model)
    serve()
    med("run", med.write("a.xml", PAPERS), *WITHOUT_FACTS)
    through_onnx, expander = searched(med), Expander(ModelSettings(model))
    vllm = serve(
        "sparse", model, embed=lambda text: np.bincount((t := expander.expand(text))["id"], t["weight"], VOCABULARY)
    )
    assert searched(med) == through_onnx
    assert (vllm.texts, through_onnx[0]["2"]["sparse"] > 1) == (["kidney stones"], True)
    vllm.embed = lambda text: [-0.1, 0.9]
    assert "gave a dense vector" in searched(med)[1]


def test_a_non_commercial_sparse_model_needs_its_licence(med, tmp_path, monkeypatch):
    write_checkpoint(tmp_path / "copy")
    (tmp_path / "copy" / "README.md").write_text("---\nlicense: cc-by-nc-sa-4.0\n---\n")
    for model in ("naver/splade-v3", "/models/SPLADE_v3", str(tmp_path / "copy")):
        monkeypatch.setenv("MEDKG__SPARSE__MODEL", model)
        result = med("run", med.write("a.xml", PAPERS))
        assert (result.code, "non-commercial" in result.err, med.files()) == (1, True, {})
    monkeypatch.setenv("MEDKG__LICENCES__HELD", "splade")
    assert med("run", med.write("a.xml", PAPERS), *WITHOUT_FACTS).code == 0
    monkeypatch.delenv("MEDKG__LICENCES__HELD")
    assert "searched without sparse: the model" in searched(med)[1]
