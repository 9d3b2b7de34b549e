import pytest

from ontology.linking.fields import link_name
from ontology.merge import Vocabulary, merge
from ontology.releases import changed_keys, may_affect
from schemas.concepts import Name, Term


def named(catalog, name):
    (mention,) = link_name(name, catalog)
    return catalog.get(mention.concept_id)


@pytest.mark.parametrize(
    "names",
    [
        ("empagliflozin", "Jardiance", "BI 10773", "BI-10773", "BI10773"),
        ("dapagliflozin", "Farxiga", "Dapagliflozin 10Mg Oral Tablet", "dapagliflozin propanediol"),
        ("type 2 diabetes mellitus", "Diabetes Mellitus, Type 2", "Type II diabetes", "T2DM"),
        ("sacubitril/valsartan", "Entresto", "LCZ696"),
        ("hemoglobin A1c", "HbA1c", "glycated haemoglobin"),
    ],
)
def test_one_concept_has_all_its_names(catalog, names):
    assert len({named(catalog, name).concept_id for name in names}) == 1


@pytest.mark.parametrize(
    ("group", "members", "others"),
    [
        ("SGLT2 inhibitors", "empagliflozin|dapagliflozin|sotagliflozin", "metformin|linagliptin"),
        ("GLP-1 receptor agonists", "semaglutide|tirzepatide|exenatide", "teduglutide|insulin glargine"),
        ("mineralocorticoid receptor antagonists", "spironolactone|finerenone", "hydrochlorothiazide|teprenone"),
        ("statins", "atorvastatin|Crestor", "nystatin|ezetimibe"),
        ("beta blockers", "carvedilol|metoprolol succinate", "stanozolol"),
        ("ARBs", "valsartan|Entresto", "sacubitril|amlodipine"),
        ("heart failure", "HFpEF|HFrEF|heart failure with preserved ejection fraction|chronic heart failure", "CKD"),
    ],
)
def test_a_group_has_its_members(catalog, group, members, others):
    below = catalog.descendants(named(catalog, group).concept_id)
    names = f"{members}|{others}".split("|")
    assert [name for name in names if named(catalog, name).concept_id in below] == members.split("|")


def test_look_up_and_search(catalog):
    assert catalog.get("mesh:D006333").concept_id == "MONDO:0005252"
    assert catalog.get("LOINC:4548-4") is None
    assert [concept.label for concept in catalog.with_code("LOINC:4548-4")] == ["hemoglobin A1c"]
    assert catalog.search("jardiance")[0].label == "empagliflozin"
    assert catalog.search("empagli")[0].label == "empagliflozin"
    assert catalog.search("?") == catalog.search("qqqzzz") == []
    assert catalog.ancestors("NONE:1") == catalog.descendants("NONE:1") == ()


def test_tables(catalog_of):
    terms = [Term("A:1", "drug_class", "statins"), Term("A:2", "drug", "lovastatin", (Name("Mevacor"),), ("A:1",))]
    catalog = catalog_of(
        Vocabulary("ndc", terms), Vocabulary("snomed", [Term("B:1", "drug", "Lova", same_as=("A:2",))])
    )
    row = catalog.concept_table().to_pylist()[1]
    assert (row["synonyms"], row["codes"]) == (["lovastatin", "Mevacor", "Lova"], ["A:2", "B:1"])
    assert catalog.ancestor_table().to_pydict() == {
        "concept_id": ["A:1", "A:2", "A:2"],
        "ancestor_id": ["A:1", "A:1", "A:2"],
    }
    assert catalog_of().concept_table().num_rows == 0


def test_a_release_affects_only_texts_with_a_changed_name(catalog_of):
    base = merge([Vocabulary("mesh", [Term("A:1", "condition", "asthma"), Term("A:2", "condition", "gout")])])
    added = [Term("B:1", "condition", "kidney disease"), Term("B:2", "condition", "podagra", same_as=("A:2",))]
    old, new = catalog_of(base=base), catalog_of(Vocabulary("table", added), base=base)
    changed = changed_keys(old, new)
    assert [may_affect(text, changed) for text in ("Renal disorders.", "Gout", "Asthma", "")] == [
        True,
        True,
        False,
        False,
    ]
    assert len(changed_keys(old, old)) == 0


@pytest.mark.parametrize("conjunction", ["and", "and/or"])
def test_a_release_affects_a_name_that_shares_its_last_word(catalog_of, conjunction):
    base = merge([Vocabulary("mesh", [Term("A:1", "condition", "ovarian cancer")])])
    new = catalog_of(Vocabulary("table", [Term("B:1", "condition", "breast cancer")]), base=base)
    assert may_affect(f"breast {conjunction} ovarian cancer", changed_keys(catalog_of(base=base), new))
