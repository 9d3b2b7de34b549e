"""A file taken through every document stage but embedding, in memory, so that a fault is raised and not recorded."""

import io
import signal
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime

from extraction.building.reading import reading_of
from extraction.facets import facets
from extraction.facts import document_facts
from extraction.gates import check_quotes
from extraction.study_links import reported_study, study_links
from jobs.chunk.packing import chunk_document
from jobs.ingest.files import read_file
from jobs.ingest.inputs import InputFile, Record, Rejected
from jobs.parse import parse_record
from lakehouse.tables import to_arrow
from schemas.errors import BadInputError
from schemas.ledger import RawRecord
from schemas.settings import Limits


class TooSlowError(BaseException):
    """Not an `Exception`, so that nothing under test can swallow it."""


@contextmanager
def cpu_limit(seconds):
    def stop(*_):
        raise TooSlowError(f"over {seconds} CPU-seconds")

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def read_whole(name, content, catalog, **limits):
    """For each record of the file its rows by type, or the reason that it was refused."""
    content = content.encode() if isinstance(content, str) else content
    results = []
    file = InputFile(f"/in/{name}", name, io.BytesIO(content), len(content), 0, True)
    for found in read_file(file, Limits(**limits)):
        if isinstance(found, Rejected):
            results.append(found.reason)
        elif isinstance(found, Record):
            try:
                results.append(record_rows(found, catalog))
            except BadInputError as error:
                results.append(str(error))
    return results


def record_rows(record, catalog):
    raw = RawRecord(record.format, record.origin, "0" * 64, record.content, datetime(2026, 1, 1, tzinfo=UTC))
    built = parse_record(raw)
    rows = defaultdict(list, built.finish())
    text = built.document.text
    assert all(text[span.start_char : span.end_char] == span.text for span in (*built.blocks, *built.cells))
    if not built.document.deleted:
        chunks = chunk_document(built.document, built.blocks)
        reading = reading_of(built, catalog)
        studies = study_links(reading.document, reading.blocks, reading.terms)
        reading.study_id = reported_study(reading.document, studies)
        facts = list(document_facts(reading, catalog, lambda: record.content))
        check_quotes(facts, text)
        for row in (*chunks, *studies, *facts, *facets(chunks, facts)):
            rows[type(row)].append(row)
    for kind, held in rows.items():
        to_arrow(kind, held)  # a value that cannot be stored would end its whole batch
    return rows
