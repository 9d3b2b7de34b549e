import pytest

from tests.records import citation, citations, study


def hits(med, query, *options):
    result = med("search", "--json", *options, "--", query)
    assert result.code == 0, result.err
    return result.json()["hits"]


def test_a_hit_quotes_and_highlights_its_document(demo):
    hit = hits(demo, "platelet counts × potassium")[0]
    (text,) = demo.column(f"SELECT text FROM documents WHERE doc_id = '{hit['doc_id']}'")
    assert (hit["source_id"], hit["quote"]) == ("PMC999999901", text[hit["start_char"] : hit["end_char"]])
    assert [text[start:end] for start, end in hit["highlights"]] == ["platelet", "count"]
    assert set(hit["components"]) == {"bm25", "dense", "term_feedback", "vector_feedback", "passage"}
    assert "**platelet** **count**" in demo("search", "platelet counts").out


def test_meaning_finds_what_words_miss(demo):
    best = hits(demo, "expectant mothers")[0]
    assert ("Pregnancy" in best["quote"], best["components"]["bm25"]) == (True, 0)


def test_a_work_is_one_hit(demo):
    found = {hit["doc_id"] for hit in hits(demo, "fictional randomized trial")}
    assert len(found & {"pubmed:999999901", "pmc:PMC999999901"}) == 1


def test_the_top_does_not_depend_on_how_many_are_asked_for(demo):
    assert hits(demo, "nausea", "-k", "3") == hits(demo, "nausea", "-k", "10")[:3]


@pytest.mark.parametrize(
    "query", ['title:"x', "AND OR NOT", "((", "*", "-a +b", "'; DROP TABLE chunks; --", "the", "\udcff é"]
)
def test_any_text_is_a_query(demo, query):
    assert len(hits(demo, query, "-k", "2")) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"), [([" "], "empty"), (["x" * 2001], "limit"), (["x", "-k", "0"], "from 1")]
)
def test_a_bad_query_is_named(demo, arguments, cause):
    result = demo("search", *arguments)
    assert (result.code, cause in result.err) == (2, True)


def test_numbers_match_whole(med):
    med.add("a.xml", citations(citation(1, "HR 0.79."), citation(2, "79 of 0 had 10<sup>9</sup> cells.")))
    assert [(hit["source_id"], len(hit["highlights"])) for hit in hits(med, "0.79")] == [("1", 1)]
    assert hits(med, "109") == []


def test_either_id_finds_the_one_study(med):
    record = study()
    record["protocolSection"]["identificationModule"]["nctIdAliases"] = ["NCT99999002"]
    med.add("a.json", {"studies": [record, study("NCT99999003", "After NCT99999002 and NCT99999001")]})
    assert [hits(med, nct)[0]["source_id"] for nct in ("NCT99999001", "nct99999002")] == ["NCT99999001"] * 2
    assert med.column("SELECT study_id FROM studies WHERE 'NCT99999002' IN aliases") == ["NCT99999001"]


def test_before_anything_is_published_search_says_what_to_run(med):
    result = med("search", "x")
    assert (result.code, "med run" in result.err) == (1, True)
