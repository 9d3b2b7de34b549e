"""What is asked of a word index, be it of chunks or of trials' names. A query is terms, never syntax."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from retrieval.words import index_words

WORD_FIELDS = ("text", "rows", "title", "path", "facets", "names")
# The concepts that a chunk names, as often as it does; those and all above them; the same for its document's subject.
KEY_FIELDS = ("concepts", "classes", "subjects", "tags")


class Keys(NamedTuple):
    """One of the fields has one of the keys; or, if `absent`, none has."""

    fields: tuple[str, ...]
    keys: frozenset[str]
    absent: bool = False


class Years(NamedTuple):
    first: int
    last: int


class Phrase(NamedTuple):
    text: str


Condition = Keys | Years | Phrase


class Term(Struct, frozen=True, gc=False):
    field: str
    text: str
    weight: float


class Sum(Struct, frozen=True, gc=False, cache_hash=True):
    parts: tuple["Match", ...]


class Best(Struct, frozen=True, gc=False, cache_hash=True):
    """Ways of saying one thing. The best counts in full and the others by a share, lest it outweigh the rest."""

    parts: tuple["Match", ...]
    share: float


Match = Term | Sum | Best


class WordIndex(Protocol):
    size: int

    def frequency(self, field: str) -> Callable[[str], int]:
        """Of a term, in chunks; those replaced lately may count."""

    def best(self, match: Match, conditions: Sequence[Condition], limit: int) -> tuple[list[int], list[float]]:
        """The numbers and scores of the chunks that match best, of those that meet all conditions."""

    def passing(self, conditions: Sequence[Condition], limit: int | None = None) -> list[int]: ...

    def with_all(self, text: str, field: str) -> list[str]:
        """The documents that have every word."""


class Entry(NamedTuple):
    """A chunk or a trial, as a word index takes it."""

    doc_id: str
    words: Mapping[str, str | None]
    keys: Mapping[str, Iterable[str]]
    number: int | None = None
    year: int | None = None


def index_key(field: str, text: str) -> str:
    """A user's own code may hold spaces."""
    return text.replace(" ", "_") if field in KEY_FIELDS else text


def is_phrase(field: str, term: str) -> bool:
    """A term is an index word or a key; or a phrase as written, such as a decimal number, which must match whole."""
    return field in WORD_FIELDS and not term.isalnum() and len(index_words(term)) > 1


def phrase_terms(phrase: Phrase) -> list[Term]:
    """A chunk meets the condition by any of them."""
    words = index_words(phrase.text)
    return [Term(field, phrase.text if words[1:] else words[0], 1) for field in ("text", "rows")]
