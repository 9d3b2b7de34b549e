"""The term of each row of an adverse-event table, with the titles that still govern it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import inf
from typing import NamedTuple

from extraction.arm_values.entries import Entry
from extraction.arm_values.events.wording import is_aggregate, qualifier, seriousness
from extraction.arm_values.forms import tidy, without_form
from extraction.arm_values.headings import GRADE, SEVERITY, VISIT, is_comparison, without_size
from extraction.arm_values.organs import is_organ_system, is_organ_total, split_organ_system
from extraction.arm_values.sections import HARMS

# A label that means nothing without the row above it: "<500 cells/mm³", "Yes", "Leading to withdrawal"
_DEPENDENT = re.compile(
    r"[<>≤≥˂0-9(](?!.*(?:[a-z]{9}|AE|event))"
    r"|(?:yes|no|none|other|total|overall|serious|fatal|related|males?|females?|men|women)$"
    r"|(?:leading|requiring|resulting|regardless|with|without|by|(?:in|de)crease by|(?:normal|borderline)\S* to)\b",
    re.IGNORECASE,
)
_NO_EVENT = re.compile(
    r"\b(?:duration|exposure|completed|randomi[sz]ed|enrolled|time to|age)\b|^baseline$"
    r"|number of (?:adverse events|\w{0,2}AEs)",
    re.IGNORECASE,
)
_ORGAN_ADJECTIVE = re.compile(r"(?:al|ic|ar|ous|ry|ive|skin)$", re.IGNORECASE)
_HEADS_TERMS = re.compile(rf"{HARMS.pattern}|\b(?:trials?|stud(?:y|ies)|part|cohort|with(?:out)?)\b", re.IGNORECASE)
_STUB = re.compile(r"preferred term|body system|organ class|derived term|^adverse (?:reaction|event)s?$", re.IGNORECASE)


class Event(NamedTuple):
    term: str
    grade: str | None
    organ_system: str | None
    section: str  # a title above the row that is no organ system
    is_total: bool


def event_rows(entries: Sequence[Entry]) -> Iterator[tuple[Event, list[Entry]]]:
    """Follows the organ system, the section and the last term down the table."""
    organ_system, section, parent, titled = None, "", "", ""
    head: list[Entry] = []  # a row with numbers of its own, which may head the rows below it
    is_graded = False  # the rows under the title have been its levels, so it is a term and heads no others
    for (_, (*outer, label), is_title), row in groupby(entries, lambda e: (e.start, e.labels, e.is_title)):
        cells = [entry for entry in row if entry.printed]
        if is_title:
            if is_organ_system(name := without_form(label)):
                organ_system, section, parent, titled = name, "", name, ""
            elif not _STUB.search(label):
                organ_system, section = split_organ_system(label)
                # "With premedication" narrows the title above it.
                parent = titled if _DEPENDENT.match(section) else (titled := without_form(section))
            is_graded, head = False, []
            continue
        if outer:
            parent = _term(outer[-1])
            organ_system, section = (parent, "") if is_organ_system(parent) else (None, outer[-1])
        prefix, label = split_organ_system(label)
        term, grade = _term(label), next(iter(GRADE.findall(label)), None)
        is_total = is_organ_total(term)
        if prefix or is_total:
            organ_system, section = prefix or term, ""
        elif is_organ_system(first := term.partition(" ")[0]) and (" disorders" in term.lower() or "/" in first):
            organ_system = None  # a class under a name that is not known, or "Renal/Genitourinary Cystitis"
        elif is_organ_system(term) and _ORGAN_ADJECTIVE.search(term):
            organ_system, is_total = None, True  # "Hepatic" may head the rows below it, or stand among them
        if not cells:
            continue
        if head and not _is_within(cells, head):
            organ_system = None if organ_system == _term(head[0].labels[-1]) else organ_system
            head = []
        name, _, level = term.rpartition(", ")
        if SEVERITY.fullmatch(term) or not tidy(GRADE.sub("", term)) or GRADE.fullmatch(term.partition(" (")[0]):
            term, grade, is_total = parent, term or None, is_organ_system(parent)
            is_graded = not _HEADS_TERMS.search(section)
        elif _DEPENDENT.match(term) or VISIT.fullmatch(term):
            term = f"{parent}: {term}" if parent else term * is_aggregate(term)
            is_graded = not _HEADS_TERMS.search(section)
        else:
            if name and (SEVERITY.fullmatch(level) or GRADE.fullmatch(level)):
                term, grade = name, level
            if is_aggregate(term) and HARMS.search(term):
                organ_system = None
            if not outer and (is_graded or _leaves(section, term)):
                section = ""
            parent = parent if section else term
            if is_aggregate(term):
                head = cells if seriousness(term) or qualifier(term) else []
            elif head and is_aggregate(_term(head[0].labels[-1])):
                continue  # fewer than "Serious events" above: these may be only the serious ones
            elif is_total:
                head = cells
        grade = grade or (grades[0] if len(grades := GRADE.findall(section)) == 1 else None)
        if term and not (is_comparison(label) or is_comparison(section) or _NO_EVENT.search(term)):
            yield Event(term, grade, organ_system, section, is_total), cells


def _is_within(cells: Sequence[Entry], head: Sequence[Entry]) -> bool:
    most = {cell.column: cell.printed.lead.value for cell in head if cell.printed}
    return all(cell.printed.lead.value <= most.get(cell.column, inf) for cell in cells if cell.printed)


def _leaves(section: str, term: str) -> bool:
    """Under "Serious events", a row of "Events leading to withdrawal" counts events of any kind."""
    narrows = seriousness(section) or GRADE.search(section)
    return bool(narrows and HARMS.search(term) and not seriousness(term) and not term.startswith("Any"))


def _term(label: str) -> str:
    return without_form(without_size(label))
