"""Per-arm results from a table: one row for each arm's cell."""

import re
from collections.abc import Iterator, Sequence

from extraction.arm_values.entries import CONTROL, Entry, entries_of, total_arms
from extraction.arm_values.forms import form_of, without_form
from extraction.arm_values.headings import TOTAL, Heading, sizes_in
from extraction.arm_values.layout import Layout
from extraction.arm_values.outcomes import outcomes_of
from extraction.arm_values.sections import is_label
from extraction.arm_values.statistics import result_of
from extraction.reading import Reading
from ontology.units import read_unit
from schemas.facts import ArmResult, Flag
from schemas.identity import digest

_ARM_WORDS = re.compile(
    r"\b(?:groups?|arms?|intervention|experimental|treated|therapy|[0-9]+ ?(?:mg|mcg|[µμ]g))\b", re.IGNORECASE
)
# Groups that no one was assigned to
_SUBGROUP = re.compile(
    r"(?:.*: )?(?:(?:non-?)?(?:responders?|survivors?|smokers?|completers?)|men|women|males?|females?|boys|girls|yes"
    r"|no|cases"
    r"|(?:quartile|tertile|quintile|model|q) ?[0-9]|(?:un)?adjusted"
    r"|(?:\w+ )?(?:europe|america|asia|africa)|(?:healthy|before|after) .*|.*\b(?:quartile|tertile)\b.*)",
    re.IGNORECASE,
)
_ENROLMENT = re.compile(
    r"(?:age|sex|gender|race|ethnicity|(?:fe)?males?|height|education|marital status)\b", re.IGNORECASE
)
_OF_A_PART = re.compile(
    r"duration of (?:\w+ )?response|response duration|with duration|\bDoR\b|time to response|\bamong\b"
    r"|\b(?:(?:fe)?males?|(?:wo)?men)$",
    re.IGNORECASE,
)
_BASELINE_SECTION = re.compile(r"characteristics|demographic", re.IGNORECASE)
_UNIT = re.compile(r"(?:[(\[]|, |— ?|\bin |^(?=(?:day|week|month|year)s$))(?P<unit>[^(),\[\]—]{1,25})[)\]]?$")
_TABLE_NUMBER = re.compile(r"table ?[0-9IVX]+[a-z]?\b[.:]? ?", re.IGNORECASE)
_DESCRIBES_VALUES = re.compile(
    r"\b(?:data|values|results|numbers|figures|variables) (?:\w+ ){0,2}(?:are|is|were|represent|as)\b|^mean"
    r"|mean ?(?:±|\(s)",
    re.IGNORECASE,
)
_ASSIGNED = re.compile("randomi[sz]ed|randomly|allocated|assigned")
_WORD = re.compile(r"\w+")
_PASSAGE = 200  # characters on each side
_LONGEST_NOTE = 400  # characters


def table_results(reading: Reading, layout: Layout) -> Iterator[ArmResult]:
    entries = entries_of(layout)
    arms, totals = _arms(reading, layout, entries), total_arms(entries)
    if not arms or sum(bool(_ENROLMENT.match(label)) for label in {entry.labels[0] for entry in entries}) > 1:
        return
    block, title = layout.table.block, _TABLE_NUMBER.sub("", layout.caption[:_LONGEST_NOTE], 1)
    notes = [note[:_LONGEST_NOTE] for note in layout.footnotes]
    stub = form_of(layout.stub[:_LONGEST_NOTE])
    far = [form_of(title), form_of(" ".join(filter(_DESCRIBES_VALUES.search, notes)))]
    for entry, outcome in outcomes_of(entries, title):
        heading, label = entry.heading, entry.labels[-1]
        if not entry.printed or heading.arm not in arms or _BASELINE_SECTION.search(outcome.above):
            continue
        size = _size(heading, f"{outcome.above} {label}")
        if not (
            result := result_of(entry.printed, [form_of(label), heading.form, form_of(outcome.above), stub], far, size)
        ):
            continue
        visit = " ".join(filter(None, (outcome.visit, heading.visit))) or None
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
            unit=result.unit or _unit(label) or _unit(outcome.name),
            cell_text=entry.cell_text,
            comment=title or None,
        )


def _size(heading: Heading, titles: str) -> int | None:
    """Null where the row may rest on other people than the heading counts."""
    if sizes_in(titles) or heading.sized_under not in titles:
        return None
    return None if _OF_A_PART.search(titles) and not heading.sized_under else heading.size


def _unit(label: str) -> str | None:
    found = _UNIT.search(without_form(label))
    return found["unit"] if found and read_unit(found["unit"]) else None


def _were_assigned(reading: Reading, names: set[str], are_treatments: bool) -> bool:
    """In a trial, groups with plain names are arms if the paper names them where it tells who was given what."""
    text = reading.document.text.lower()
    if "randomi" not in text or are_treatments:
        return "randomi" in text
    passages = (text[max(found.start() - _PASSAGE, 0) : found.end() + _PASSAGE] for found in _ASSIGNED.finditer(text))
    told = set(_WORD.findall(" ".join(passages)))
    return 2 * sum(told.issuperset(_WORD.findall(name.rpartition(":")[2].lower())[:1]) for name in names) > len(names)


def _arms(reading: Reading, layout: Layout, entries: Sequence[Entry]) -> set[str]:
    """Empty unless the table compares treatments: its groups could also be regions, visits or models."""
    sizes = {entry.heading.arm: entry.heading.size for entry in entries if entry.heading.arm}
    names = {name for name in sizes if not _SUBGROUP.fullmatch(name)}
    # "Drug - Placebo (95% CI)" is a difference.
    with_interval = {entry.heading.arm for entry in entries if entry.heading.arm and entry.heading.form.limits}
    plain = names - with_interval
    names -= {name for name in with_interval if any(other in name for other in plain)}
    block = layout.table.block
    drugs = {
        mention.quote
        for mention in reading.mentions_in(block.start_char, block.end_char)
        if mention.family in ("drug", "drug_class") and mention.concept_id
    }
    treated = {
        name for name in names if CONTROL.search(name) or _ARM_WORDS.search(name) or any(d in name for d in drugs)
    }
    sized = {name for name in names if sizes[name]}
    if is_label(reading):
        brand = (reading.document.title or "").lower().split()[:1]
        treated |= {name for name in names if any(word in name.lower() for word in brand)}
        return treated | sized if treated else set()
    if not any(map(CONTROL.search, names)) and not _were_assigned(reading, names, bool(treated)):
        return set()
    arms = treated | sized if sized else names if treated else set()
    return arms if len({arm for arm in arms if not TOTAL.fullmatch(arm)}) >= 2 else set()
