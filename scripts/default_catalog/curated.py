"""What the tables in this folder add to the sources, and take from them."""

from collections.abc import Iterable
from pathlib import Path

from ontology.linking.candidates import is_abbreviation
from ontology.vocabularies.delimited import split_list
from ontology.word_lists import rows
from schemas.concepts import Name, Term


def table(name: str) -> list[list[str]]:
    return rows(name, Path(__file__).parent)


def listed_names(cell: str) -> tuple[Name, ...]:
    return tuple(Name(text, "abbreviation" if is_abbreviation(text) else "exact") for text in split_list(cell))


def map_listed(terms: Iterable[Term], headings: list[Term]) -> None:
    by_label = {term.label: term for term in terms if not term.retired}
    mesh = {heading.label: heading for heading in headings}
    for label, heading in table("mappings.tsv"):
        by_label[label].same_as += (mesh[heading].code,)
        if by_label[label].family == "drug":
            mesh[heading].family = "drug"  # "Gentamicins" is a mixture, though in the plural like a class


def further_names(headings: list[Term]) -> list[Term]:
    by_label = {heading.label: heading for heading in headings}
    return [
        Term(by_label[label].code, by_label[label].family, "", listed_names(cell)) for label, cell in table("names.tsv")
    ]
