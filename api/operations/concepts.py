"""The catalog's concepts, without the names that the caller's tier may not see."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from api.operations.operation import NotFoundError, Reader, operation
from api.operations.paging import NextCursor, PageRequest, opened, sealed
from ontology.licences import redacted
from ontology.words import WORD, name_key
from schemas import concepts
from schemas.concepts import Family

_MOST_FOUND = 200

_Code = Annotated[str, Meta(min_length=1, description="A concept's id or any exact code, such as `MESH:D006333`")]


class FindRequest(Struct, forbid_unknown_fields=True):
    q: Annotated[str, Meta(min_length=1, max_length=200, description="A name, some words of one, or a code")]
    family: tuple[Family, ...] = ()
    limit: Annotated[int, Meta(ge=1, le=50)] = 5


class ConceptRequest(Struct, forbid_unknown_fields=True):
    concept_id: _Code


class DescendantsRequest(PageRequest, kw_only=True):
    concept_id: _Code


class NamedConcept(Struct):
    concept_id: str
    family: Family
    label: Annotated[str, Meta(description="Another name, or the id, where your tier may not see the label")]


class Concept(NamedConcept):
    synonyms: list[str]
    codes: list[str]
    parents: Annotated[list[NamedConcept], Meta(description="A drug's classes are among them")]


class FoundConcepts(Struct):
    items: list[Concept]


class Descendants(Struct):
    items: list[NamedConcept]
    next_cursor: NextCursor


def find_concepts(reader: Reader, request: FindRequest) -> FoundConcepts:
    def best(depth: int) -> tuple[list[concepts.Concept], bool]:
        found = reader.snapshot.catalog.search(request.q, depth)
        wanted = (each for each in found if each.family in (request.family or [each.family]))
        return [each for each in wanted if _is_openly_named(reader, each, request.q)], len(found) == depth

    kept, may_be_more = best(request.limit)
    if len(kept) < request.limit and may_be_more:
        kept, _ = best(_MOST_FOUND)
    return FoundConcepts([_described(reader, concept) for concept in kept[: request.limit]])


def read_concept(reader: Reader, request: ConceptRequest) -> Concept:
    return _described(reader, _concept(reader, request.concept_id))


def list_descendants(reader: Reader, request: DescendantsRequest) -> Descendants:
    own = _concept(reader, request.concept_id).concept_id
    ids = sorted(set(reader.snapshot.catalog.descendants(own)) - {own})
    rest = ids[bisect_left(ids, opened(request.cursor) or "") :]
    following = rest[request.limit] if len(rest) > request.limit else None
    return Descendants(named(reader, rest[: request.limit]), sealed(following))


def with_descendants(reader: Reader, codes: Iterable[str]) -> set[str]:
    """For a filter. An unknown code is refused, lest an empty reply be read as "there is no evidence"."""
    descendants = reader.snapshot.catalog.descendants
    return {below for code in codes for below in descendants(_concept(reader, code).concept_id)}


def _concept(reader: Reader, code: str) -> concepts.Concept:
    if concept := reader.snapshot.catalog.get(code):
        return concept
    raise NotFoundError(f"there is no concept {code[:80]!r}; /v1/concepts?q=NAME finds one")


def _is_openly_named(reader: Reader, concept: concepts.Concept, query: str) -> bool:
    """A match on part of a hidden name would let a caller spell that name out, a letter at a time."""
    names = redacted(concept, reader.access.vocabularies).synonyms
    if len(names) == len(concept.synonyms) or concept in reader.snapshot.catalog.with_code(query.strip()):
        return True
    key, words = name_key(query), WORD.findall(query.lower())
    return any(name_key(name.text) == key or all(word in name.text.lower() for word in words) for name in names)


def _described(reader: Reader, concept: concepts.Concept) -> Concept:
    shown = redacted(concept, reader.access.vocabularies)
    names = list(dict.fromkeys(name.text for name in shown.synonyms))
    parents = named(reader, shown.parents)
    return Concept(shown.concept_id, shown.family, shown.label, names, list(shown.exact_codes), parents)


def named(reader: Reader, ids: Iterable[str]) -> list[NamedConcept]:
    found = filter(None, map(reader.snapshot.catalog.get, ids))
    shown = (redacted(concept, reader.access.vocabularies) for concept in found)
    return [NamedConcept(concept.concept_id, concept.family, concept.label) for concept in shown]


OPERATIONS = (
    operation(
        find_concepts,
        "GET /v1/concepts",
        "Find drugs, conditions, tests and other concepts. Takes a name, brand name, abbreviation or code, and gives "
        "the best matches first, with their other names, codes and classes.",
        {"q": "heart failure", "limit": 2},
        "catalog:read",
    ),
    operation(
        read_concept, "GET /v1/concepts/{concept_id}", "Read a concept", {"concept_id": "MESH:D006333"}, "catalog:read"
    ),
    operation(
        list_descendants,
        "GET /v1/concepts/{concept_id}/descendants",
        "List a concept's subtypes, or a drug class's members",
        {"concept_id": "MESH:D006333", "limit": 3},
        "catalog:read",
    ),
)
