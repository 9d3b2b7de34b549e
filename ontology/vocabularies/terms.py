"""The parts of a term that several loaders build alike."""

from collections.abc import Collection, Iterable
from unicodedata import normalize

from ontology.vocabularies.curies import prefix_of
from schemas.concepts import Name, NameKind, Term


def tidied(term: Term) -> Term:
    """An editor may have decomposed its accents, or made its spaces unbreakable."""
    if not term.label.isascii():
        term.label = _tidy(term.label)
    if not all(name.text.isascii() for name in term.synonyms):
        term.synonyms = tuple(Name(_tidy(name.text), name.kind) for name in term.synonyms)
    return term


def _tidy(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))


def names(texts: Iterable[str], label: str, kind: NameKind = "exact") -> tuple[Name, ...]:
    """The distinct synonyms among `texts`, in order."""
    return tuple(Name(text, kind) for text in dict.fromkeys(texts) if text and text != label)


def prefixed(prefix: str, codes: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{prefix}:{code}" for code in sorted(set(codes)))


def alone_in_vocabulary(codes: Collection[str]) -> tuple[str, ...]:
    """The codes that share their prefix with no other: a term that maps to two codes equals neither exactly."""
    prefixes = [prefix_of(code) for code in codes]
    return tuple(sorted(code for code, prefix in zip(codes, prefixes, strict=True) if prefixes.count(prefix) == 1))
