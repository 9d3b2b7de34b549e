"""Served models against llama.cpp, with the real weights that medkg runs itself, and in the cluster profile."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file

from inference.encoder import open_encoder
from inference.model_files import model_file
from inference.reranker import open_reranker
from inference.served_reranker import served_scores
from inference.server import ServerError
from jobs.link.concept_vectors import _open as open_concept_vectors
from ontology.catalog import Catalog
from schemas.home import find_home
from schemas.model_server import ServerSettings
from schemas.models import EncoderSettings, RerankerSettings
from tests.cluster.servers.processes import installed
from tests.conftest import Med
from tests.inference.conftest import serve  # noqa: F401
from tests.inference.vllm import counted
from tests.records import citation, citations, study

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def gguf_of(model):
    """A BERT checkpoint as llama.cpp reads it."""

    def convert(folder):
        import gguf

        config, tokenizer = (
            json.loads(model_file(model, name).read_bytes()) for name in ("config.json", "tokenizer.json")
        )
        folder.mkdir(exist_ok=True)
        writer = gguf.GGUFWriter(folder / "model.gguf", "bert")
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(config["num_attention_heads"])
        writer.add_layer_norm_eps(config["layer_norm_eps"])
        writer.add_causal_attention(False)
        writer.add_token_type_count(2)
        writer.add_tokenizer_model("bert")
        # It marks the pieces that begin a word, and BERT those that go on with one.
        pieces = sorted(vocabulary := tokenizer["model"]["vocab"], key=vocabulary.get)
        writer.add_token_list([p if p[0] + p[-1] == "[]" else p[2:] if p[:2] == "##" else f"▁{p}" for p in pieces])
        names, weights = (
            gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"]),
            load_file(model_file(model, "model.safetensors")),
        )
        heads = {"pooler.dense": "cls", "classifier": "cls.output"} if "classifier.weight" in weights else {}
        for name, tensor in weights.items():
            layer, _, part = name.removeprefix("bert.").rpartition(".")
            if part in ("weight", "bias") and (
                known := heads.get(layer) or (layer != "pooler.dense" and names.get_name(layer))
            ):
                writer.add_tensor(f"{known}.{part}", tensor)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()

    return installed(f"gguf-{model.partition('/')[2]}", model, convert) / "model.gguf"


def test_the_served_encoder(llama, med, monkeypatch):
    options = "--embeddings", "--pooling", "mean", "--ctx-size", 512, "--api-key", "llama-key"
    with llama(*options, weights=gguf_of(ENCODER), model=ENCODER) as server:
        address = ServerSettings(server.url, "llama-key", query_seconds=30)
        long = "The committee met again and discussed the agenda. " * 70 + "Renal failure led to dialysis. " * 90
        texts = ["Dapagliflozin in heart failure (HR 0.74).", long, *(f"Trial number {n}" for n in range(20))]
        served, own = (
            open_encoder(EncoderSettings(ENCODER, server=address)).prepare(texts),
            open_encoder(EncoderSettings(ENCODER)),
        )
        assert min(served(text) @ own.encode(text) for text in texts if text != long) > 0.99
        ending = own.encode("Renal failure led to dialysis.")
        assert served(long) @ ending > served(texts[2]) @ ending + 0.1
        with pytest.raises(ServerError, match=f"serves {ENCODER}, not Qwen"):
            open_encoder(EncoderSettings(server=address)).encode("a")

        for name, value in {"MODEL": ENCODER, "SERVER__URL": server.url, "SERVER__KEY": "llama-key"}.items():
            monkeypatch.setenv(f"MEDKG__ENCODER__{name}", value)
        papers = citations(citation(1, "Heart failure."), citation(2, "Kidney stones."))
        assert med("run", "--skip=link", med.write("a.xml", papers)).code == 0
        assert med("search", "renal pebbles", "--json").json()["hits"][0]["source_id"] == "2"
    reply = med("search", "kidney", "--json").json()
    assert (reply["hits"][0]["source_id"], "does not answer" in reply["warnings"][0]) == ("2", True)


def test_the_served_reranker(llama):
    model = RerankerSettings().model
    query, passages = (
        "How many people live in Berlin?",
        ["Aspirin thins the blood.", "Berlin has 3,520,031 inhabitants.", "Berlin has museums."],
    )
    with llama("--reranking", "--ctx-size", 512, weights=gguf_of(model), model=model) as server:
        settings = RerankerSettings(server=ServerSettings(server.url, query_seconds=30), served_model=model)
        scores = served_scores(settings, query, passages)
    assert (
        np.argsort(scores).tolist() == np.argsort(open_reranker(settings).scores(query, passages)).tolist() == [0, 2, 1]
    )


def test_the_cluster_profile_with_a_served_encoder(minio, opensearch, serve, catalog, tmp_path, monkeypatch):  # noqa: F811
    few = [catalog.search(name)[0] for name in ("heart failure", "aspirin")]
    monkeypatch.setattr(Catalog, "__iter__", lambda _: iter(few))
    vllm = serve(embed=lambda text: counted(text, 4096) + 0.001)
    settings = {"MEDKG__PROFILE": "cluster", "MEDKG__SNAPSHOT__LOADER": "direct", "MEDKG__LINKING__NEAR_NAMES": "true"}
    for name, value in (minio.env | opensearch.apart().env | settings).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("inference.gpu.is_loopback", lambda host: False)  # as if on a node of its own
    med = Med(tmp_path)
    med.home = minio.new_home()

    def add(nct):
        result = med("run", med.write(f"{nct}.json", study(nct, conditionsModule={"conditions": ["Feeble heart"]})))
        assert result.code == 0, result.err
        reply = med("search", "feeble heart", "--json").json()
        assert (reply["warnings"], "dense" in reply["hits"][0]["components"]) == ([], True)
        return med("status", "--json").json()["snapshot"]

    first = add("NCT99999001")
    assert first["encoder"] == "Qwen/Qwen3-Embedding-8B on a server"
    # Another pod takes the concepts' vectors from the bucket.
    (kept,) = find_home(med.home).catalog_folder.glob("vectors-*.arrow")
    kept.unlink()
    open_concept_vectors.cache_clear()
    add("NCT99999002")
    assert vllm.texts.count("aspirin") == 1
    monkeypatch.setenv("MEDKG__ENCODER__DIMENSIONS", "2048")
    assert add("NCT99999003")["encoder"].endswith("2048 dimensions")
