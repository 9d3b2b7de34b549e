"""Whether a table reports adverse events, results, or neither."""

import re
from typing import Literal

from extraction.arm_values.cues import cues
from extraction.arm_values.forms import form_of
from extraction.arm_values.layout import Layout
from extraction.arm_values.sections import (
    ADVERSE_REACTIONS,
    CLINICAL_STUDIES,
    HARMS,
    SAFETY_SECTIONS,
    is_label,
    states_plans,
)
from extraction.reading import Reading

# Who was enrolled, and what they were given
_DESCRIPTIVE = re.compile(cues("descriptive"), re.IGNORECASE)
_AFTER_TREATMENT = re.compile(
    r"^(?!.*(?:baseline|demographic)).*characteristics.*\b(?:after|follow-up|at the end)\b", re.IGNORECASE
)
_EFFICACY = re.compile(
    r"\befficacy|\b(?:primary|secondary|clinical)\b.{0,30}\b(?:outcomes?|end ?points?)|\boutcomes and", re.IGNORECASE
)
_OPENS_WITH_HARMS = re.compile(r"table \S+ (?:\W )?(?:\S+ ){0,2}adverse (?:reactions|events)", re.IGNORECASE)
_BY_PERSON = re.compile(r"(?:patient|subject|participant|case)s?(?: (?:no\.?|number|id|#))?", re.IGNORECASE)
_LONGEST_TITLE = 300  # characters; what follows is a legend


def kind_of(reading: Reading, layout: Layout) -> Literal["events", "results"] | None:
    block, title = layout.table.block, layout.caption[:_LONGEST_TITLE]
    names_harms = HARMS.search(f"{title} {layout.stub[:_LONGEST_TITLE]}") is not None
    if _BY_PERSON.fullmatch(layout.stub) and not is_label(reading):
        return None
    if is_label(reading):
        if names_harms and (block.section_code in ADVERSE_REACTIONS or _OPENS_WITH_HARMS.match(title)):
            return "events"
        if _DESCRIPTIVE.search(title):
            return None
        if block.section_code in SAFETY_SECTIONS:
            return "results" if form_of(title).average else "events"  # such as the mean change in weight
        return "results" if block.section_code == CLINICAL_STUDIES else None
    if _DESCRIPTIVE.search(title) and not _AFTER_TREATMENT.match(title):
        return None
    if _DESCRIPTIVE.match(layout.stub) and not (
        names_harms or _EFFICACY.search(title) or _AFTER_TREATMENT.match(title)
    ):
        return None
    if names_harms and not _EFFICACY.search(title):
        return "events"
    return None if states_plans(block) and not _EFFICACY.search(title) else "results"


def may_report(reading: Reading, section_code: str | None) -> bool:
    """The cheap test, before a table is laid out."""
    return not is_label(reading) or section_code == CLINICAL_STUDIES or section_code in SAFETY_SECTIONS
