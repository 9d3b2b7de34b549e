"""Adverse events from a table: one row for each arm's cell."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from extraction.arm_values.denominators import denominators
from extraction.arm_values.entries import Entry, entries_of, total_arms
from extraction.arm_values.events.rows import event_rows
from extraction.arm_values.events.wording import (
    is_aggregate,
    is_kind_of_events,
    numbers_of,
    qualifier,
    seriousness,
    threshold_of,
)
from extraction.arm_values.forms import Form, Share, form_of, without_form
from extraction.arm_values.headings import GRADE, Heading, sizes_in
from extraction.arm_values.layout import Layout
from extraction.arm_values.printed import Printed
from extraction.arm_values.shares import Proportion, proportion
from extraction.arm_values.terms import link_term
from extraction.reading import Reading
from ontology.catalog import Catalog
from schemas.facts import AdverseEvent, Flag

_ONE_SEX = re.compile(
    r"(?:^|\(|\bin |, )(?:(?:fe)?males?|(?:wo)?men)(?: patients| subjects)?(?: only)?\)?$", re.IGNORECASE
)
# "Adverse events and discontinuations", "Reactions, including Grade 3": what follows holds for only some rows.
_SECOND_SUBJECT = re.compile(
    r"(?:events|reactions|effects|AEs|safety),? (?:and|or|including)\b.*"
    r"|discontinuations? and",
    re.IGNORECASE,
)
_INTENSITY = re.compile(r"\bmoderate(?: or | to |-to-)severe(?= (?:intensity|adverse))", re.IGNORECASE)
_ALL_GRADES = re.compile(r"\b(?:all|any)[- ]grade", re.IGNORECASE)
_LONGEST_CAPTION = 600  # characters


def table_events(reading: Reading, layout: Layout, catalog: Catalog) -> Iterator[AdverseEvent]:
    entries, block = entries_of(layout), layout.table.block
    caption, totals = layout.caption[:_LONGEST_CAPTION], total_arms(entries)
    if "in subgroups" in caption or "by subgroup" in caption:
        return  # its rows are people, not reactions
    shares, others = _column_shares(layout, entries), list(denominators(layout))
    # Where rows say which of them are serious, or of any grade, the caption does not speak for all.
    labels = " | ".join({label: None for entry in entries for label in entry.labels})
    subject = _SECOND_SUBJECT.sub("", caption)
    grades = GRADE.findall(subject) or GRADE.findall(layout.stub[:_LONGEST_CAPTION]) or _INTENSITY.findall(subject)
    is_one_grade = len(grades) == 1 and not _ALL_GRADES.search(labels) and not any(e.heading.grade for e in entries)
    table_serious = seriousness(caption) if seriousness(labels) is None else None
    table_note, table_threshold = qualifier(subject), threshold_of(caption)
    for event, cells in event_rows(entries):
        label, line = cells[0].labels[-1], reading.document.text[cells[0].start : cells[0].end]
        notes = [other.note for other in others if other.governs(line)]
        wording = _RowWording(label, event.section)
        read = [(cell, found) for cell in cells if (found := wording.proportion(cell, shares[cell.column]))]
        has_own_size = not all(found.fits_size for _, found in read)
        is_total = event.is_total or is_aggregate(event.term)
        threshold = threshold_of(event.section) if "%" in without_form(event.section) else table_threshold
        percents = [found.percent.value for _, found in read if found.percent]
        if is_total or (threshold and percents and max(percents) < threshold):
            threshold = None
        serious = seriousness(label, event.section)
        concept_id, codes = link_term(event.term, catalog)
        for cell, found in read:
            heading, numbers, flags, events = cell.heading, numbers_of(found), found.flags, None
            if (notes or (has_own_size and not found.fits)) and cell.printed and not cell.printed.states_size:
                numbers["at_risk"], flags = None, replace(found, size=None).flags if notes else flags
            if wording.form(heading).counts_events and not found.percent:
                numbers["affected"], flags, events = None, [], found.affected
            grade = event.grade or heading.grade or (grades[0] if is_one_grade else None)
            counted = heading.arm if is_kind_of_events(heading.arm or "") else None
            yield AdverseEvent(
                **reading.cite(block, cell.start, cell.end, "event", event.term, heading.arm, grade, cell.cell_text),
                **numbers,
                flags=flags + [Flag.TOTAL_GROUP] * (heading.arm in totals),
                term=event.term,
                organ_system=event.organ_system,
                arm=None if counted else heading.arm,
                group_id=f"{block.table_id}/{cell.column}",
                events=events,
                grade=grade,
                serious=heading.serious or (table_serious if serious is None else serious),
                time_frame=heading.visit,
                threshold=threshold,
                is_aggregate=is_total,
                cell_text=cell.cell_text,
                concept_id=concept_id,
                codes=codes,
                notes="; ".join(filter(None, [counted, event.section, table_note, *notes])) or None,
            )


class _RowWording:
    """What a row's label, and the title above it, say of all its cells."""

    def __init__(self, label: str, section: str) -> None:
        self._own, self._above = form_of(label), form_of(section)
        self._is_part, self._is_under_part = _is_of_a_part(label), _is_of_a_part(section)

    def form(self, heading: Heading) -> Form:
        if self._own.is_stated:
            return self._own
        return self._above if not heading.form.is_stated and self._above.is_stated else heading.form

    def proportion(self, cell: Entry, column_share: Share | None) -> Proportion | None:
        stated = self.form(cell.heading)
        is_rate = (stated.per_exposure or self._own.per_exposure) and not stated.share
        if not cell.printed or stated.average or stated.spread or is_rate:
            return None
        size = None if self._is_part or (self._is_under_part and not cell.heading.sized_under) else cell.heading.size
        return proportion(cell.printed, self._own.share or column_share or self._above.share, size)


@lru_cache(maxsize=1 << 12)
def _is_of_a_part(label: str) -> bool:
    """A row for women alone, or for those tested, has a denominator of its own."""
    return bool(sizes_in(label) or _ONE_SEX.search(label))


def _column_shares(layout: Layout, entries: Sequence[Entry]) -> dict[int, Share | None]:
    """What a column's numbers are, by its header, else the stub, the caption or its own cells."""
    columns: defaultdict[int, list[Printed]] = defaultdict(list)
    stated: dict[int, Share | None] = {}
    caption = form_of(layout.caption[:_LONGEST_CAPTION])
    for entry in entries:
        if entry.printed:
            columns[entry.column].append(entry.printed)
            stated[entry.column] = entry.heading.form.share
    in_title = None if caption.average or caption.per_exposure else caption.share
    table_share = form_of(layout.stub[:_LONGEST_CAPTION]).share or in_title
    # "Reactions in ≥5% of patients", over numbers that cannot be counts
    is_rate_table = threshold_of(layout.caption[:_LONGEST_CAPTION]) and not (caption.average or caption.per_exposure)
    if not table_share and is_rate_table and all(value.is_bare for values in columns.values() for value in values):
        table_share = (
            "percent" if any(not value.lead.is_count for values in columns.values() for value in values) else None
        )
    return {column: _fitted(stated[column] or table_share, values) for column, values in columns.items()}


def _fitted(share: Share | None, values: Sequence[Printed]) -> Share | None:
    pairs = [value for value in values if value.second]
    if share == "percent" and 2 * len(pairs) > len(values) and all(value.lead.is_count for value in pairs):
        # "N=200 (%)" over "24 (12)" says what is in the brackets, unless those are a second percentage.
        return (
            "count_percent"
            if any(value.second and value.second.value > value.lead.value for value in pairs)
            else "count"
        )
    if not share and not pairs and values[0].lead.is_percent:
        return "percent"  # the sign is printed in the first row only
    if not share and pairs and all(value.second and value.second.is_percent for value in pairs):
        return "count_percent"
    return share
