"""Mends a misspelled drug name."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from ontology.catalog import Catalog
from ontology.licences import may_see
from ontology.word_lists import english_words
from ontology.words import name_key
from retrieval.snapshot import Snapshot
from retrieval.words import index_words

SPELLED_WORD = re.compile(r"\b[A-Za-z]{5,30}\b")
_MOST_TRIED = 30  # words of one query
_TWO_SLIPS_FROM = 9  # letters; in a shorter word, two changes lead to too many other names
# A corpus has misspellings too, but in few chunks, and the right name is many times as common.
_MOST_USES = 20
_COMMONER = 10


class _Names:
    def __init__(self, names: Iterable[str]) -> None:
        self._known = dict.fromkeys(names)
        self._listed = list(self._known)
        self._letters = _letters(self._listed)

    def __contains__(self, word: str) -> bool:
        return word in self._known

    def nearest(self, word: str, slips: int) -> list[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        # A slip takes away one letter at most and adds one, which rules out nearly all names at a glance.
        alike = np.flatnonzero(np.bitwise_count(self._letters ^ _letters([word])) <= 2 * slips)
        names = [self._listed[at] for at in alike.tolist()]
        near = process.extract(word, names, scorer=OSA.distance, score_cutoff=slips, limit=None)
        return [name for name, distance, _ in near if distance == near[0][1]]


@lru_cache(maxsize=1)
def drug_names(catalog: Catalog) -> list[str]:
    """All that are one word, stored or not: the nearest real name must win even when nothing is known of that drug."""
    drugs = (concept for concept in catalog if concept.family == "drug")
    is_open = cache(lambda vocabulary: may_see(vocabulary, ()))
    return _single_words(name.text for drug in drugs for name in drug.synonyms if is_open(name.vocabulary))


def corrections_of(text: str, snapshot: Snapshot, known: Container[str] = ()) -> dict[str, str]:
    words = [word for word in dict.fromkeys(SPELLED_WORD.findall(text)) if word.lower() not in known]
    return {word: name for word in words[:_MOST_TRIED] if (name := _corrected(word.lower(), snapshot))}


def mended(text: str, corrections: Mapping[str, str]) -> str:
    return SPELLED_WORD.sub(lambda word: corrections.get(word[0], word[0]), text)


def _corrected(word: str, snapshot: Snapshot) -> str | None:
    """The one drug name that is nearest to an unknown word."""
    if word in english_words() or snapshot.catalog.with_key(name_key(word)):
        return None
    names = snapshot.remembered("drug names", lambda: _known_names(snapshot))
    # With a final e more or less, a word has the name's stem, and the index counts the name's uses for it.
    uses = 0 if f"{word}e" in names or word.removesuffix("e") in names else _uses(word, snapshot)
    if word in names or uses > _MOST_USES:
        return None
    nearest = names.nearest(word, 2 if len(word) >= _TWO_SLIPS_FROM else 1)
    drugs = {
        frozenset(drug.concept_id for drug in snapshot.catalog.with_key(name_key(name))) or name for name in nearest
    }
    if len(drugs) != 1:
        return None
    name = max(nearest, key=lambda name: _uses(name, snapshot))
    return name if index_words(name) == index_words(word) or _uses(name, snapshot) >= uses * _COMMONER else None


def _known_names(snapshot: Snapshot) -> _Names:
    labelled = _single_words(name for row in snapshot.scan("label_names") for name in row["names"])
    return _Names([*snapshot.drug_names, *labelled])


def _letters(words: Sequence[str]) -> NDArray[np.uint32]:
    """A bit for each letter that the word has."""
    codes = np.array(words, "S31").view(np.uint8).reshape(-1, 31)  # each is padded, so all have the padding's bit
    return np.asarray(np.bitwise_or.reduce(np.uint32(1) << (codes & 31), axis=1))


def _single_words(names: Iterable[str]) -> list[str]:
    return sorted({name.lower() for name in names if SPELLED_WORD.fullmatch(name)})


def _uses(word: str, snapshot: Snapshot) -> int:
    return sum(snapshot.chunk_index.frequency("text")(stem) for stem in index_words(word))
