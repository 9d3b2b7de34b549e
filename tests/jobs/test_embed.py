import numpy as np

from inference.encoder import Encoder, open_encoder
from jobs.embed import passage
from schemas.documents import Chunk
from schemas.models import EncoderSettings
from tests.records import citation, citations


def test_nothing_past_the_window_is_dropped():
    encoder = open_encoder(EncoderSettings())
    opening = "The committee met again and discussed the agenda. " * 56
    query = encoder.encode_query("kidney failure and dialysis")
    with_tail = encoder.encode(opening + "Renal failure led to dialysis. " * 40)
    assert query @ with_tail > query @ encoder.encode(opening) + 0.05
    assert np.isclose(np.linalg.norm(with_tail), 1)


def test_a_passage_has_its_context_and_no_bare_numbers():
    chunk = Chunk("id", "Safety", 5, 9, "Nausea | 12/100 (14 events) | 4/100", 9, "Event | Drug")
    assert passage("A trial", chunk) == "A trial\nSafety\nEvent | Drug\nNausea"


def test_unchanged_text_is_not_encoded_again(med, monkeypatch):
    med("run", med.write("old.xml", citations(citation(1, "Same words."))))
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: encoded.append(text) or encode(self, text))
    med("run", med.write("new.xml", citations(citation(1, "Same words.", revised="2024"), citation(2, "Other words."))))
    assert encoded == ["Paper 2\nOther words."]
    assert med("status", "--json").json()["snapshot"]["vectors"] == 2


def test_without_the_encoder_the_run_says_what_to_do_and_search_still_works(med, monkeypatch):
    def offline(*_):
        raise OSError("no route to host")

    monkeypatch.setenv("MEDKG__ENCODER__MODEL", "example/not-cached")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    result = med("run", med.write("a.xml", citations(citation(1, "Zebrafish."))))
    assert result.code == 1
    assert "could not be downloaded (no route to host)" in result.err
    assert "--skip embed" in result.err
    assert med.sql("SELECT * FROM dead_letters") == []
    assert med("status", "--json").json()["pending"]["embed"] == 1
    assert len(med("search", "zebrafish", "--json").json()["hits"]) == 1


def test_an_index_refuses_another_encoders_vectors_until_it_is_embedded_again(med, monkeypatch):
    med("run", med.write("a.xml", citations(citation(1, "Zebrafish."))))
    monkeypatch.setenv("MEDKG__ENCODER__WINDOW_TOKENS", "128")
    reply = med("search", "zebrafish", "--json").json()
    assert ("dense" in reply["hits"][0]["components"], "the index was made by" in reply["warnings"][0]) == (False, True)
    med("run")
    assert med("search", "zebrafish", "--json").json()["warnings"] == []
    assert "windows of 128" in med.column("SELECT model FROM activities WHERE stage = 'embed'")[0]
