"""Adverse events from a table: one row for each arm's cell."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extraction.arm_values.entries import Entry, entries_of, total_arms
from extraction.arm_values.event_wording import is_aggregate, numbers_of, qualifier, seriousness, threshold_of
from extraction.arm_values.forms import Share, form_of, tidy, without_form
from extraction.arm_values.headings import COMPARISON, GRADE, SEVERITY, VISIT, sizes_in, without_size
from extraction.arm_values.layout import Layout
from extraction.arm_values.organs import is_organ_system, is_organ_total, split_organ_system
from extraction.arm_values.printed import Printed
from extraction.arm_values.shares import proportion
from extraction.arm_values.terms import link_term
from extraction.reading import Reading
from ontology.catalog import Catalog
from schemas.facts import AdverseEvent, Flag

# A label that means nothing without the row above it: "<500 cells/mm³", "Yes", "Leading to withdrawal"
_DEPENDENT = re.compile(
    r"[<>≤≥˂0-9(](?!.*(?:[a-z]{9}|AE|event))"
    r"|(?:yes|no|none|other|total|overall|serious|fatal|related|males?|females?|men|women)$"
    r"|(?:leading|requiring|resulting|with|without|by|(?:in|de)crease by|(?:normal|borderline)\S* to)\b",
    re.IGNORECASE,
)
_NO_EVENT = re.compile(
    r"\b(?:duration|exposure|completed|randomi[sz]ed|enrolled|time to|age)\b|^baseline$", re.IGNORECASE
)
_ONE_SEX = re.compile(r"(?:^|\()(?:(?:fe)?males?|(?:wo)?men)(?: only)?\)?$", re.IGNORECASE)
_ORGAN_ADJECTIVE = re.compile(r"(?:al|ic|ar|ous|ry|ive|skin)$", re.IGNORECASE)
_STUB = re.compile(r"preferred term|body system|organ class|derived term|^adverse (?:reaction|event)s?$", re.IGNORECASE)
_OWN_DENOMINATOR = re.compile(r"denominator|incidence is based on|based on the number of", re.IGNORECASE)
_LONGEST_CAPTION = 600  # characters


class _Event(NamedTuple):
    term: str
    grade: str | None
    organ_system: str | None
    section: str  # a title above the row that is no organ system
    is_total: bool


def table_events(reading: Reading, layout: Layout, catalog: Catalog) -> Iterator[AdverseEvent]:
    entries = entries_of(layout)
    caption, totals = layout.caption[:_LONGEST_CAPTION], total_arms(entries)
    shares = _column_shares(layout, entries)
    caption_grades = GRADE.findall(caption)
    table_grade = caption_grades[0] if len(caption_grades) == 1 and not any(e.heading.grade for e in entries) else None
    table_notes = [qualifier(caption), *filter(_OWN_DENOMINATOR.search, layout.footnotes)]
    threshold, table_serious = threshold_of(caption), seriousness(caption)
    for entry, printed, event in _events(entries):
        heading, label = entry.heading, entry.labels[-1]
        forms = [form_of(label), heading.form, form_of(event.section)]
        stated = next((form for form in forms if form.is_stated), heading.form)
        if stated.average or stated.spread or ((stated.per_exposure or forms[0].per_exposure) and not stated.share):
            continue
        share = forms[0].share or shares[entry.column] or forms[2].share
        # A row for women alone, or for those tested, has a denominator of its own.
        size = None if sizes_in(f"{event.section} {label}") or _ONE_SEX.search(label) else heading.size
        if not (found := proportion(printed, share, size)):
            continue
        numbers, flags, events = numbers_of(found), found.flags, None
        if stated.counts_events and not found.percent:
            numbers["affected"], flags, events = None, [], found.affected
        serious = seriousness(label, event.section)
        concept_id, codes = link_term(event.term, catalog)
        is_total = event.is_total or is_aggregate(event.term)
        grade = event.grade or heading.grade or table_grade
        yield AdverseEvent(
            **reading.cite(
                layout.table.block, entry.start, entry.end, "event", event.term, heading.arm, grade, entry.cell_text
            ),
            **numbers,
            flags=flags + [Flag.TOTAL_GROUP] * (heading.arm in totals),
            term=event.term,
            organ_system=event.organ_system,
            arm=heading.arm,
            group_id=f"{layout.table.block.table_id}/{entry.column}",
            events=events,
            grade=grade,
            serious=heading.serious or (table_serious if serious is None else serious),
            time_frame=heading.visit,
            threshold=None if is_total else threshold,
            is_aggregate=is_total,
            cell_text=entry.cell_text,
            concept_id=concept_id,
            codes=codes,
            notes="; ".join(filter(None, [event.section, *table_notes])) or None,
        )


def _events(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Printed, _Event]]:
    """Follows the organ system, the section and the last term down the table."""
    organ_system, section, parent = None, "", ""
    event, row = None, None
    for entry in entries:
        if entry.printed is None and not entry.is_title:
            continue
        if entry.printed is None:
            title = entry.labels[-1]
            if is_organ_system(name := without_form(title)):
                organ_system, section, parent = name, "", name
            elif not _STUB.search(title):
                organ_system, section, parent = None, title, name
            continue
        if row != (entry.start, entry.labels):
            row = entry.start, entry.labels
            *outer, label = entry.labels
            if outer:
                parent = _term(outer[-1])
                organ_system, section = (parent, "") if is_organ_system(parent) else (organ_system, outer[-1])
            prefix, label = split_organ_system(label)
            term, grade = _term(label), next(iter(GRADE.findall(label)), None)
            is_total = is_organ_total(term)
            if prefix or is_total:
                organ_system, section = prefix or term, ""
            elif is_organ_system(term) and _ORGAN_ADJECTIVE.search(term):
                organ_system, is_total = None, True  # "Hepatic" may head the rows below it, or stand among them
            if SEVERITY.fullmatch(term) or not tidy(GRADE.sub("", term)) or GRADE.fullmatch(term.partition(" (")[0]):
                term, grade, is_total = parent, term or None, is_organ_system(parent)
            elif _DEPENDENT.match(term) or VISIT.fullmatch(term):
                term = f"{parent}: {term}" if parent else term * is_aggregate(term)
            elif not section:
                parent = term
            grade = grade or next(iter(GRADE.findall(section)), None)
            is_event = term and not (COMPARISON.search(label) or COMPARISON.search(section) or _NO_EVENT.search(term))
            event = _Event(term, grade, organ_system, section, is_total) if is_event else None
        if event:
            yield entry, entry.printed, event


def _term(label: str) -> str:
    return without_form(without_size(label))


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
