import re

import pytest

from extraction.arm_values import link_term
from extraction.arm_values.terms import CTCAE_TABLE
from ontology.catalog import Catalog
from ontology.compilation import compile_catalog
from schemas.concepts import Code, Concept, Synonym
from scripts.build_ctcae_terms import table_text


@pytest.mark.parametrize(
    ("term", "concept_id", "ctcae"),
    [
        ("Nausea", "MESH:D009325", ["CTCAE:nausea"]),
        ("Diarrhoea NOS", "MONDO:0001673", ["CTCAE:diarrhea"]),
        ("Pyrexia", "MESH:D005334", ["CTCAE:fever"]),
        ("Infusion related reaction", None, ["CTCAE:infusion_related_reaction"]),
        ("Catheter hub pain", None, []),
        ("", None, []),
    ],
)
def test_links(catalog, term, concept_id, ctcae):
    found, codes = link_term(term, catalog)
    assert (found, [code for code in codes if code.startswith("CTCAE:")]) == (concept_id, ctcae)
    assert not any(code.startswith("MEDDRA:") for code in codes)


@pytest.mark.parametrize(
    ("term", "code"),
    [
        ("Decreased platelets", "CTCAE:platelet_count_decreased"),
        ("Elevated ALT", "CTCAE:alanine_aminotransferase_increased"),
        ("Blood creatinine increased", "CTCAE:creatinine_increased"),
    ],
)
def test_laboratory_wordings(catalog, term, code):
    assert code in link_term(term, catalog)[1]


def test_a_loaded_meddra_adds_its_code_though_another_concept_wins(tmp_path):
    def concept(code, family, vocabulary):
        return Concept(
            code,
            family,
            "Nausea",
            vocabulary,
            (Synonym("Nausea", "label", vocabulary),),
            (Code(code, "exact", vocabulary),),
            ancestors=(code,),
        )

    compile_catalog(
        [concept("MESH:D009325", "condition", "mesh"), concept("MEDDRA:99999999", "adverse_event", "meddra")],
        tmp_path / "catalog",
    )
    assert set(link_term("nausea", Catalog.open(tmp_path / "catalog"))[1]) == {
        "MESH:D009325",
        "CTCAE:nausea",
        "MEDDRA:99999999",
    }


def test_the_shipped_table_is_what_the_script_derives(shared):
    text = CTCAE_TABLE.read_text(encoding="utf-8")
    assert text == table_text(shared / "vocab/ctcae/CTCAE_v5.0_2017-11-27.xlsx")
    assert not re.search("[0-9]{8}", text)
