"""Recall of adverse-event cells in labels' tables."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from evaluation.figures import Figure, share
from evaluation.gold_files import gold_records
from extraction.arm_values import adverse_events
from extraction.reading import Reading
from jobs.ingest.files import read_paths
from jobs.ingest.inputs import Record
from jobs.parse.reading import read_record
from ontology.catalog import Catalog
from schemas.errors import BadInputError
from schemas.facts import AdverseEvent
from schemas.settings import Limits

_LABELS = Path("sources", "openfda")


class GoldCell(msgspec.Struct):
    set_id: str
    term: str
    arm_contains: str
    percent: float
    affected: int | None
    at_risk: int | None


def score(path: Path, catalog: Catalog) -> list[Figure]:
    """The labels are read from `sources/openfda`, in the nearest folder above `path` that has one."""
    file = path / "dev.jsonl" if path.is_dir() else path
    cells = gold_records(file, GoldCell, "adverse-event cells")
    rows = {
        reading.document.source_id: list(adverse_events(reading, catalog))
        for reading in _labels(file, {cell.set_id for cell in cells}, catalog)
    }
    found = sum(any(matches(cell, row) for row in rows.get(cell.set_id, ())) for cell in cells)
    return [share("cell recall", found, len(cells))]


def matches(cell: GoldCell, row: AdverseEvent) -> bool:
    """A column's header is the row's arm and its grade. A number that the cell lacks must be null."""
    return (
        not row.flags
        and row.term.casefold() == cell.term.casefold()
        and cell.arm_contains in f"{row.arm or ''} {row.grade or ''}".lower()
        and (row.percent, row.affected, row.at_risk) == (cell.percent, cell.affected, cell.at_risk)
    )


def _labels(file: Path, set_ids: set[str], catalog: Catalog) -> Iterator[Reading]:
    folder = next((above / _LABELS for above in file.absolute().parents if (above / _LABELS).is_dir()), None)
    if folder is None:
        raise BadInputError(f"{file}: its labels are missing; put them in {_LABELS} in a folder above it")
    for found in read_paths([folder], Limits(), file):
        if isinstance(found, Record) and any(set_id.encode() in found.content for set_id in set_ids):
            yield read_record(found.format, found.origin, found.content, catalog)
