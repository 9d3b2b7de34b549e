"""Planning, filters and the choice of passages, on one small home without vectors."""

import json
from types import SimpleNamespace

import msgspec
import pytest

from retrieval.access import Access, owner_access
from retrieval.filters import chunk_tags, conditions_of, lowest_grade
from retrieval.intents import intents_of
from retrieval.request import Filters, SearchRequest
from retrieval.search import search
from retrieval.trial_acronyms import acronyms_in
from retrieval.words import matching_spans
from schemas.documents import PDF_LABEL
from schemas.settings import Settings
from tests.conftest import Med
from tests.records import adverse_events, article, citation, citations, hazard_ratio, label, outcome, study
from tests.retrieval.publishing import opened

SET_ID = "0a1b2c3d-0000-4000-8000-00000000000f"
GRADED = "<table><caption>Adverse reactions (%)</caption><thead><tr><th>Reaction</th><th>Drug (N=200) All Grades</th><th>Drug (N=200) Grades 3-4</th></tr></thead><tbody><tr><td>Nausea</td><td>12</td><td>2</td></tr><tr><td>Rash</td><td>9</td><td>1</td></tr></tbody></table>"


def trial(nct, drug, phase, event):
    return study(
        nct,
        f"{drug} in heart failure" + " (PETREL)" * (nct == "NCT99999001"),
        arms=[(drug, "EXPERIMENTAL", drug), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")],
        outcomes=[outcome((drug, "Placebo"), ("10", "20"), hazard_ratio())],
        events=adverse_events(
            (drug, "Placebo"), serious=[(event, (4, 100), (1, 100)), ("Headache", (2, 100), (2, 100))]
        ),
        designModule={"phases": phase},
        descriptionModule={
            "briefSummary": f"{drug} may help in heart failure. This study gives {drug} to people with heart failure."
        },
        eligibilityModule={
            "eligibilityCriteria": "Inclusion Criteria:\n\n* Age 18 or older\n\nExclusion Criteria:\n\n* Pregnancy"
        },
    )


@pytest.fixture(scope="module")
def home(tmp_path_factory, with_backend):
    med = with_backend(Med(tmp_path_factory.mktemp("queries")))
    med.write(
        "trials.json",
        {
            "studies": [
                trial("NCT99999001", "Empagliflozin", ["PHASE3"], "Diabetic ketoacidosis"),
                trial("NCT99999002", "Finerenone", ["PHASE1", "PHASE2"], "Hyperkalaemia"),
            ]
        },
    )
    doi = '<ArticleIdList><ArticleId IdType="doi">10.1000/Otter.(1)</ArticleId></ArticleIdList>'
    papers = [
        citation(31535829, "Otters sleep holding hands.", data=doi),
        citation(2, "Hands holding otters, as in PMID 31535829.", date="<Year>2005</Year>"),
        citation(3, "The Made Up Otter Scale (MUOS) rose."),
        citation(4, "MUOS fell."),
        *(citation(number, "Nausea, nausea and nausea.") for number in range(100, 400)),
    ]
    med.write("papers.xml", citations(*papers))
    med.write(
        "article.xml",
        article(
            "<p>Narwhals had nausea among many other complaints.</p>", "<abstract><p>Walruses rest.</p></abstract>"
        ),
    )
    med.write(
        "label.xml", label(GRADED, set_id=SET_ID).replace("34068-7", "34084-4").replace("DOSAGE", "ADVERSE REACTIONS")
    )
    med.write(
        "long.txt", " ".join(f"Puffins dive for fish {number} times and puffins return." for number in range(110))
    )
    med.write("longer.md", "".join(f"# Part {number}\n\nGannets, gannets.\n\n" for number in range(260)))
    med.write("short.txt", "A few gannets were seen among the many other birds on that cliff.")
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    return med


@pytest.fixture(scope="module")
def ask(home):
    snapshot = opened(home)

    def ask(q, access=None, **request):
        return search(
            snapshot, Settings(), msgspec.convert({"q": q, **request}, SearchRequest), access or owner_access(())
        )

    return ask


def ids(reply):
    return list(dict.fromkeys(hit.source_id for hit in reply.hits))


@pytest.mark.parametrize(
    ("query", "intents"),
    [
        ("warfarin or aspirin", ["pico"]),
        ("warfarin OR aspirin", ["pico"]),
        ("stroke OR 0.8", ["endpoint"]),
        ("hazard ratio and side effects", ["endpoint", "adverse_event"]),
        ("grade 3 neutropenia", ["adverse_event"]),
        ("GRADE certainty for statins", ["guideline_strength"]),
        ("starting dose IV", ["dose"]),
        ("NYHA class IV", ["pico"]),
        ("who was excluded", ["eligibility"]),
        ("contraindicated in pregnancy", ["contraindication"]),
        ("troponin assay cut-off", ["biomarker_lab"]),
        ("postmarketing safety signal", ["safety_signal"]),
        ("double-blind phase IV", ["trial_design_phase"]),
    ],
)
def test_intents(query, intents):
    assert intents_of(query) == intents


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("PMID 31535829", "31535829"),
        ("31535829", "31535829"),
        ("nausea https://doi.org/10.1000/otter.(1).", "31535829"),
        ("PMC999999001", "PMC999999001"),
        (f"otters {SET_ID.upper()}", SET_ID),
        ("empagliflozin nct 99999002", "NCT99999002"),
    ],
)
def test_an_identifier_brings_its_document_first(ask, query, first):
    assert ids(ask(query))[0] == first


def test_an_identifier_with_words_brings_the_passage_that_has_them(ask):
    assert [ask(query).hits[0].path for query in ("NCT99999001", "NCT99999001 pregnancy")] == [
        "Overview",
        "Eligibility > Exclusion Criteria",
    ]
    assert "NCT99999001" not in ids(ask("NCT99999001 nausea", filters={"source": "pubmed"}))
    assert "NCT00000001 is not stored" in ask("NCT00000001").warnings


@pytest.mark.parametrize(
    "name", ["Jardiance", "SGLT2 inhibitors", "empagliflosin", "empagliflozine", "UNII:HDC1R2M35U"]
)
def test_a_drug_is_found_by_its_brand_class_code_or_a_misspelling(ask, name):
    reply = ask(name)
    assert ids(reply) == ["NCT99999001"]
    hit = reply.hits[0]
    assert "Empagliflozin" in [
        hit.quote[start - hit.start_char : end - hit.start_char] for start, end in hit.highlights
    ]


def test_a_correction_is_shown_and_never_turns_one_real_drug_into_another(home, ask):
    assert "Read empagliflosin as empagliflozin." in home("search", "empagliflosin").out
    assert [ask(name).plan.corrections for name in ("dapagliflozin", "dapagliflosin", '"empagliflosin"')] == [
        {},
        {"dapagliflosin": "dapagliflozin"},
        {},
    ]


def test_an_acronym_names_its_trial_only_in_capitals_or_before_trial(ask):
    named = [
        [one.doc_ids for one in ask(query).plan.identifiers]
        for query in ("PETREL nausea", "the petrel trial", "petrel")
    ]
    assert named == [[("ctgov:NCT99999001",)], [("ctgov:NCT99999001",)], []]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What was the primary result of MAKE-BELIEVE?", [("MAKE-BELIEVE", True)]),
        ("MAKE-BELIEVE", [("MAKE-BELIEVE", True)]),
        ("deaths in DO-IT", [("DO-IT", True)]),
        ("the make-believe trial", [("make-believe", True)]),
        ("results of MADE", [("MADE", True)]),
        ("can I do it when it is made", []),
        ("WHAT IS IT MADE OF", []),
        ("the best study", []),
        ("EMPA-KIDNEY", []),
        ("dapa-hf deaths", [("dapa-hf", False)]),
        ("DAPA HF deaths", [("DAPA HF", True)]),
        ("EECP for angina", []),
    ],
)
def test_what_counts_as_an_acronym(text, expected):
    names = ["make believe", "believe", "do it", "made", "best", "empa", "dapa hf", "eecp"]
    defined = {"eecp": "external counterpulsation", "dapa-hf": "Dapagliflozin in Heart Failure"}
    snapshot = SimpleNamespace(
        rows=lambda *_, **__: [{"names": [name]} for name in names],
        select=lambda *_, short_key: [{"long": defined[short_key]}] * 3 if short_key in defined else [],
        catalog=SimpleNamespace(with_key=lambda _: []),
    )
    assert [(text[slice(*found.span)], found.is_certain) for found in acronyms_in(text, snapshot)] == expected


def test_a_pdf_passes_the_filter_of_its_type_alone():
    document = {"source": "pdf", "document_types": [PDF_LABEL], "work_id": "w", "open_end": 1}
    tags = chunk_tags(document, {"end_char": 1, "study_ids": [], "phases": [], "grades": []})
    passes = [
        not condition.keys.isdisjoint(tags)
        for kind in ("spl", "guideline")
        for condition in conditions_of(Filters(doc_types=(kind,)), owner_access(()), None, [])
    ]
    assert passes == [True, False]


def test_a_number_is_not_marked_inside_a_decimal():
    assert matching_spans(["3"], "3.3 in grade 3, or 0.3.") == [(13, 14)]


def test_the_corpus_teaches_its_abbreviations(ask):
    assert "4" in ids(ask("made up otter scale"))


def test_quoted_words_must_stand_together(ask):
    assert (ids(ask('"otters sleep" hands')), ids(ask("“holding otters”"))) == (["31535829"], ["2"])
    loose = ask('"sleep otters"')
    assert ("one by one" in loose.warnings[-1], "31535829" in ids(loose)) == (True, True)


@pytest.mark.parametrize(
    ("query", "filters", "expected"),
    [
        ("nausea", {"source": "pmc"}, ["PMC999999001"]),
        ("nausea", {"doc_types": ["spl", "registry"]}, [SET_ID]),
        ("otters", {"year_to": 2010}, ["2"]),
        ("hands", {"year_from": 2019, "year_to": 2019}, ["31535829"]),
        ("headache", {"codes": ["SGLT2 inhibitors"]}, ["NCT99999001"]),
        ("headache", {"codes": {"MeSH": ["D006947", "D000001"]}}, ["NCT99999002"]),
        ("headache", {"codes": ["empagliflozin", "MESH:D006947"]}, []),
        ("headache", {"nct": ["nct99999002"]}, ["NCT99999002"]),
        ("headache", {"phase": 3}, ["NCT99999001"]),
        ("headache", {"phase": ["phase II"]}, ["NCT99999002"]),
        ("nausea", {"grade_min": 3}, [SET_ID]),
        ("nausea", {"grade_min": 4}, []),
    ],
)
def test_filters_apply_before_the_cut_off(ask, query, filters, expected):
    assert ids(ask(query, filters=filters)) == expected


@pytest.mark.parametrize(
    ("grade", "lowest"),
    [
        ("Grades 3-4", 3),
        ("Grade3 or 4", 3),
        ("Grade 3 to 4 (>2.5 x ULN)", 3),
        ("Grade ≥ 3", 3),
        ("Grade > 2", 3),
        ("Grade ≤2", 1),
        ("Grade III/IV", 3),
        ("All Grades", 0),
        (None, 0),
    ],
)
def test_the_lowest_grade_of_a_column(grade, lowest):
    assert lowest_grade(grade) == lowest


def test_a_query_that_the_title_answers_gets_the_overview_alone(ask):
    assert [hit.path for hit in ask("finerenone in heart failure").hits if hit.source_id == "NCT99999002"] == [
        "Overview"
    ]


def test_a_grade_filter_also_holds_for_the_facts(ask):
    assert {fact["grade"] for fact in ask("nausea", filters={"grade_min": 3}).hits[0].facts} == {"Grades 3-4"}


@pytest.mark.parametrize(
    "filters", [{"source": "nowhere"}, {"codes": ["MESH:nowhere"]}, {"nct": "nowhere"}, {"phase": "nowhere"}]
)
def test_a_filter_value_that_means_nothing_is_named(ask, filters):
    reply = ask("nausea", filters=filters)
    assert (reply.hits, f"filter {next(iter(filters))}" in reply.warnings[-1], "nowhere" in reply.warnings[-1]) == (
        [],
        True,
        True,
    )


def test_an_unknown_filter_is_named(ask, home):
    with pytest.raises(msgspec.ValidationError, match="colour"):
        ask("nausea", filters={"colour": "red"})
    assert "--colour" in home("search", "nausea", "--colour", "red").err


def test_the_passage_is_the_one_with_the_rest_of_the_query_and_carries_its_facts(ask):
    hit = ask("ketoacidosis with Jardiance in heart failure").hits[0]
    assert (hit.path, hit.facets) == ("Adverse events > Serious adverse events", ["ae"])
    assert [(fact["arm"], fact["affected"]) for fact in hit.facts if fact["term"] == "Diabetic ketoacidosis"] == [
        ("Empagliflozin", 4),
        ("Placebo", 1),
    ]


def test_a_work_comes_again_only_with_another_kind_of_fact(ask):
    hits = [
        hit
        for hit in ask("finerenone hazard ratio for death and hyperkalemia side effects").hits
        if hit.source_id == "NCT99999002"
    ]
    assert {"endpoint", "ae"} <= {facet for hit in hits for facet in hit.facets}
    assert len({tuple(hit.facets) for hit in hits}) == len(hits)


def test_neighbouring_prose_is_one_hit(ask, home):
    (hit,) = ask("puffins dive").hits
    chunks = home.sql(f"SELECT text FROM chunks WHERE doc_id = '{hit.doc_id}'")
    assert sum(chunk["text"] in hit.quote for chunk in chunks) == 2


def test_a_long_document_does_not_crowd_out_the_others(ask):
    assert len(ids(ask("gannets"))) == 2


@pytest.mark.parametrize("reranker", [False, True])
def test_the_order_is_the_same_for_every_number_of_hits(ask, reranker):
    longest = ask("nausea or headache in heart failure", topK=100, reranker=reranker).hits
    assert (len(longest), "reranker" in longest[0].components) == (100, reranker)
    assert [hit.score for hit in longest] == sorted((hit.score for hit in longest), reverse=True)
    for top_k in (1, 3, 10, 21):
        assert ask("nausea or headache in heart failure", topK=top_k, reranker=reranker).hits == longest[:top_k]


def test_text_that_the_caller_may_not_read_is_neither_shown_nor_matched(ask):
    assert ids(ask("narwhals")) == ["PMC999999001"]
    assert ids(ask("narwhals", Access())) == []
    for query in ("walruses narwhals", "PMC999999001 narwhals", '"narwhals had" walruses'):
        hits = ask(query, Access()).hits
        assert ("Walruses" in hits[0].quote, "Narwhals" in json.dumps(msgspec.to_builtins(hits))) == (True, False)


def test_a_reply_is_remembered_unless_a_retriever_failed(demo, monkeypatch):
    snapshot = opened(demo)

    def reply():
        return search(snapshot, Settings(), SearchRequest("nausea"), owner_access(()))

    with monkeypatch.context() as broken:
        broken.setattr(snapshot.chunk_index, "best", lambda *_: 1 / 0)
        failed = reply()
    assert (bool(failed.hits), "searched without bm25: ZeroDivisionError" in failed.warnings[0]) == (True, True)
    assert (reply().warnings, reply() is reply()) == ([], True)


def test_the_plan_can_be_shown(home):
    shown = home("search", "--plan", "Jardiance side effects").out
    assert ("adverse_event" in shown, "Jardiance: empagliflozin" in shown, "bm25" in shown) == (True, True, True)


def test_a_query_of_hundreds_of_words_finds_its_best_passage(ask):
    reply = ask(" ".join(["otters", *(f"w{number}" for number in range(380)), "sleep"]))
    assert (ids(reply)[0], reply.warnings[1:]) == ("31535829", [])


def test_a_lay_word_highlights_the_medical_one_in_any_spelling(ask):
    hit = ask("finerenone high potassium").hits[0]
    marked = {hit.quote[start - hit.start_char : end - hit.start_char] for start, end in hit.highlights}
    assert "Hyperkalaemia" in marked
