"""Search by drug and condition, through the catalog."""

from collections.abc import Collection

from api.fhir.filters import Filter, any_of, our_values
from api.fhir.values import Token, parts, token, unescaped
from fhir_export.codes import curies
from fhir_export.subjects import NAME_PREFIX, name_term
from ontology.catalog import Catalog
from ontology.licences import may_see
from ontology.linking.candidates import ranked_candidates
from retrieval.rows import Row
from schemas.concepts import FINDINGS, Concept
from schemas.errors import UsageError

_CONTEXT_COLUMNS = {"drug": "drugs", "condition": "conditions", "outcome_type": "outcome_type"}


def by_concept(column: str, values: list[str], modifier: str, catalog: Catalog, entitled: Collection[str]) -> Filter:
    """A code or a name finds its concept and all below it: a class its members, a disease its kinds."""
    terms: list[str] = []
    doubts = []
    for value in values:
        wanted = Token(None, unescaped(value)) if modifier == "text" else token(value)
        if not wanted.code:
            raise UsageError(f"{value!r} names no code; give one after the |")
        concepts = [] if modifier == "text" else _coded(wanted, catalog)
        concepts = [concept for concept in concepts if _fits(column, concept)]
        if not concepts and wanted.system is None:
            concepts = _named(column, wanted.code, catalog, entitled)
            terms += [] if concepts else [name_term(wanted.code)]
        if not concepts:
            kind = column.removesuffix("s")
            doubts.append(f"no {kind} is known as {value!r}, so only that wording can match; /v1/concepts finds names")
        terms += (below for concept in concepts for below in catalog.descendants(concept.concept_id))
    return any_of(column, terms)._replace(doubts=tuple(doubts))


def by_context(code: str, values: list[str], catalog: Catalog) -> Filter:
    """The standard parameters of `useContext`: its `context-type`, its value (`context`), or both."""
    wanted: list[tuple[str, Collection[str] | None]] = []  # a column, with the values of it that count
    for value in values:
        given = parts(value, "$") if code == "context-type-value" else [value]
        if code == "context-type-value" and len(given) != 2:
            raise UsageError(f"{value!r} must be a type and a value with $ between them")
        kinds = _CONTEXT_COLUMNS if code == "context" else our_values("context", token(given[0]))
        held = token(given[-1])
        ids = {concept.concept_id for concept in _coded(held, catalog)} | set(our_values("outcome_type", held))
        wanted += [
            (_CONTEXT_COLUMNS[of], None if code == "context-type" else ids) for of in kinds if of in _CONTEXT_COLUMNS
        ]
    return Filter(
        lambda entry: any(
            ids is None or held in ids for column, ids in wanted for held in context_values(entry, [column])
        )
    )


def context_values(entry: Row, columns: Collection[str] = _CONTEXT_COLUMNS.values()) -> list[str]:
    values = (value for column in columns for value in (entry[column] if column != "outcome_type" else [entry[column]]))
    return [value for value in values if value and not value.startswith(NAME_PREFIX)]


def _coded(wanted: Token, catalog: Catalog) -> list[Concept]:
    return [concept for curie in curies(*wanted) if ":" in curie and (concept := catalog.get(curie))]


def _named(column: str, name: str, catalog: Catalog, entitled: Collection[str]) -> list[Concept]:
    """A name that only a restricted vocabulary has is no name to a caller without its licence."""
    candidates = [
        candidate
        for candidate in ranked_candidates(name, catalog, in_prose=False)
        if _fits(column, candidate.concept) and any(may_see(source, entitled) for source in candidate.vocabularies)
    ]
    return [candidate.concept for candidate in candidates if candidate.rank == candidates[0].rank]


def _fits(column: str, concept: Concept) -> bool:
    return (concept.family in FINDINGS) == (column == "conditions")
