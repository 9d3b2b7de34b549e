"""The dossier's tables as CSV. A fact's row has its view's columns, its quote and its source."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import msgspec

from briefing.citations import statements_in
from briefing.dossier import Dossier
from briefing.grouping import firsts
from schemas.spreadsheets import csv_cell

# A column that only that view has.
_FACTS = {
    "effects": "analysis_id",
    "arm_results": "dispersion_type",
    "adverse_events": "organ_system",
    "doses": "amount_text",
    "criteria": "time_windows",
    "thresholds": "limit_text",
    "recommendations": "certainty",
    "devices": "primary_di",
}
_LAST = ("fact_id", "locator", "version_id", "activity_id")
_OF_THE_PAGE = frozenset({"label", "evidence", "records", "was", "excerpt"})


def _facts(own_column: str, dossier: Dossier) -> Iterator[dict[str, Any]]:
    # The fullest of a fact's statements says which study and table it is of.
    found = sorted(
        (row for row in statements_in(dossier) if own_column in row), key=lambda row: "study_name" not in row
    )
    for row in firsts(found, lambda row: (row["doc_id"], row["fact_id"])):
        source = dossier.sources[row["doc_id"]]
        kept = [name for name in row if name not in _OF_THE_PAGE]
        kept.sort(key=lambda name: (name != "source_name", name in _LAST))
        yield {name: row[name] for name in kept} | {"url": source.url, "licence": source.licence}


def _map(dossier: Dossier) -> Iterator[dict[str, Any]]:
    for cell in dossier.evidence_map.cells:
        yield from (
            {"intervention": cell.intervention, "outcome": cell.outcome, "evidence": kind, "studies": count}
            for kind, count in cell.counts.items()
        )


def _questions(dossier: Dossier) -> Iterator[dict[str, Any]]:
    for rank, each in enumerate(dossier.questions, 1):
        cited = "\n".join(
            f"{row['label']} ({row['doc_id']}, {row['start_char']} to {row['end_char']})" for row in each.citations
        )
        yield {"rank": rank, "kind": each.kind, "question": each.question, "reason": each.reason, "citations": cited}


TABLES: dict[str, Callable[[Dossier], Iterable[dict[str, Any]]]] = {
    **{name: partial(_facts, column) for name, column in _FACTS.items()},
    "sources": lambda dossier: map(msgspec.structs.asdict, dossier.coverage.sources),
    "evidence_map": _map,
    "questions": _questions,
}


def as_csv(table: str, dossier: Dossier) -> bytes:
    rows = list(TABLES[table](dossier))
    columns = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*columns, "notice"])
    writer.writerows([*(csv_cell(row.get(name)) for name in columns), dossier.notice] for row in rows)
    if not rows:
        writer.writerow([f"The dossier has no such rows. {dossier.notice}"])
    return text.getvalue().encode("utf-8-sig")  # or Excel takes it for the system's encoding
