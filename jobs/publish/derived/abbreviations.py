"""The abbreviations that each document defines, by which a query's short form finds the long one, and the reverse."""

from collections.abc import Iterator

from jobs.publish.derived import DerivedTable
from ontology.linking.abbreviations import expansions
from retrieval.access import Access
from retrieval.other_words import Abbreviation, long_key
from retrieval.rows import SnapshotRows


def _defined(rows: SnapshotRows, doc_id: str) -> Iterator[Abbreviation]:
    (document,) = rows.rows("documents", doc_id=doc_id)
    # Any caller may be shown them, so they come from the text that any may read.
    for short, long in expansions(rows.text(doc_id, 0, Access().readable_end(document))).items():
        yield Abbreviation(short, short.lower(), long, long_key(long))


TABLES = [DerivedTable("abbreviations", 1, Abbreviation, ("short_key", "long_key"), _defined)]
