"""Which drugs a paper's results are found by."""

import pytest

from fhir_export.entries import TABLE
from retrieval.local import LocalSnapshot
from tests.conftest import Med
from tests.records import citation, citations

pytestmark = pytest.mark.xdist_group("fhir")

UNNAMED = "The hazard ratio for death was 0.66 (95% CI 0.51 to 0.86)."
PAPERS = [
    ("Treatment with warfarin in atrial fibrillation", UNNAMED, ["warfarin"]),
    ("Sitagliptin added to metformin", UNNAMED, ["sitagliptin"]),
    ("Exercise in patients treated with metformin", UNNAMED, []),
    ("Apixaban compared with warfarin", UNNAMED, ["apixaban", "warfarin"]),
    ("Sitagliptin plus metformin versus glipizide plus metformin", UNNAMED, ["sitagliptin", "glipizide"]),
    ("Aspirin, warfarin and heparin: a survey", UNNAMED, []),
    (
        "Warfarin revisited",
        "Death was rarer with aspirin than with placebo (HR 0.66, 95% CI 0.51 to 0.86).",
        ["aspirin"],
    ),
]


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("papers"))
    records = [citation(n, words).replace(f"Paper {n}", title) for n, (title, words, _) in enumerate(PAPERS, 1)]
    assert med.add("papers.xml", citations(*records)).code == 0
    return LocalSnapshot(med.home / "snapshot")


@pytest.mark.parametrize(("number", "paper"), list(enumerate(PAPERS, 1)))
def test_a_result_is_of_its_arms_drugs_else_of_the_titles(snapshot, number, paper):
    (entry,) = snapshot.rows(TABLE, doc_id=f"pubmed:{number}", type="Evidence")
    assert [snapshot.catalog.get(drug).label for drug in entry["drugs"]] == paper[2]
