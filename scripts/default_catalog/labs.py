"""Common laboratory tests, by what they measure. A LOINC code also fixes specimen and unit, so is a reference."""

from pathlib import Path

from ontology.linking.candidates import is_abbreviation
from ontology.vocabularies.curies import code_from_name
from ontology.vocabularies.delimited import split_list
from ontology.word_lists import rows
from schemas.concepts import Name, Term


def laboratory_tests(headings: list[Term]) -> list[Term]:
    mesh = {heading.label: heading.code for heading in headings}
    return [
        Term(
            code_from_name("LAB", label),
            "lab",
            label,
            tuple(Name(text, "abbreviation" if is_abbreviation(text) else "exact") for text in split_list(synonyms)),
            same_as=(mesh[heading],) if heading != "-" else (),
            cross_references=tuple(f"LOINC:{code}" for code in loinc.split() if code != "-"),
        )
        for label, heading, loinc, synonyms in rows("laboratory_tests.tsv", Path(__file__).parent)
    ]
