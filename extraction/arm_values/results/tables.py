"""Per-arm results from a table: one row for each arm's cell."""

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from extraction.arm_values.denominators import denominators
from extraction.arm_values.entries import entries_of, total_arms
from extraction.arm_values.forms import form_of
from extraction.arm_values.headings import Heading, sizes_in
from extraction.arm_values.layout import Layout
from extraction.arm_values.results.measures import is_measure, unit_of
from extraction.arm_values.results.outcomes import outcomes_of
from extraction.arm_values.results.statistics import result_of
from extraction.arm_values.results.study_arms import StudyArms
from extraction.reading import Reading
from schemas.concepts import MEASURABLE
from schemas.facts import ArmResult, Flag
from schemas.identity import digest

_ENROLMENT = re.compile(
    r"(?:age|sex|gender|race|ethnicity|(?:fe)?males?|height|education|marital status)\b", re.IGNORECASE
)
_OF_A_PART = re.compile(
    r"duration of (?:\w+ )?response|response duration|with duration|\bDoR\b|time to|\bamong\b"
    r"|\b(?:(?:fe)?males?|(?:wo)?men)$",
    re.IGNORECASE,
)
_BASELINE_SECTION = re.compile(r"characteristics|demographic|^baseline \w|subgroup", re.IGNORECASE)
_TABLE_NUMBER = re.compile(r"table ?[0-9IVX]+[a-z]?\b[.:]? ?", re.IGNORECASE)
_DESCRIBES_VALUES = re.compile(
    r"\b(?:data|values|results|numbers|figures|variables) (?:\w+ ){0,2}(?:are|is|were|represent|as)\b|^mean"
    r"|mean ?(?:±|\(s)",
    re.IGNORECASE,
)
# The rows then say who or why, and only the caption what.
_BY_SUBGROUP = re.compile(
    r"\b(?:subgroups?|strat(?:a|um|ifi\w+)|causes? of|reasons? for)\b"
    r"|\b(?:by|according to) (?!treatment|(?:\w+ )?(?:group|arm)|study|(?-i:[A-Z]{3,4}\b)|invest|indep|blind)",
    re.IGNORECASE,
)
_OF_PATIENTS = re.compile(
    r"(?:\w+ )?(?:percent(?:age)?|proportion)s? of (?:patients|subjects|participants) (?:with|in|who)",
    re.IGNORECASE,
)
_CHANGE = re.compile(r"change|reduction", re.IGNORECASE)
_CHANGE_OR_START = re.compile(r"change|reduction|baseline|before|\bpre|\bBL\b|[Δ∆]", re.IGNORECASE)
_EVENTS = re.compile(r"\b(?:events?|deaths?|died)\b", re.IGNORECASE)
_NOT_PEOPLE = re.compile(r"\b(?:eyes|teeth|knees|hips|ears|limbs)\b", re.IGNORECASE)
_LONGEST_NOTE = 400  # characters
_claim = attrgetter("outcome", "class_title", "category", "time_frame", "arm", "statistic", "unit")


def table_results(reading: Reading, layout: Layout, study_arms: StudyArms) -> list[ArmResult]:
    """Where two cells claim to be the same result, what tells them apart was not read."""
    rows = list(_results(reading, layout, study_arms))
    claims = Counter(map(_claim, rows))
    return [row for row in rows if claims[_claim(row)] == 1]


def _results(reading: Reading, layout: Layout, study_arms: StudyArms) -> Iterator[ArmResult]:
    block, title = layout.table.block, _TABLE_NUMBER.sub("", layout.caption[:_LONGEST_NOTE], 1)
    if _needs_caption(title, block.text) or _NOT_PEOPLE.search(f"{title} {block.text}"):
        return
    entries = entries_of(layout)
    arms, totals = study_arms.among(filter(None, (e.heading.arm for e in entries)), layout.table), total_arms(entries)
    if not arms or sum(bool(_ENROLMENT.match(label)) for label in {entry.labels[0] for entry in entries}) > 1:
        return
    others, is_recounted = list(denominators(layout)), False
    notes = [note[:_LONGEST_NOTE] for note in layout.footnotes]
    stub = form_of(layout.stub[:_LONGEST_NOTE])
    far = [form_of(title), form_of(" ".join(filter(_DESCRIBES_VALUES.search, notes)))]
    mentions = reading.mentions_in(block.start_char, block.end_char)
    findings = {found.quote for found in mentions if found.family in MEASURABLE}
    for entry, outcome in outcomes_of(entries):
        heading, label = entry.heading, entry.labels[-1]
        if not entry.printed or heading.arm not in arms or _BASELINE_SECTION.search(outcome.above):
            continue
        counted = entry.printed.lead.of or (entry.printed.second and entry.printed.second.of)
        if _BY_SUBGROUP.search(outcome.above) or (counted and heading.size and counted > heading.size):
            continue  # more than the arm holds are embryos or lesions
        line = reading.document.text[entry.start : entry.end]
        # A row of bare counts may say how many were measured in the rows below.
        is_recounted |= entry.printed.is_bare and form_of(label).share == "count" and not _EVENTS.search(label)
        size = _size(heading, f"{outcome.above} {label}")
        is_doubtful = (not entry.printed.second and is_recounted) or any(note.governs(line) for note in others)
        near = [form_of(label), heading.form, form_of(outcome.above), stub]
        result = result_of(entry.printed, near, far, None if is_doubtful else size)
        visit = " ".join(filter(None, (outcome.visit, heading.visit))) or None
        # A name is also known to be measured by having visits, or by stating its own statistic.
        if not result or not (visit or near[0].average or near[0].share or is_measure(outcome.name, findings)):
            continue
        if entry.printed.is_bare and result.is_count and not _EVENTS.search(label):
            continue
        yield ArmResult(
            **reading.cite(block, entry.start, entry.end, "result", *outcome, heading.arm, visit, entry.cell_text),
            **result.columns,
            flags=result.flags + [Flag.TOTAL_GROUP] * (heading.arm in totals),
            outcome_id=digest(reading.document.doc_id, block.locator, outcome.name),
            outcome=outcome.name,
            time_frame=visit,
            class_title=outcome.class_title,
            category=outcome.category or heading.grade,
            arm=heading.arm,
            group_id=f"{block.table_id}/{entry.column}",
            unit=result.unit or unit_of(label) or unit_of(outcome.name),
            cell_text=entry.cell_text,
            comment=title or None,
        )


def _needs_caption(title: str, table_text: str) -> bool:
    """Under "Mean change" or "Percent of patients without relapse", a row's label is not the whole outcome."""
    is_change = _CHANGE.search(title) and not _CHANGE_OR_START.search(table_text)
    return bool(is_change or _OF_PATIENTS.match(title) or _BY_SUBGROUP.search(title))


def _size(heading: Heading, titles: str) -> int | None:
    """Null where the row may rest on other people than the heading counts."""
    if sizes_in(titles) or heading.sized_under not in titles:
        return None
    return None if _OF_A_PART.search(titles) and not heading.sized_under else heading.size
