import pytest

from ontology.merge import Vocabulary, merge
from ontology.statements import Ingredient, LabelledProduct, TrialDrug, stated_names, stated_terms

EMPAGLIFLOZIN = "UNII:HDC1R2M35U"
SGLT2_INHIBITORS = "MESH:D000077203"


@pytest.mark.parametrize(
    ("name", "others", "expected"),
    [
        ("Empagliflozin 10 mg tablet", ("Gibtulio®", "XQ 90210"), ["Gibtulio", "XQ 90210"]),
        ("XQ-90210", ("empagliflozin",), ["XQ-90210"]),
        ("Empagliflozin", ("SGLT2 inhibitor", "Study drug", "Treatment"), []),
        ("Empagliflozin", ("Gibtulio", "placebo"), []),
        ("Empagliflozin", ("Gibtulio", "dapagliflozin"), []),
        ("Empagliflozin and metformin", ("Gibtulio",), []),
        ("Empagliflozin", ("Boehringer Ingelheim, Biberach, Germany",), []),
    ],
)
def test_a_trials_other_names(catalog, name, others, expected):
    assert stated_names([TrialDrug(name, others)], catalog) == dict.fromkeys(expected, EMPAGLIFLOZIN)


def test_a_name_stated_for_two_drugs_goes_to_neither(catalog):
    trials = [TrialDrug(name, ("Gibtulio",)) for name in ("empagliflozin", "metformin")]
    assert stated_terms(trials, catalog) == []


def test_a_new_drug_gets_the_class_of_its_stem(catalog):
    (term,) = stated_terms([TrialDrug("Zorbagliflozin", ("XQ 90210",))], catalog)
    assert (term.label, term.parents, term.synonyms[0].text) == ("zorbagliflozin", (SGLT2_INHIBITORS,), "XQ 90210")


def test_labels(catalog):
    new = Ingredient("ZORBAMIDE HYDROCHLORIDE", "0000000000")
    labels = [
        LabelledProduct((new,), ("Zorbex",), ("Sodium-Glucose Cotransporter 2 Inhibitor [EPC]",)),
        LabelledProduct((new, Ingredient("EMPAGLIFLOZIN", "HDC1R2M35U")), ("Zorbiance",), ("Zorbase Blocker [EPC]",)),
    ]
    base = [catalog.get(code) for code in catalog.ancestors(EMPAGLIFLOZIN)]
    concepts = {c.label: c for c in merge([Vocabulary("records", stated_terms(labels, catalog))], base)}
    assert [name.text for name in concepts["zorbamide"].synonyms] == ["zorbamide", "Zorbex"]
    assert concepts["zorbamide"].parents == (SGLT2_INHIBITORS,)
    assert "EPC:zorbase_blocker" in concepts["empagliflozin/zorbamide"].parents
    assert concepts["empagliflozin"] == catalog.get(EMPAGLIFLOZIN)
