"""Who may load a vocabulary and see its text, or run a model. A vocabulary not listed as open is restricted."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ontology.word_lists import rows
from schemas.concepts import Concept
from schemas.errors import MedkgError

# Naver's checkpoints, by their names on the hub or as a folder is usually named after one.
_NAVER_SPLADE = re.compile(r"naver\W+(?:efficient-)?splade|splade[-_ ]?(?:v3|cocondenser)", re.IGNORECASE)
_NON_COMMERCIAL_CARD = re.compile(rb"^license:\W*cc-by-nc", re.IGNORECASE | re.MULTILINE)


class Licence(NamedTuple):
    terms: str
    restricted: bool


class LicenceError(MedkgError):
    """A restricted vocabulary or model was to be loaded, and the settings do not say that its licence is held."""


def licence_of(vocabulary: str) -> Licence:
    return _licences().get(vocabulary, Licence("unknown terms", restricted=True))


def may_see(vocabulary: str, entitlements: Collection[str]) -> bool:
    """Whether a caller entitled to the named vocabularies may be given this one's labels and synonyms."""
    # As a set, so that a lone string cannot entitle by a substring.
    return not licence_of(vocabulary).restricted or vocabulary in set(entitlements)


def redacted(concept: Concept, entitlements: Collection[str]) -> Concept:
    """Without the text that the caller may not see. Codes stay, and one stands for a label that must go."""
    names = tuple(name for name in concept.synonyms if may_see(name.vocabulary, entitlements))
    label = (
        concept.label if may_see(concept.vocabulary, entitlements) else names[0].text if names else concept.concept_id
    )
    return replace(concept, label=label, synonyms=names)


def is_open_name(concept: Concept, text: str) -> bool:
    return any(name.text == text for name in redacted(concept, ()).synonyms)


def require_licence(vocabulary: str, held: Collection[str]) -> None:
    if not may_see(vocabulary, held):
        raise LicenceError(
            f"{vocabulary} is restricted ({licence_of(vocabulary).terms}). "
            f"If your use is licensed, add {vocabulary} to the list in the setting licences.held."
        )


def require_model_licence(model: str | None, held: Collection[str]) -> None:
    """Of a sparse model. A copy under another name is known by its model card."""
    if not model or may_see("splade", held):
        return
    card = Path(model, "README.md")
    if _NAVER_SPLADE.search(model) or (card.is_file() and _NON_COMMERCIAL_CARD.search(card.read_bytes())):
        raise LicenceError(
            f"the model {model} is restricted ({licence_of('splade').terms}). If your use is non-commercial or "
            "licensed, add splade to the list in the setting licences.held; otherwise choose another sparse.model."
        )


@cache
def _licences() -> dict[str, Licence]:
    return {kind: Licence(terms, access != "open") for kind, access, terms in rows("licences.tsv")}
