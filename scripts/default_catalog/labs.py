"""Common laboratory tests, by what they measure. A LOINC code also fixes specimen and unit, so is a reference."""

from ontology.vocabularies.curies import code_from_name
from schemas.concepts import Term
from scripts.default_catalog.curated import listed_names, table


def laboratory_tests(headings: list[Term]) -> list[Term]:
    mesh = {heading.label: heading.code for heading in headings}
    return [
        Term(
            code_from_name("LAB", label),
            "lab",
            label,
            listed_names(synonyms),
            same_as=(mesh[heading],) if heading != "-" else (),
            cross_references=tuple(f"LOINC:{code}" for code in loinc.split() if code != "-"),
        )
        for label, heading, loinc, synonyms in table("laboratory_tests.tsv")
    ]
