"""Mends a misspelled drug name."""

import re
from collections.abc import Iterable

from ontology.catalog import Catalog
from ontology.licences import may_see
from ontology.word_lists import english_words
from ontology.words import name_key
from retrieval.snapshot import Snapshot
from retrieval.words import index_words

SPELLED_WORD = re.compile(r"\b[A-Za-z]{5,30}\b")
_TWO_SLIPS_FROM = 9  # letters; in a shorter word, two changes lead to too many other names
# A corpus has misspellings too, but in few chunks, and the right name is many times as common.
_MOST_USES = 20
_COMMONER = 10


def drug_names(catalog: Catalog) -> list[str]:
    """All that are one word, stored or not: the nearest real name must win even when nothing is known of that drug."""
    drugs = (concept for concept in catalog if concept.family == "drug")
    return _single_words(name.text for drug in drugs for name in drug.synonyms if may_see(name.vocabulary, ()))


def corrected(word: str, snapshot: Snapshot) -> str | None:
    """The one drug name that is nearest to an unknown word."""
    word = word.lower()
    uses = _uses(word, snapshot)
    if uses > _MOST_USES or snapshot.catalog.with_key(name_key(word)) or word in english_words():
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    names = snapshot.remembered("drug names", lambda: _known_names(snapshot))
    slips = 2 if len(word) >= _TWO_SLIPS_FROM else 1
    near = process.extract(word, names, scorer=OSA.distance, score_cutoff=slips, limit=None)
    nearest = [name for name, distance, _ in near if distance == near[0][1]]
    drugs = {
        frozenset(drug.concept_id for drug in snapshot.catalog.with_key(name_key(name))) or name for name in nearest
    }
    if len(drugs) != 1:
        return None
    name = max(nearest, key=lambda name: _uses(name, snapshot))
    return name if name != word and _uses(name, snapshot) >= uses * _COMMONER else None


def _known_names(snapshot: Snapshot) -> list[str]:
    products = _single_words(term["name"] for term in snapshot.scan("stated_terms", kind="product"))
    return list(dict.fromkeys([*snapshot.drug_names, *products]))


def _single_words(names: Iterable[str]) -> list[str]:
    return sorted({name.lower() for name in names if SPELLED_WORD.fullmatch(name)})


def _uses(word: str, snapshot: Snapshot) -> int:
    return sum(snapshot.chunk_index.frequency("text", stem) for stem in index_words(word))
