import pytest

from ontology.default import default_concepts
from ontology.merge import Vocabulary, merge
from ontology.word_lists import rows
from schemas.concepts import FINDINGS, Term


@pytest.fixture(scope="module")
def is_under():
    named = {concept.label: concept for concept in reversed(default_concepts()) if concept.family in FINDINGS}
    return lambda narrower, broader: named[broader].concept_id in named[narrower].ancestors


def test_the_default_catalog_agrees_with_every_row(is_under):
    for broader, strangers, kinds in rows("placements.tsv"):
        assert not [label for label in strangers.split("|") if label != "-" and is_under(label, broader)], broader
        assert all(is_under(label, broader) for label in kinds.split("|") if label != "-"), broader


@pytest.mark.parametrize(
    ("narrower", "broader", "expected"),
    [
        ("type 2 diabetes mellitus", "malabsorption syndrome", False),
        ("schizophrenia", "Congenital Abnormalities", False),
        ("dilated cardiomyopathy", "congenital heart disease", False),
        ("B-cell chronic lymphocytic leukemia", "acute leukemia", False),
        ("follicular lymphoma", "cancer", True),
        ("dilated cardiomyopathy", "heart disorder", True),
        ("Parkinson disease", "neurodegenerative disease", True),
        ("colon adenocarcinoma", "colorectal cancer", True),
    ],
)
def test_what_lies_further_up_follows(is_under, narrower, broader, expected):
    assert is_under(narrower, broader) == expected


@pytest.mark.parametrize(("local", "parents"), [(False, ("MONDO:3",)), (True, ("MONDO:2",))])
def test_a_publishers_release_is_corrected_and_a_users_table_is_not(local, parents):
    terms = [
        Term("MONDO:1", "condition", "rheumatoid arthritis"),
        Term("MONDO:2", "condition", "seronegative arthritis", parents=("MONDO:1", "MONDO:3")),
        Term("MONDO:3", "condition", "joint disease"),
        Term("MONDO:4", "condition", "psoriatic arthritis", parents=("MONDO:2",)),
    ]
    merged = {concept.concept_id: concept for concept in merge([Vocabulary("mondo", terms, local)])}
    assert merged["MONDO:4"].parents == parents
