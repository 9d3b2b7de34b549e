"""The ledger's side of the gate: which PDFs wait at each step, storing a reading, and releasing it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct, structs

from jobs.pdf.layout import Layout
from lakehouse.batches import Shard, StoredRows, Work
from lakehouse.ledger import Activity, Outcome, Version, commit
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.errors import UsageError
from schemas.home import Home
from schemas.pdfs import READ_STAGE, RELEASE_STAGE, PdfReading, Reader, ReleasedPdf
from schemas.settings import MEGABYTE

Row = TypeVar("Row", bound=Struct)
_BATCH_BYTES = 48 * MEGABYTE
_STORED = """
    SELECT pdfs.*, map(list(stage), list(attempt_id)) AS attempts, map(list(stage), list(recipe)) AS recipes
    FROM pdfs JOIN winning_attempts USING (version_id)
    GROUP BY ALL ORDER BY doc_key
"""
_RELEASE = re.compile(rf"{RELEASE_STAGE} (\d+)$")
_MOST_NAMED = 20


class StoredPdf(Struct):
    doc_id: str
    doc_key: str
    status: str
    reader: str | None
    reason: str | None
    origin: str
    bytes: int
    version_id: str
    attempts: dict[str, str]
    recipes: dict[str, str]

    @property
    def version(self) -> Version:
        return Version(
            version_id=self.version_id,
            origin=self.origin,
            size=self.bytes,
            doc_id=self.doc_id,
            source="pdf",
            source_id=self.doc_key,
        )


class Choice(NamedTuple):
    """Which PDFs a command is to read."""

    keys: Sequence[str] = ()
    shard: Shard = Shard()
    retry: bool = False
    again: bool = False


class Result(Struct):
    doc_key: str
    status: str
    pages: int | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()


def stored_pdfs(lake: Lakehouse, keys: Sequence[str] = ()) -> list[StoredPdf]:
    """A key may also be given as the document's id, or as the name of a file that a run met."""
    found = [StoredPdf(**row) for row in Views(lake).stream(_STORED)]
    for pdf in found:  # Arrow gives a map as its pairs
        pdf.attempts, pdf.recipes = dict(pdf.attempts), dict(pdf.recipes)
    chosen: dict[str, StoredPdf] = {}
    for key in keys:
        named = [pdf for pdf in found if key in (pdf.doc_key, pdf.doc_id)]
        if not (named := named or [pdf for pdf in found if pdf.doc_key.rpartition("@")[0] == key]):
            raise UsageError(f'no PDF has the key {key!r}; list them with: med sql "SELECT doc_key, status FROM pdfs"')
        chosen |= {pdf.doc_key: pdf for pdf in named}
    return list(chosen.values()) if keys else found


def waiting(views: Views) -> Counter[str]:
    return Counter(dict(views.query("SELECT status, count(*) FROM pdfs GROUP BY ALL ORDER BY ALL").fetchall()))


def is_due(pdf: StoredPdf, choice: Choice) -> bool:
    is_retried = pdf.status == "failed" and (choice.retry or bool(choice.keys))
    return choice.again or is_retried or pdf.status == "pdf_downloaded"


def in_batches(lake: Lakehouse, pdfs: list[StoredPdf], kind: type[Row]) -> Iterator[list[tuple[StoredPdf, Row]]]:
    """Each PDF with its one row of that kind."""
    while pdfs:
        count, size = 0, 0
        while count < len(pdfs) and size < _BATCH_BYTES:
            count, size = count + 1, size + pdfs[count].bytes + MEGABYTE // 4
        batch, pdfs = pdfs[:count], pdfs[count:]
        rows = StoredRows(lake, Work("", [], {pdf.version_id: pdf.attempts for pdf in batch}, {}))
        yield [(pdf, rows.one(kind, pdf.version)) for pdf in batch]


def reading_of(layout: Layout, reader: Reader, version: str, run_id: str, artefacts: bytes | None = None) -> PdfReading:
    warnings = []
    if unread := layout.unread_pages:
        listed = ", ".join(map(str, unread[:_MOST_NAMED])) + (", …" if unread[_MOST_NAMED:] else "")
        remedy = "; scanned pages need MinerU" if reader == "text_layer" else ""
        warnings.append(f"no text was read from page{'s' * (len(unread) > 1)} {listed}{remedy}")
    return PdfReading(reader, version, run_id, layout.pages, warnings, msgspec.json.encode(layout), artefacts)


def store_readings(home: Home, model: str, readings: Sequence[tuple[StoredPdf, PdfReading | str]]) -> list[Result]:
    """A string is why the PDF could not be read. That never replaces an earlier reading."""
    outcomes, results = [], []
    for pdf, reading in readings:
        if isinstance(reading, PdfReading):
            outcomes.append(Outcome(pdf.version, {PdfReading: [reading]}, status="pdf_ir_ready"))
            results.append(Result(pdf.doc_key, "pdf_ir_ready", reading.pages, warnings=reading.warnings))
        elif pdf.status in ("pdf_ir_ready", "released"):
            results.append(Result(pdf.doc_key, "failed", reason=f"{reading}. Its earlier reading stands"))
        else:
            outcomes.append(Outcome(pdf.version, failure=reading))
            results.append(Result(pdf.doc_key, "failed", reason=reading))
    if outcomes:
        activity = Activity(READ_STAGE, f"{READ_STAGE} ({model})", model)
        commit(Lakehouse(home.lakehouse_uri), activity, outcomes, home.settings.maintenance.grace)
    return results


def release(home: Home, keys: Sequence[str] = ()) -> list[Result]:
    """Lets the stages take up what has been read. A PDF that is named and not ready comes back as it stands."""
    lake = Lakehouse(home.lakehouse_uri)
    pdfs = stored_pdfs(lake, keys)
    results = [
        Result(pdf.doc_key, pdf.status, reason=pdf.reason) for pdf in pdfs if keys and pdf.status != "pdf_ir_ready"
    ]
    for activity, alike in groupby(
        sorted((pdf for pdf in pdfs if pdf.status == "pdf_ir_ready"), key=lambda pdf: _release(pdf).recipe), _release
    ):
        for batch in in_batches(lake, list(alike), PdfReading):
            outcomes = [
                Outcome(
                    structs.replace(pdf.version, size=len(read.layout)),
                    {ReleasedPdf: [ReleasedPdf(read.run_id, read.layout)]},
                )
                for pdf, read in batch
            ]
            commit(lake, activity, outcomes, home.settings.maintenance.grace)
            results += [Result(pdf.doc_key, "released", read.pages) for pdf, read in batch]
    return results


def _release(pdf: StoredPdf) -> Activity:
    """Releases are counted in the recipe, so that a second reading by the same reader is parsed too."""
    earlier = _RELEASE.search(pdf.recipes.get(RELEASE_STAGE, ""))
    count = int(earlier[1]) + 1 if earlier else 1
    return Activity(RELEASE_STAGE, f"{pdf.recipes[READ_STAGE]} > {RELEASE_STAGE} {count}", pdf.reader)
