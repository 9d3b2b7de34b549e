import time

import pytest

from ontology.linking.fields import link_name
from ontology.linking.linker import link
from ontology.linking.tokens import tokenize
from ontology.merge import Vocabulary, merge
from schemas.concepts import Name, Term


def linked(text, catalog, **options):
    mentions = link(text, catalog, **options)
    assert all(text[mention.start_char : mention.end_char] == mention.quote for mention in mentions)
    return [(mention.quote, catalog.get(mention.concept_id).label) for mention in mentions if mention.concept_id]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("𝛂 😀 Jardiance® in heart failure²³.", [("Jardiance", "empagliflozin"), ("heart failure", "heart failure")]),
        ("Anaemia | 3 | 4\nHyperkalaemia | 1", [("Anaemia", "anemia"), ("Hyperkalaemia", "Hyperkalemia")]),
        ("carcinoma of the breast", [("carcinoma of the breast", "breast carcinoma")]),
        ("the heart | failure rate\nheart\nfailure of the heart-lung", [("failure of the heart", "heart failure")]),
        ("All patients can lead; we aim at 105 of the total score.", []),
        ("pseudoasthmas, asthma2", []),
        ("dopamine receptors and anti-edema care", []),
        ("carvedilol sulfate", [("carvedilol", "carvedilol")]),
        ("BAY94-8862, BAY1021189", [("BAY94-8862", "finerenone"), ("BAY1021189", "vericiguat")]),
        ("ECG, hepatotoxicity", [("ECG", "Electrocardiography"), ("hepatotoxicity", "drug-induced liver injury")]),
        ("breast and ovarian cancer", [("breast", "breast cancer"), ("ovarian cancer", "ovarian cancer")]),
        ("Nuedexta; dysphonia", [("Nuedexta", "dextromethorphan/quinidine"), ("dysphonia", "Dysphonia")]),
        ("septic shock; stillbirth", [("septic shock", "Shock, Septic"), ("stillbirth", "Stillbirth")]),
        ("iron overload; heartburn", [("iron overload", "Iron Overload"), ("heartburn", "Heartburn")]),
        ("the pituitary gland and subcutaneous tissue at puberty", []),
        ("luminal narrowing, a tracer and a dilator; frontline equipoise", []),
        ("EGFR and the target of rapamycin", []),
        ("Injury, poisoning and procedural complications", []),
        ("", []),
        ("of the | \n", []),
    ],
)
def test_words_and_boundaries(catalog, text, expected):
    assert linked(text, catalog) == expected


def test_a_document_defines_its_abbreviations(catalog):
    assert linked("Aortic stenosis (AS) is common, as AS shows.", catalog)[1:] == [("AS", "aortic valve stenosis")] * 2
    assert linked("Critical kinetic data (CKD). The CKD were lost.", catalog) == []
    assert linked("PE | 3\nAbbreviations: PE, pulmonary embolism.", catalog)[0] == ("PE", "pulmonary embolism")


def test_context_settles_an_abbreviation(catalog):
    (doubtful,) = link("An MRA was given.", catalog)
    assert (doubtful.concept_id, doubtful.codes, doubtful.candidates[0]) == (None, (), "MESH:D000451")
    supported = link("An MRA was given. Aldosterone antagonists help.", catalog)[0]
    assert supported.concept_id == "MESH:D000451"
    assert "named_elsewhere" in supported.reasons


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No nausea or vomiting, but headache.", ["negated", "negated", "present"]),
        ("No difference in stroke.", ["present"]),
        ("With or without asthma.", ["present"]),
        ("No history of stroke. History of asthma.", ["negated", "history"]),
        ("A family history of asthma", ["family_history"]),
        ("Risk of hypoglycemia\nAsthma", ["hypothetical", "present"]),
        ("Pancreatitis was not observed", ["negated"]),
        ("No | asthma", ["present"]),
        ("asthma and no", ["present"]),
        ("NO, ozone", ["present"]),
        ("Heparin prophylaxis, stroke prevention", ["present", "hypothetical"]),
    ],
)
def test_assertions(catalog, text, expected):
    assert [mention.assertion for mention in link(text, catalog)] == expected


def test_a_records_own_names_apply_at_once(catalog):
    stated = {"XQ-90210": "MESH:C570240"}
    assert linked("XQ 90210 daily", catalog) == []
    assert linked("XQ 90210 daily", catalog, stated_names=stated) == [("XQ 90210", "empagliflozin")]


def test_mentions_carry_a_users_codes(catalog_of):
    mesh = Vocabulary("mesh", [Term("MESH:D1", "condition", "Heart Failure", (Name("cardiac decompensation"),))])
    own = [Term("LOCAL:1", "other", "heart failure"), Term("LOCAL:2", "drug", "Score", (Name("ZX"),))]
    catalog = catalog_of(mesh, Vocabulary("table", own, local=True))
    assert len(catalog) == 3
    assert [(m.concept_id, m.codes) for m in link("heart failure, cardiac decompensation, ZX, Score", catalog)] == [
        ("MESH:D1", ("MESH:D1", "LOCAL:1")),
        ("MESH:D1", ("MESH:D1",)),
        ("LOCAL:2", ("LOCAL:2",)),
        ("LOCAL:2", ("LOCAL:2",)),
    ]


def test_a_further_vocabulary_adds_its_code_and_takes_no_name_away(catalog_of):
    mesh = Vocabulary("mesh", [Term("MESH:D1", "phenotype", "Emesis", (Name("vomiting"),))])
    icd11 = Vocabulary("icd11", [Term("ICD11:MD90", "condition", "Vomiting")])
    (mention,) = link("vomiting", catalog_of(mesh, icd11))
    assert (mention.concept_id, mention.codes) == ("MESH:D1", ("MESH:D1", "ICD11:MD90"))


def test_a_users_table_vouches_only_for_its_own_names(catalog_of):
    mesh = Vocabulary("mesh", [Term("MESH:D1", "condition", "Diabetes Mellitus", (Name("DM"),))])
    catalog = catalog_of(mesh, Vocabulary("table", [Term("MESH:D1", "condition", "the sugars")], local=True))
    assert linked("DM", catalog) == []
    assert linked("sugars", catalog) == [("sugars", "Diabetes Mellitus")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Losartan and Amlodipine", ["losartan", "amlodipine"]),
        (" Dapagliflozin10mg", ["dapagliflozin"]),
        ("Empagliflozin 10 mg (Jardiance)", ["empagliflozin"]),
        ("Opioid-free pathway", []),
        ("Usual care", []),
        ("", []),
    ],
)
def test_name_fields(catalog, name, expected):
    mentions = link_name(name, catalog, ("drug", "drug_class"))
    assert [catalog.get(mention.concept_id).label for mention in mentions] == expected
    assert all(name[mention.start_char : mention.end_char] == mention.quote for mention in mentions)


@pytest.mark.parametrize("unit", ["No stroke (AB) | 3 | 4\n", "heart failure ", "(", "a", "; AB, a "])
def test_time_is_linear(catalog, unit):
    started = time.process_time()
    link(unit * (300_000 // len(unit)), catalog)
    assert time.process_time() - started < 3


def test_clinical_shorthand_links_undefined(catalog):
    names = ["HFpEF", "HFrEF", "T2DM", "CKD", "eGFR", "HbA1c", "LVEF", "NT-proBNP", "ARNI", "DOACs", "GLP-1 RAs"]
    assert [quote for quote, _ in linked(f"We noted {', '.join(names)} at entry.", catalog)] == names


def test_an_abbreviation_takes_no_broader_or_longer_sense(catalog):
    assert "IMPC" not in dict(linked("Invasive mucopapillary carcinoma (IMPC) is rare.", catalog))
    assert "ASPA" not in dict(linked("A deficiency of aspartoacylase (ASPA).", catalog))


def coded(text, catalog):
    return [(mention.quote, *mention.codes) for mention in link(text, catalog) if mention.concept_id]


INFARCTIONS = [
    Term("MESH:D1", "condition", "myocardial infarction", (Name("silent heart attack", "related"),)),
    Term("MONDO:2", "condition", "acute myocardial infarction", parents=("MESH:D1",)),
    Term("MONDO:3", "condition", "silent heart attack", parents=("MESH:D1",)),
]


@pytest.mark.parametrize(
    ("added", "text", "expected"),
    [
        (Vocabulary("hpo", []), "silent heart attack", [("silent heart attack", "MONDO:3")]),
        (Vocabulary("medic", INFARCTIONS[:1]), "acute myocardial infarction", [("myocardial infarction", "MESH:D1")]),
        (
            Vocabulary("table", [Term("LOCAL:1", "condition", "myocardial infarction")], local=True),
            "acute myocardial infarction",
            [("acute myocardial infarction", "MONDO:2"), ("myocardial infarction", "MESH:D1", "LOCAL:1")],
        ),
        (
            Vocabulary("table", [Term("LOCAL:1", "condition", "Disease")], local=True),
            "Disease: Zorb disease",
            [("Disease", "LOCAL:1")],
        ),
        (
            Vocabulary("icd11", [Term("ICD11:1", "condition", "Old myocardial infarction")]),
            "old myocardial infarction",
            [("old myocardial infarction", "ICD11:1"), ("myocardial infarction", "MESH:D1")],
        ),
        (Vocabulary("loinc", [Term("LOINC:1", "lab", "Age")]), "at age 60", []),
    ],
)
def test_what_a_loaded_vocabulary_changes(catalog_of, added, text, expected):
    assert coded(text, catalog_of(added, base=merge([Vocabulary("mondo", INFARCTIONS)]))) == expected


def test_no_run_of_words_crosses_a_cell():
    text = "renal failure | gout"
    tokens = tokenize(text)
    spans = tokens.spans(tokens.run_keys(), b"\xff")  # a filter that passes every key
    assert [text[start:end] for start, end in spans] == ["renal", "failure", "gout", "renal failure"]


@pytest.mark.parametrize(
    ("text", "word", "linked"),
    [
        ("Table 10 POLARIS-4 Trial: outcomes. In POLARIS-4, all were treated.", "POLARIS", False),
        ("In Study POLARIS-1, all were treated.", "POLARIS", False),
        ("Rash was seen in a HUMIRA study.", "HUMIRA", True),
        ("HAART 200 Aortic Valve Annuloplasty Device. The HAART was implanted.", "HAART", False),
        ("After HAART 200 patients had a stent.", "HAART", True),
        ("They were on HAART for 200 days.", "HAART", True),
    ],
)
def test_the_name_of_a_trial_or_a_device_is_no_concept(catalog, text, word, linked):
    assert (word in [mention.quote for mention in link(text, catalog) if mention.concept_id]) == linked
