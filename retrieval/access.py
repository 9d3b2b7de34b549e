"""What a caller may be shown: which vocabularies' names, and which documents' full text."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from msgspec import Struct

TextTerms = Literal["open", "non_commercial", "restricted"]


class Access(Struct, frozen=True):
    vocabularies: frozenset[str] = frozenset()  # the restricted kinds, such as snomed
    texts: frozenset[TextTerms] = frozenset({"open"})

    def readable_end(self, document: Mapping[str, Any]) -> int:
        """No text past this offset may be shown or matched, nor any fact quoted from there."""
        return int(document["characters" if document["text_terms"] in self.texts else "open_end"])


def owner_access(licences: tuple[str, ...]) -> Access:
    """Whoever can read the home has all of its text."""
    return Access(frozenset(licences), frozenset(get_args(TextTerms)))
