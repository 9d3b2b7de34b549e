from ontology.merge import Vocabulary, merge
from schemas.concepts import Code, Name, Synonym, Term

MONDO = Vocabulary(
    "mondo",
    [
        Term("MONDO:1", "condition", "heart failure", same_as=("MESH:D1",), cross_references=("HP:1",)),
        Term("MONDO:2", "condition", "diastolic heart failure", parents=("MONDO:1",)),
    ],
)
MESH = Vocabulary("mesh", [Term("MESH:D1", "condition", "Cardiac Failure")])
HPO = Vocabulary("hpo", [Term("HP:1", "phenotype", "heart failure")])


def by_id(concepts):
    return {concept.concept_id: concept for concept in concepts}


def test_only_exact_mappings_merge():
    concepts = by_id(merge([MONDO, MESH, HPO]))
    assert list(concepts) == ["MONDO:1", "MONDO:2", "HP:1"]
    assert concepts["MONDO:1"].exact_codes == ("MONDO:1", "MESH:D1")
    assert Synonym("Cardiac Failure", "label", "mesh") in concepts["MONDO:1"].synonyms
    assert concepts["MONDO:2"].ancestors == ("MONDO:1", "MONDO:2")


def test_the_order_of_terms_does_not_matter():
    assert merge([MONDO, MESH]) == merge([Vocabulary("mondo", MONDO.terms[::-1]), MESH])


def test_ids_survive_further_vocabularies():
    base = merge([MESH, HPO])
    bridge = Vocabulary("umls", [Term("UMLS:C1", "condition", "Failure", same_as=("MESH:D1", "HP:1"))])
    concepts = by_id(merge([MONDO, bridge], base))
    assert list(concepts) == ["MESH:D1", "HP:1", "MONDO:2"]
    assert concepts["MONDO:2"].parents == ("MESH:D1",)
    assert base == merge([MESH, HPO])
    assert merge([], base) == base


def test_a_chain_of_mappings_keeps_apart_what_a_vocabulary_does():
    bridge = Vocabulary("medic", [Term("OMIM:1", "condition", "HF1", same_as=("MONDO:1", "MONDO:2"))])
    concepts = by_id(merge([MONDO, bridge]))
    assert list(concepts) == ["MONDO:1", "MONDO:2"]
    assert Code("MONDO:2", "cross_reference", "medic") in concepts["MONDO:1"].codes


def test_retired_codes_lead_to_their_replacement(catalog_of):
    retirements = [
        Term("MONDO:8", "condition", "obsolete a", retired=True, replaced_by="MONDO:2"),
        Term("MONDO:2", "condition", "obsolete b", retired=True, replaced_by="MONDO:1"),
        Term("MONDO:9", "condition", "obsolete c", retired=True),
    ]
    catalog = catalog_of(Vocabulary("mondo", retirements), base=merge([MONDO]))
    assert len(catalog) == 1
    assert catalog.get("MONDO:8").concept_id == catalog.get("MONDO:2").concept_id == "MONDO:1"
    assert catalog.get("MONDO:1").exact_codes == ("MONDO:1", "MESH:D1")
    assert catalog.get("MONDO:9") is None


def test_a_class_is_never_a_synonym_of_its_member():
    terms = [
        Term("RXCUI:1", "drug", "enalapril", (Name("Vasotec"), Name("ACE inhibitor")), ("EPC:ace",), ("EPC:ace",)),
        Term("EPC:ace", "drug_class", "ACE inhibitors", (Name("Enalapril"),)),
    ]
    group, drug = merge([Vocabulary("table", terms)])
    assert [name.text for name in drug.synonyms] == ["enalapril", "Vasotec"]
    assert [name.text for name in group.synonyms] == ["ACE inhibitors"]
    assert drug.ancestors == ("EPC:ace", "RXCUI:1")


def test_a_cycle_ends():
    terms = [Term("A:1", "other", "a", parents=("A:2",)), Term("A:2", "other", "b", parents=("A:1",))]
    assert [concept.ancestors for concept in merge([Vocabulary("table", terms)])] == [("A:1", "A:2")] * 2
