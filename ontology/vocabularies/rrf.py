"""NLM's Rich Release Format, whose tables of names and relations RxNorm and UMLS lay out alike."""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from ontology.vocabularies.delimited import read_records
from ontology.vocabularies.files import File


class Atom(NamedTuple):
    """One name that one source gives a concept."""

    concept: str
    language: str
    term_status: str
    string_type: str
    preferred: str
    source: str
    term_type: str
    code: str
    text: str
    suppress: str


class Relation(NamedTuple):
    """Reads backwards: `second` is `attribute` of `first`, as in "Lipitor tradename_of atorvastatin"."""

    first: str
    second: str
    attribute: str
    source: str
    suppress: str


def read_atoms(file: File, expected: str) -> Iterator[Atom]:
    return map(Atom._make, map(itemgetter(0, 1, 2, 4, 6, 11, 12, 13, 14, 16), read_records(file, expected, 18)))


def read_relations(file: File, expected: str) -> Iterator[Relation]:
    return map(Relation._make, map(itemgetter(0, 4, 7, 10, 14), read_records(file, expected, 16)))
