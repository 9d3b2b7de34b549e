"""The documents that a query names by an identifier, or by a trial's acronym."""

import re
from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct

from ontology.identifiers import Identifier
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from retrieval.trial_acronyms import acronyms_in

_SET_ID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.IGNORECASE)
_NAMESAKES = 2  # an acronym that more trials share names none
_PAPER_SCHEMES = ("pmid", "pmcid", "doi")


class NamedDocument(Struct, frozen=True):
    scheme: str
    value: str
    words: str  # as the query has it
    doc_ids: tuple[str, ...]  # none if it is not stored


def studies_called(study_id: str, snapshot: Snapshot) -> list[Row]:
    """By their own id, or else by an alias."""
    return snapshot.rows("studies", study_id=study_id) or snapshot.rows("studies", aliases=study_id)


def named_documents(query: str, identifiers: list[Identifier], snapshot: Snapshot) -> Iterator[NamedDocument]:
    def named(scheme: str, value: str, words: str, *found: list[Row]) -> NamedDocument:
        return NamedDocument(scheme, value, words, tuple(row["doc_id"] for row in next(filter(None, found), [])))

    for scheme, value, start, end in identifiers:
        if scheme == "nct":
            yield named(scheme, value, query[start:end], studies_called(value, snapshot))
        elif scheme in _PAPER_SCHEMES:
            yield named(scheme, value, query[start:end], snapshot.rows("documents", **{scheme: value}))
    for written in _SET_ID.findall(query):
        ids = {written, written.lower(), written.upper()}
        yield named("set_id", written.lower(), written, snapshot.rows("documents", source_id=ids))
    for (start, end), trials, is_certain in sorted(acronyms_in(query, snapshot), key=attrgetter("span")):
        if is_certain and len(trials) <= _NAMESAKES:
            yield named("acronym", query[start:end], query[start:end], trials)
    # A bare number could be anything, unless it is the whole query and a document has it as its id.
    if not identifiers and not _SET_ID.search(query) and " " not in query and re.search("[0-9:]", query):
        by_column = (snapshot.rows("documents", **{column: query}) for column in ("doc_id", "source_id", "pmid"))
        if (whole := named("id", query, query, *by_column)).doc_ids:
            yield whole
