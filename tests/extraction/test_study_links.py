import pytest

from extraction.study_links import study_links
from schemas.documents import StatedTerm
from tests.records import article, citation, citations, parsed, study

NCT = "NCT99999001"
REGISTERED = f"<DataBankList><DataBank><AccessionNumber>{NCT}</AccessionNumber></DataBank></DataBankList><Abstract>"


def relations(format_, content):
    built = parsed(format_, content)
    return [link.relation for link in study_links(built.document, built.blocks, built.finish()[StatedTerm])]


@pytest.mark.parametrize(
    ("section", "sentence", "relation"),
    [
        ("Methods", f"The trial was registered at ClinicalTrials.gov ({NCT}).", "reports"),
        ("Introduction", f"This study ({NCT}) is the first of two.", "reports"),
        ("Introduction", f"A large trial (ClinicalTrials.gov identifier: {NCT}) showed a benefit.", "cites"),
        ("Methods", f"The dose came from a previous phase 2 study ({NCT}).", "cites"),
        ("Discussion", f"The answer will come from {NCT}, which is ongoing.", "cites"),
    ],
)
def test_where_and_how_a_trial_is_named_decides(section, sentence, relation):
    assert relations("jats", article(f"<sec><title>{section}</title><p>{sentence}</p></sec>")) == [relation]


def test_indexing_marks_a_report_unless_the_paper_is_a_review():
    paper = citations(citation().replace("<Abstract>", REGISTERED))
    assert relations("pubmed", paper) == ["reports"]
    assert relations("pubmed", paper.replace("Paper 1", "A systematic review")) == ["cites"]


def test_the_view_follows_aliases_and_the_registrys_list_of_results(med):
    references = [
        {"pmid": pmid, "type": kind} for pmid, kind in (("2", "RESULT"), ("3", "RESULT"), ("4", "BACKGROUND"))
    ]
    trial = study(referencesModule={"references": references})
    trial["protocolSection"]["identificationModule"]["nctIdAliases"] = ["NCT99999002"]
    trial["protocolSection"]["statusModule"]["startDateStruct"] = {"date": "2015-01"}
    med.write("trial.json", trial)
    older = citation(3, date="<Year>2010</Year>")
    med.write("papers.xml", citations(citation(1, "Trial registration: NCT99999002."), citation(2), older, citation(4)))
    med("run", "--skip", "embed", med.folder / "input")
    assert [
        tuple(row.values()) for row in med.sql("SELECT study_id, doc_id, relation FROM study_documents ORDER BY doc_id")
    ] == [
        (NCT, f"ctgov:{NCT}", "record"),
        (NCT, "pubmed:1", "reports"),
        (NCT, "pubmed:2", "reports"),
    ]
