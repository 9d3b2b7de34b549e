"""Loaders on the publishers' real files."""

import gzip
from collections import Counter

import pytest

from ontology.vocabularies import read_vocabulary
from schemas.concepts import Name
from schemas.errors import BadInputError


def load(kind, path):
    return {term.code: term for term in read_vocabulary(kind, path, ["atc"])}


def test_atc(shared):
    terms = load("atc", shared / "vocab/atc")
    assert Counter(term.family for term in terms.values()) == {"drug": 5678, "drug_class": 1318}
    assert (terms["ATC:A10BK03"].label, terms["ATC:A10BK03"].parents) == ("empagliflozin", ("ATC:A10BK",))
    assert terms["ATC:A01AA30"].label == "Caries prophylactic agents, combinations"


def test_ctcae_workbook_and_tsv_agree(shared):
    terms = load("ctcae", shared / "vocab/ctcae/CTCAE_v5.0_2017-11-27.xlsx")
    assert terms == load("ctcae", shared / "vocab/ctcae/ctcae-v5.tsv.gz")
    assert Counter(bool(term.parents) for term in terms.values()) == {True: 837, False: 26}
    anemia = terms["CTCAE:10002272"]
    assert (anemia.label, anemia.same_as) == ("Anemia", ("MEDDRA:10002272",))
    assert terms[anemia.parents[0]].label == "Blood and lymphatic system disorders"
    assert terms["CTCAE:10005329"].same_as == ()


def test_icd11_xml(shared):
    terms = load("icd11", shared / "vocab/icd11")
    assert len(terms) == 33110
    assert (terms["ICD11:BD11.0"].parents, terms["ICD11:BD11.0"].family) == (("ICD11:BD11",), "condition")
    assert (terms["ICD11:BD10"].same_as, terms["ICD11:BD1Z"].same_as) == (("ICD11.FOUNDATION:2136808878",), ())


def test_loinc_top_2000(shared):
    terms = load("loinc", shared / "vocab/loinc/LOINC_1.6_Top2000CommonLabResultsUS.csv.gz")
    assert len(terms) == 2177
    assert terms["LOINC:718-7"].label == "Hemoglobin [Mass/volume] in Blood"


def test_loinc_core_table(shared, tmp_path):
    excerpt = shared / "vocab/loinc/LoincTableCore-excerpt.csv"
    # Its last row lacks a cell, which would put the short name in the place of the label.
    with pytest.raises(BadInputError, match="line 29, '789-8', has 14 of 15 columns"):
        load("loinc", excerpt)
    (tmp_path / "core.csv").write_bytes(b"\n".join(excerpt.read_bytes().splitlines()[:-1]))
    terms = load("loinc", tmp_path / "core.csv")
    assert (len(terms), terms["LOINC:10001-6"].label) == (27, "R wave duration in lead I")


def test_rxnorm(shared):
    terms = load("rxnorm", shared / "vocab/rxnorm/rrf-excerpt")
    assert terms["RXCUI:83367"].synonyms == (Name("Lipitor", "brand"),)
    assert terms["RXCUI:83367"].same_as == ("UNII:A0JWA85V8F",)
    assert (terms["RXCUI:83366"].parents, terms["RXCUI:83366"].same_as) == (("RXCUI:83367",), ("UNII:48A5M73Z4Q",))


def test_gudid_xml(shared, tmp_path):
    path = shared / "sources/devices/gudid_devices.xml.gz"
    terms = load("gudid", path)
    assert Counter(code.partition(":")[0] for code in terms) == {"GUDID": 334, "FDA_PRODUCT": 221}
    assert terms["FDA_PRODUCT:KWL"].label == "Prosthesis, hip, hemi-, femoral, metal"
    (tmp_path / "cut.xml").write_bytes(gzip.decompress(path.read_bytes())[:50_000])
    with pytest.raises(BadInputError, match="cut short"):
        load("gudid", tmp_path / "cut.xml")


@pytest.mark.parametrize("kind", ["atc", "ctcae", "gudid", "icd11", "loinc", "rxnorm", "table"])
@pytest.mark.parametrize(
    "name", ["ema/medicines_output_medicines_en.xlsx", "icd11/categories.xml", "mondo/mondo-excerpt.obo"]
)
def test_a_file_of_another_kind_is_refused_by_name(shared, kind, name):
    with pytest.raises(BadInputError, match=name):
        load(kind, shared / "vocab" / name)
