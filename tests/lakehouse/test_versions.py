import json

import pytest

from tests.conftest import Med
from tests.records import article, citation, citations, hazard_ratio, label, outcome, study

DELETION = '<DeleteCitation><PMID Version="1">1</PMID><PMID Version="1">99</PMID></DeleteCitation>'


def trial(updated, value):
    return study(updated=updated, outcomes=[outcome(analysis=hazard_ratio(value))])


@pytest.mark.parametrize(
    ("older", "newer", "words"),
    [
        (trial("2024-12-31", "0.7123"), trial("2025-01-01", "0.8"), "0.8,"),
        (citations(citation(abstract="Old and long.")), citations(citation(abstract="New.", revised="2021")), "New."),
        (citations(citation(abstract="Old.", revised="2022")), citations(citation(abstract="New.", version=2)), "New."),
        (label("Old and long.", version=9), label("New.", version=10), "New."),
    ],
    ids=["registry", "pubmed date", "pubmed version", "label"],
)
def test_the_newest_version_wins_in_either_order(med, other_med, older, newer, words):
    med.add("new", newer)
    before = med.views()
    assert med.add("old", older).code == 0
    other_med.add("old", older)
    other_med.add("new", newer)
    assert med.views() == before == other_med.views()
    (text,) = med.column("SELECT text FROM documents")
    assert words in text


def test_a_deletion_removes_the_record_whichever_arrives_first(med, other_med):
    papers = citations(citation(1, "Zebrafish."), citation(2))
    med.add("baseline.xml", papers)
    assert len(med("search", "zebrafish", "--json").json()["hits"]) == 1
    med.add("update.xml", citations(DELETION))
    other_med.add("update.xml", citations(DELETION))
    other_med.add("baseline.xml", papers)
    for home in (med, other_med):
        assert home.column("SELECT DISTINCT doc_id FROM documents UNION SELECT doc_id FROM chunks") == ["pubmed:2"]
        assert home("search", "zebrafish", "--json").json()["hits"] == []


def test_one_batch_holding_a_record_twice_gives_one_row(med):
    record = trial("2025-01-01", "0.8")
    copies = [json.dumps(record), json.dumps(record), json.dumps(record, indent=1)]
    med.add("page.json", f"[{', '.join(copies)}]")
    assert [len(med.sql(f"SELECT 1 FROM {view}")) for view in ("documents", "studies", "effects")] == [1, 1, 1]


def test_a_work_spans_sources_and_shares_its_retraction(med):
    in_pmc = '<ArticleIdList><ArticleId IdType="pmc">PMC999999001</ArticleId></ArticleIdList>'
    notice = '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionOf"><PMID>1</PMID></CommentsCorrections></CommentsCorrectionsList>'
    product = '<manufacturedProduct><name>Fictiva</name></manufacturedProduct><subjectOf><approval><id extension="NDA1"/></approval></subjectOf>'
    med.write("papers.xml", citations(citation(1, data=in_pmc), citation(2, extra=notice)))
    med.write("article.xml", article())
    med.write("maker.xml", label(product=product))
    med.write("repackager.xml", label(product=product, set_id="set-2"))
    med.write("other_brand.xml", label(product=product.replace("Fictiva", "Otherix"), set_id="set-3"))
    med.write("openfda.json", {"set_id": "SET-1", "warnings": ["Careful."]})
    med("run", "--skip", "embed", med.folder / "input")
    assert med.sql(
        "SELECT list(doc_id ORDER BY doc_id) AS ids, retracted FROM documents GROUP BY work_id, retracted ORDER BY 1"
    ) == [
        {"ids": ["dailymed:set-1", "dailymed:set-2", "openfda:set-1"], "retracted": False},
        {"ids": ["dailymed:set-3"], "retracted": False},
        {"ids": ["pmc:PMC999999001", "pubmed:1"], "retracted": True},
        {"ids": ["pubmed:2"], "retracted": False},
    ]


def test_a_newer_storage_format_is_refused_untouched(med):
    med.add("a.json", study())
    (med.home / "lakehouse" / "format.json").write_text('{"format_version": 2}')
    before = med.files()
    for command in (["status"], ["run", med.folder / "input"], ["sql", "SELECT 1"], ["verify"], ["stage", "parse"]):
        result = med(*command)
        assert (result.code, "storage format 2" in result.err, "upgrade medkg" in result.err) == (1, True, True)
    assert med.files() == before


@pytest.mark.parametrize("name", ["it's a höme", "50% #1?", "a=b*"])
def test_a_home_may_have_any_name_and_can_be_moved(tmp_path, name):
    first, moved = Med(tmp_path / name), Med(tmp_path / "moved")
    assert first.add("a.json", trial("2025-01-01", "0.8")).code == 0
    assert len(first("search", "death", "--json").json()["hits"]) == 1
    assert first.column("SELECT value FROM effects") == [0.8]
    first.folder.rename(moved.folder)
    assert moved("verify").code == 0


def test_a_path_that_delta_cannot_use_is_refused(tmp_path):
    result = Med(tmp_path / "a [b]")("status")
    assert (result.code, "choose another --home" in result.err) == (2, True)
