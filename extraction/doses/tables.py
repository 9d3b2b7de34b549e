"""Doses in a table's cells, read with their column's headers and their row's label."""

import re
from collections.abc import Iterator

from extraction.doses.amounts import MAY_HOLD_AMOUNT, Amount, amounts, is_dose_unit
from extraction.doses.drugs import Drugs
from extraction.doses.passages import Regimen, heading_regimen, regimens
from extraction.doses.rows import completed, dose_row
from extraction.doses.wording import WORDS
from extraction.patterns import folded
from extraction.quantities import DIGITS, read_number, unit_at
from extraction.reading import Reading
from extraction.tables import Table
from schemas.documents import TableCell
from schemas.doses import Dose

_BARE = re.compile(rf"(?P<first>{DIGITS})(?:(?: ?- ?| to )(?P<last>{DIGITS}))?")
_DOSE = re.compile(r"\bdos(?:e|es|age|ages|ing)\b|regimen")
_NO_DOSES = re.compile(
    rf"strength|concentration|volume|vial|number of|diluent|increment|\b(?:tablets|capsules) per|{WORDS['container']}"
)
_WHOM = re.compile(
    r"weight|\bage\b|population|patient|renal|hepatic|creatinine|crcl|clcr|gfr|bsa|surface area|impairment"
)
_BRACKET = re.compile(r"\(|\bin ")
_LONGEST_LABEL = 200


def table_doses(reading: Reading, table: Table, drugs: Drugs) -> Iterator[Dose]:
    columns = [table.headers(column) for column in range(len(table.rows[0]))]
    is_read = [_may_hold_doses(headers, drugs) for headers in columns]
    for index, row in enumerate(table.rows):
        in_body = index >= table.header_rows
        for column, cell in enumerate(row):
            if not cell or not (is_read[column] if in_body else drugs.is_label):
                continue
            if (cell.row_index, cell.column_index) != (index, column):
                continue
            headers = columns[column] if in_body else []
            low = folded(cell.text)
            found = list(amounts(cell.text, low)) or _bare_amount(low, headers)
            if not found:
                continue
            labels = [row[0]] if column and row[0] and row[0] is not cell else []
            context = [
                _said_by(label, drugs, label in headers or not drugs.is_label)
                for label in (*reversed(headers), *labels)
            ]
            if (
                labels
                and not MAY_HOLD_AMOUNT.search(folded(labels[0].text).replace("mg/dl", ""))
                and _WHOM.search(_wording(columns[0]))
            ):
                whom = Regimen(population=(labels[0].start_char, labels[0].end_char) if labels[0].text else None)
                context.insert(0, whom)
            named = drugs.named(cell.start_char, cell.text, low)
            own = None if any(_names_rival(label, drugs) for label in (*headers, *labels)) else drugs.own(table.block)
            for amount, stated in regimens(low, cell.start_char, found, named, drugs.is_label):
                implied = drugs.implied(own, low, amount, named)
                regimen = completed(stated, *context, Regimen(drug=implied))
                # A bare amount in a header names a column: a strength, mostly.
                if in_body or stated.frequency or stated.route:
                    regimen = regimen._replace(drug=stated.drug) if amount.component else regimen
                    yield dose_row(reading, table.block, table.row_span(index), cell.start_char, amount, regimen)


def _may_hold_doses(headers: list[TableCell], drugs: Drugs) -> bool:
    above = _wording(headers)
    return not _NO_DOSES.search(above) and (drugs.is_label or bool(_DOSE.search(above)))


def _wording(headers: list[TableCell]) -> str:
    return folded(" ".join(header.text[:_LONGEST_LABEL] for header in headers))


def _names_rival(cell: TableCell, drugs: Drugs) -> bool:
    text = cell.text[:_LONGEST_LABEL]
    return drugs.has_rival(folded(text), drugs.named(cell.start_char, text, folded(text)))


def _said_by(cell: TableCell, drugs: Drugs, may_name_drug: bool) -> Regimen:
    """In a label, a row that names another drug mostly gives the dose of the label's own beside it."""
    text = cell.text[:_LONGEST_LABEL]
    low = folded(text)
    named = drugs.named(cell.start_char, text, low)
    is_its_dose = may_name_drug and len(named) == 1 and not re.search(r"\bwith|concomitant", low)
    said = heading_regimen(low, cell.start_char)
    if not may_name_drug and any(amounts(text, low)):  # the schedule is that of the label's own amount
        return Regimen(population=said.population)
    return said._replace(drug=named[0].drug if is_its_dose else None)


def _bare_amount(low: str, headers: list[TableCell]) -> list[Amount]:
    """35, under "Dose (mg)"."""
    if not (found := _BARE.fullmatch(low)) or not headers:
        return []
    text = headers[-1].text[:_LONGEST_LABEL]
    header = folded(text)
    for bracket in _BRACKET.finditer(header) if _DOSE.search(header) else ():
        if (unit := unit_at(text, header, bracket.end())) and unit.code and is_dose_unit(unit.code):
            last = read_number(found["last"]) if found["last"] else None
            return [Amount(0, len(low), read_number(found["first"]), last, unit.code)]
    return []
