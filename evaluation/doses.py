"""Doses against labelled sentences of drug labels, or against TrialSieve's dosage spans in abstracts."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from evaluation.figures import Figure, precision_recall, share
from evaluation.gold_files import gold_records
from extraction.building.reading import read_text
from extraction.doses import doses
from ontology.catalog import Catalog
from schemas.errors import BadInputError


class _Dose(Struct):
    amount: float
    amount_max: float | None
    unit: str
    frequency_per_day: float | None


class _Span(Struct):
    text: str
    tag: str


class _Labelled(Struct):
    text: str
    doses: list[_Dose] | None = None
    spans: list[_Span] | None = None


_GOLD_DECIMALS = 3
_NUMBER = re.compile(r"\d*\.?\d+(?:,\d{3})*")


def score(path: Path, catalog: Catalog) -> list[Figure]:
    if path.is_dir():
        path = next((file for file in (path / "validation.jsonl.gz",) if file.exists()), path / "dev.jsonl")
    records = gold_records(path, _Labelled, "doses")
    if all(record.doses is not None for record in records):
        return _sentences(records, catalog)
    if all(record.spans is not None for record in records):
        return _abstracts(records, catalog)
    raise BadInputError(f"{path} is not a set of doses: each line needs `doses` or `spans`")


def _sentences(records: Sequence[_Labelled], catalog: Catalog) -> list[Figure]:
    right = found = gold = same_frequency = 0
    for record in records:
        rows = list(doses(read_text(record.text, catalog, "openfda", "Dosage and administration", "34068-7")))
        found, gold = found + len(rows), gold + len(record.doses or ())
        for dose in record.doses or ():
            stated = dose.amount, dose.amount_max, dose.unit
            if row := next((row for row in rows if (row.amount, row.amount_max, row.unit) == stated), None):
                rows.remove(row)
                right += 1
                often = row.frequency_per_day and round(row.frequency_per_day, _GOLD_DECIMALS)
                same_frequency += often == dose.frequency_per_day
    return [*precision_recall("amount and unit", right, found, gold), share("frequency right", same_frequency, right)]


def _abstracts(records: Sequence[_Labelled], catalog: Catalog) -> list[Figure]:
    """Recall of each abstract's distinct amounts. TrialSieve leaves many doses unmarked, so it gives no precision."""
    right = gold = 0
    for record in records:
        printed = (n for span in record.spans or () if span.tag == "Dosage" for n in _NUMBER.findall(span.text)[:1])
        if marked := {float(number.replace(",", "")) for number in printed}:
            rows = doses(read_text(record.text, catalog, "pubmed", "Abstract"))
            right += len(marked & {value for row in rows for value in (row.amount, row.amount_max)})
            gold += len(marked)
    return [share("marked amounts found", right, gold)]
