"""A search's reply: its page, what was asked to be included with it, and its links."""

from collections.abc import Collection, Sequence
from itertools import islice
from urllib.parse import urlencode

from api.fhir.index import Index
from api.fhir.matching import matches, page
from api.fhir.query import MOST_TEXTS, Include, Query
from api.fhir.references import referred_to, referring_to
from api.fhir.responses import TooCostlyError, outcome
from fhir_export.codes import CODINGS
from fhir_export.elements import Json, element
from fhir_export.entries import address, canonical
from retrieval.rows import Row
from schemas.identity import digest

MOST_INCLUDED = 5000
# What a resource is invalid without.
_KEPT = {
    "resourceType",
    "id",
    "meta",
    "status",
    "variableDefinition",
    "type",
    "membership",
    "content",
    "target",
    "agent",
}


def searchset(index: Index, query: Query, base: str) -> Json:
    size = 0 if query.only_total else query.count
    found = page(index, query.type, query.filters, query.sort, size, query.cursor)
    entries = [
        bundle_entry(base, subset(resource, query.elements), "match") for resource in index.resources(found.entries)
    ]
    included = _included(index, query.includes, found.entries)
    entries += [bundle_entry(base, resource, "include") for resource in index.resources(included)]
    doubts = [doubt for each in query.filters for doubt in each.doubts]
    links = {"self": query.cursor, "first": None} | ({"next": found.cursor} if found.cursor else {})
    return element(
        resourceType="Bundle",
        meta={"lastUpdated": index.published_at},
        type="searchset",
        total=found.total if query.has_total else None,
        link=[{"relation": relation, "url": _link(base, query, cursor)} for relation, cursor in links.items()],
        entry=entries + warning_entries(query.type, query.ignored, doubts),
    )


def bundle_entry(base: str, resource: Json, mode: str | None = None) -> Json:
    url = f"{base}/{resource['resourceType']}/{resource['id']}"
    return element(fullUrl=url, resource=resource, search=element(mode=mode))


def warning_entries(resource_type: str, ignored: Sequence[str], doubts: Sequence[str] = ()) -> list[Json]:
    """FHIR lets a server ignore what it does not know. It must not pass for a narrower search than it was."""
    said = {
        "not-supported": [f"{name} was ignored: it is not supported for {resource_type}" for name in ignored],
        "not-found": doubts,
    }
    warnings = [(digest(*lines), outcome("warning", code, *lines)) for code, lines in said.items() if lines]
    return [
        {"fullUrl": canonical(warning_id), "resource": {**warning, "id": warning_id}, "search": {"mode": "outcome"}}
        for warning_id, warning in warnings
    ]


def subset(resource: Json, elements: Collection[str]) -> Json:
    if not elements:
        return resource
    kept = {name: value for name, value in resource.items() if name in _KEPT or name in elements}
    if "content" in kept and "content" not in elements:  # a DocumentReference needs one, but not its text
        kept["content"] = [{"attachment": element(**each["attachment"] | {"data": None})} for each in kept["content"]]
    return kept | {"meta": {**resource.get("meta", {}), "tag": [CODINGS["security", "subsetted"]]}}


def _link(base: str, query: Query, cursor: str | None) -> str:
    pairs = [*query.used, *([("_cursor", cursor)] if cursor else [])]
    return f"{base}/{query.type}?{urlencode(pairs, safe=':,/')}".removesuffix("?")


def _included(index: Index, includes: list[Include], matched: list[Row]) -> list[Row]:
    seen, included = set(map(address, matched)), []
    while includes and matched:
        reached = {address(entry): entry for include in includes for entry in _reached(index, include, matched)}
        matched = [entry for at, entry in reached.items() if at not in seen]
        seen |= reached.keys()
        included += matched
        if len(included) > MOST_INCLUDED or sum(entry["kind"] == "text" for entry in included) > MOST_TEXTS:
            raise TooCostlyError(
                f"a page may include at most {MOST_INCLUDED:,} resources and {MOST_TEXTS} texts; lower _count"
            )
        includes = [include for include in includes if include.iterates]
    return sorted(included, key=lambda entry: entry["doc_id"])


def _reached(index: Index, include: Include, entries: list[Row]) -> list[Row]:
    if not include.is_reverse:
        sources = [entry for entry in entries if entry["type"] == include.source]
        found = referred_to(index, include.parameter.targets, sources)
        return [entry for entry in found if entry["type"] in include.targets]
    addresses = [address(entry) for entry in entries if entry["type"] in include.targets]
    referring = matches(index, include.source, [referring_to(index, include.parameter.targets, addresses)])
    return list(islice(referring, 2 * MOST_INCLUDED))
