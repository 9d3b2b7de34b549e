"""The search parameters of each type of resource, and the filter that a value of one makes."""

from pathlib import Path
from typing import NamedTuple

from api.fhir import filters
from api.fhir.concepts import by_concept, by_context, context_values
from api.fhir.filters import NOTHING, Filter
from api.fhir.index import Index
from api.fhir.references import STUDY, referring_to
from api.fhir.values import token, unescaped
from fhir_export.entries import REGISTRY_SYSTEM
from fhir_export.source import PUBLISHER
from ontology.word_lists import rows
from retrieval.rows import Row
from schemas.errors import UsageError

DATA = Path(__file__).parent / "data"
_MODIFIERS = {"string": ("exact", "contains"), "token": ("not",)}
_MORE_MODIFIERS = {"concept": ("text", "below"), "code": ("text",)}


class Parameter(NamedTuple):
    code: str
    bases: list[str]
    type: str
    matching: str
    column: str  # for a reference, the types that it can name
    definition: str
    expression: str = ""
    description: str = ""

    @property
    def targets(self) -> list[str]:
        return self.column.split() if self.matching == "reference" else []

    @property
    def modifiers(self) -> list[str]:
        by_identifier = ["identifier"] if self.targets == [STUDY] else []
        more = _MORE_MODIFIERS.get(self.matching, ())
        return ["missing", *_MODIFIERS.get(self.type, ()), *more, *self.targets, *by_identifier]


OWN_PARAMETERS = [
    Parameter(code, bases.split(), kind, matching, column, f"urn:medkg:SearchParameter:{code}", expression, description)
    for code, bases, kind, matching, column, expression, description in rows("own_parameters.tsv", DATA)
]
_STANDARD = [
    Parameter(code, bases.split(), kind, matching, column, f"http://hl7.org/fhir/SearchParameter/{definition}")
    for code, bases, kind, matching, column, definition in rows("standard_parameters.tsv", DATA)
]
PARAMETERS = {(base, each.code): each for each in (*OWN_PARAMETERS, *_STANDARD) for base in each.bases}


def filter_of(index: Index, parameter: Parameter, modifier: str, values: list[str]) -> Filter:
    """`values` are alternatives, with their escapes."""
    if modifier and modifier not in parameter.modifiers:
        raise UsageError(f"it has no modifier {modifier!r}; it takes {', '.join(parameter.modifiers)}")
    if modifier == "missing":
        if values not in (["true"], ["false"]):
            raise UsageError("its value must be true or false")
        return Filter(lambda entry: _has_value(parameter, entry) != (values == ["true"]))
    if modifier == "not":
        return filters.negated(filter_of(index, parameter, "", values))
    match parameter.matching:
        case "id":
            return filters.any_of("id", map(unescaped, values))
        case "own identifier":
            return filters.by_own_identifier(values)
        case "identifier":
            return filters.by_identifier(values)
        case "url":
            return filters.by_url(values)
        case "status":
            return filters.by_status(values)
        case "date":
            return filters.by_date(values)
        case "string":
            return filters.by_string(parameter.column, values, modifier)
        case "words":
            return filters.by_words(parameter.column, values, modifier)
        case "code":
            return filters.by_code(parameter.column, values, modifier)
        case "publisher":
            is_ours = filters.by_string("publisher", values, modifier).holds({"publisher": PUBLISHER})
            return Filter(bool, {}) if is_ours else NOTHING
        case "concept":
            return by_concept(parameter.column, values, modifier, index.snapshot.catalog, index.access.vocabularies)
        case "context":
            return by_context(parameter.code, values, index.snapshot.catalog)
        case "reference" if modifier == "identifier":
            ids = (code for system, code in map(token, values) if system in (None, REGISTRY_SYSTEM))
            return referring_to(index, parameter.targets, ids)
        case "reference":
            return referring_to(index, parameter.targets, (_typed(modifier, unescaped(value)) for value in values))
    return NOTHING  # of an element that our resources never have


def _typed(resource_type: str, reference: str) -> str:
    return f"{resource_type}/{reference}" if resource_type and "/" not in reference else reference


def _has_value(parameter: Parameter, entry: Row) -> bool:
    if parameter.targets == [STUDY]:
        return bool(entry["study_id"])
    if parameter.targets:
        return any(link.partition("/")[0] in parameter.targets for link in entry["links"])
    return bool(context_values(entry) if parameter.matching == "context" else entry.get(parameter.column))
