"""The documents that a query names by an identifier, or by a trial's acronym."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ontology.identifiers import Identifier
from ontology.words import name_key
from retrieval.snapshot import Snapshot

_SET_ID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.IGNORECASE)
_ACRONYM = re.compile(r"\b([A-Za-z][\w-]{3,})(?=( (?:trial|study)\b)?)")
_NAMESAKES = 2
_PAPER_SCHEMES = ("pmid", "pmcid", "doi")


class NamedDocument(Struct, frozen=True):
    scheme: str
    value: str
    words: str  # as the query has it
    doc_ids: tuple[str, ...]  # none if it is not stored


def named_documents(query: str, identifiers: list[Identifier], snapshot: Snapshot) -> Iterator[NamedDocument]:
    def named(scheme: str, value: str, words: str, *found: list[dict[str, str]]) -> NamedDocument:
        return NamedDocument(scheme, value, words, tuple(row["doc_id"] for row in next(filter(None, found), [])))

    for scheme, value, start, end in identifiers:
        if scheme == "nct":
            studies = snapshot.rows("studies", study_id=value), snapshot.rows("studies", aliases=value)
            yield named(scheme, value, query[start:end], *studies)
        elif scheme in _PAPER_SCHEMES:
            yield named(scheme, value, query[start:end], snapshot.rows("documents", **{scheme: value}))
    for written in _SET_ID.findall(query):
        ids = {written, written.lower(), written.upper()}
        yield named("set_id", written.lower(), written, snapshot.rows("documents", source_id=ids))
    for found in _ACRONYM.finditer(query):
        # Many are ordinary words, so it takes capitals or "trial". One that several trials share names none.
        written = found[1]
        if found[2] or not written[1:].islower():
            called = snapshot.rows("trial_names", names=written.lower().replace("-", " "))
            if 0 < len(called) <= _NAMESAKES and (found[2] or not _is_a_term(written, snapshot)):
                yield named("acronym", written, written, called)
    # A bare number could be anything, unless it is the whole query and a document has it as its id.
    if not identifiers and not _SET_ID.search(query) and " " not in query and re.search("[0-9:]", query):
        by_column = (snapshot.rows("documents", **{column: query}) for column in ("doc_id", "source_id", "pmid"))
        if (whole := named("id", query, query, *by_column)).doc_ids:
            yield whole


def _is_a_term(written: str, snapshot: Snapshot) -> bool:
    """Some trials are called after their condition or device, as HFpEF or TAVI."""
    return (
        bool(snapshot.catalog.with_key(name_key(written)))
        or snapshot.count("abbreviations", short_key=written.lower()) > _NAMESAKES
    )
