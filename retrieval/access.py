"""What a caller may be shown: which vocabularies' names, and which documents' full text."""

import re
from collections.abc import Mapping
from typing import Any, Literal, get_args

from msgspec import Struct

TextTerms = Literal["open", "non_commercial", "restricted"]
ALL_TEXTS: frozenset[TextTerms] = frozenset(get_args(TextTerms))

# Public records, abstracts as PubMed gives them to all, and the operator's own notes.
_OPEN_SOURCES = ("ctgov", "dailymed", "openfda", "faers", "gudid", "pubmed", "text")
_NON_COMMERCIAL = re.compile(r"CC BY-NC\b")
_OPEN = re.compile(r"CC BY\b|CC0\b|Public Domain Mark|No copyright restrictions apply")


def text_terms(source: str, licence: str | None) -> TextTerms:
    """On what terms a document's text past its title and abstract may be shown. Unknown terms are restricted."""
    if source in _OPEN_SOURCES:
        return "open"
    if _NON_COMMERCIAL.match(licence or ""):
        return "non_commercial"
    return "open" if _OPEN.match(licence or "") else "restricted"


class Access(Struct, frozen=True):
    vocabularies: frozenset[str] = frozenset()  # the restricted kinds, such as snomed
    texts: frozenset[TextTerms] = frozenset({"open"})

    def readable_end(self, document: Mapping[str, Any]) -> int:
        """No text past this offset may be shown or matched, nor any fact quoted from there."""
        return int(document["characters" if document["text_terms"] in self.texts else "open_end"])


def owner_access(licences: tuple[str, ...]) -> Access:
    """Whoever can read the home has all of its text."""
    return Access(frozenset(licences), ALL_TEXTS)
