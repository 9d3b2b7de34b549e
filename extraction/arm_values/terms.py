"""Links an adverse event's term to the catalog and to CTCAE."""

import re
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
    concept = _concept(name, catalog)
    keys = [name_key(name), *_laboratory_keys(name)]
    if concept:
        keys += _synonym_keys(concept, catalog)
    codes = list(concept.exact_codes) if concept else []
    codes += [ctcae_codes()[key] for key in keys if key in ctcae_codes()][:1]
    # A loaded MedDRA or CTCAE may hold the name without a mapping to the concept that won.
    for namesake in catalog.with_key(keys[0]):
        if any(code.startswith(_EVENT_CODES) for code in namesake.exact_codes) and _is_named(namesake, keys[0]):
            codes += [code for code in namesake.exact_codes if code.startswith(_EVENT_CODES)]
            break
    return concept.concept_id if concept else None, tuple(dict.fromkeys(codes))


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


def _concept(name: str, catalog: Catalog) -> Concept | None:
    """A part of the term is not enough: "Injection site pain" is not "Pain"."""
    if "(" not in name and not catalog.with_key(name_key(name)):
        return None
    for mention in link_name(name, catalog, FINDINGS):
        if mention.concept_id and mention.start_char == 0 and name[mention.end_char :].lstrip()[:1] in ("", "("):
            return catalog.get(mention.concept_id)
    return None


def _synonym_keys(concept: Concept, catalog: Catalog) -> list[int]:
    """Of the CTCAE names that mean this concept before any other: "Fever" for "Pyrexia"."""
    names = [concept.label, *(synonym.text for synonym in concept.synonyms if synonym.kind in ("label", "exact"))]
    known = (name for name in dict.fromkeys(names) if known_key(name) in ctcae_codes())
    return [known_key(name) for name in known if _concept(name, catalog) == concept]


def _is_named(concept: Concept, key: int) -> bool:
    return any(known_key(name.text) == key and name.kind in ("label", "exact") for name in concept.synonyms)
