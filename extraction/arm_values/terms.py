"""Links an adverse event's term to the catalog and to CTCAE."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from ontology.catalog import Catalog
from ontology.linking.candidates import known_key
from ontology.linking.fields import link_name
from ontology.vocabularies.curies import code_from_name
from ontology.word_lists import rows
from ontology.words import name_key
from schemas.concepts import FINDINGS, Concept

CTCAE_TABLE = Path(__file__).with_name("ctcae_terms.tsv")

_EVENT_CODES = ("CTCAE:", "MEDDRA:")
_LONGEST_TERM = 200  # characters; anything longer is a description
_UNSPECIFIED = re.compile(r",? (?:NOS|NEC)$")
_CHANGED = re.compile(r"creased|elevated", re.IGNORECASE)
_OPTIONAL_WORDS = re.compile(
    r"\b(?:blood(?! cell| pressure)|serum|counts?|levels?)\b|\((?-i:[A-Z]{2,5})\)", re.IGNORECASE
)
_CTCAE_WORDS = {"alt": "alanine aminotransferase", "ast": "aspartate aminotransferase", "elevated": "increased"}


@lru_cache(maxsize=1 << 16)
def link_term(term: str, catalog: Catalog) -> tuple[str | None, tuple[str, ...]]:
    """The concept that the whole term names, with its codes. A term that only CTCAE knows has a code and no concept."""
    name = _UNSPECIFIED.sub("", term.strip())
    if not name or len(name) > _LONGEST_TERM:
        return None, ()
    key = name_key(name)
    namesakes = catalog.with_key(key)
    concept_id = _concept_id(name, catalog) if namesakes or "(" in name else None
    exact, by_synonym = _codes(concept_id, catalog) if concept_id else ((), ())
    by_name = [ctcae_codes()[each] for each in (key, *_laboratory_keys(name)) if each in ctcae_codes()]
    codes = [*exact, *[*by_name, *by_synonym][:1]]
    # A loaded MedDRA or CTCAE may hold the name without a mapping to the concept that won.
    for namesake in namesakes:
        if (own := [code for code in namesake.exact_codes if code.startswith(_EVENT_CODES)]) and _is_named(
            namesake, key
        ):
            codes += own
            break
    return concept_id, tuple(dict.fromkeys(codes))


@cache
def ctcae_codes() -> dict[int, str]:
    """By the key of each name. CTCAE's own codes are MedDRA's, so the name serves as the code."""
    return {name_key(name): code_from_name("CTCAE", name) for _, *names in _ctcae() for name in names}


def organ_classes() -> list[str]:
    return [organ_class for organ_class, *_ in _ctcae()]


@cache
def _ctcae() -> list[list[str]]:
    return rows(CTCAE_TABLE.name, CTCAE_TABLE.parent)


def _laboratory_keys(name: str) -> list[int]:
    """CTCAE has "Creatinine increased", but "Blood bilirubin increased" and "Platelet count decreased"."""
    if not _CHANGED.search(name):
        return []
    core = " ".join(_CTCAE_WORDS.get(word, word) for word in _OPTIONAL_WORDS.sub(" ", name).lower().split())
    return [name_key(f"{core} {word}") for word in ("", "blood", "serum", "count")]


def _concept_id(name: str, catalog: Catalog) -> str | None:
    """A part of the term is not enough: "Injection site pain" is not "Pain"."""
    for mention in link_name(name, catalog, FINDINGS):
        if mention.concept_id and mention.start_char == 0 and name[mention.end_char :].lstrip()[:1] in ("", "("):
            return mention.concept_id
    return None


@lru_cache(maxsize=1 << 14)
def _codes(concept_id: str, catalog: Catalog) -> tuple[Sequence[str], Sequence[str]]:
    """Its own, and those of the CTCAE names that mean this concept before any other: "Fever" for "Pyrexia"."""
    concept = catalog.get(concept_id)
    assert concept
    names = [concept.label, *(synonym.text for synonym in concept.synonyms if synonym.kind in ("label", "exact"))]
    known = {name: code for name in names if (code := ctcae_codes().get(known_key(name)))}
    return concept.exact_codes, [code for name, code in known.items() if _concept_id(name, catalog) == concept_id]


def _is_named(concept: Concept, key: int) -> bool:
    return any(known_key(name.text) == key and name.kind in ("label", "exact") for name in concept.synonyms)
