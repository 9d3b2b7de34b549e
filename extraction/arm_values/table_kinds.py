"""Whether a table reports adverse events, results, or neither."""

import re
from bisect import bisect_left
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from extraction.arm_values.cues import cues
from extraction.arm_values.forms import form_of
from extraction.arm_values.layout import CAPTION, Layout
from extraction.arm_values.sections import HARMS, states_plans
from extraction.label_sections import ADVERSE_REACTIONS, CLINICAL_STUDIES, SAFETY_SECTIONS
from extraction.reading import Reading
from extraction.tables import Table

Kind = Literal["events", "results"]

# Who was enrolled, and what they were given
_DESCRIPTIVE = re.compile(cues("descriptive"), re.IGNORECASE)
_AFTER_TREATMENT = re.compile(
    r"^(?!.*(?:baseline|demographic))(?>.*?characteristics).*\b(?:after|follow-up|at the end)\b", re.IGNORECASE
)
_EFFICACY = re.compile(
    r"\befficacy|\b(?:primary|secondary|clinical)\b.{0,30}\b(?:outcomes?|end ?points?)|\boutcomes and", re.IGNORECASE
)
_OPENS_WITH_HARMS = re.compile(r"table \S+ (?:\W )?(?:\S+ ){0,2}adverse (?:reactions|events)", re.IGNORECASE)
_BY_PERSON = re.compile(r"(?:patient|subject|participant|case)s?(?: (?:no\.?|number|id|#))?", re.IGNORECASE)
_REFERS = re.compile(r"Table \w+ [a-z]")  # "Table 2 lists …"
_NOTE = re.compile(r"[*†‡§¶#^¹²³⁴-⁹]|[a-z] [A-Z]")
_MOST_NOTES = 20
_LONGEST_TITLE = 300  # characters; what follows is a legend


def layouts_of(reading: Reading, kind: Kind) -> list[Layout]:
    return _layouts(reading)[kind]


@lru_cache(maxsize=1)  # events and results are read one after the other
def _layouts(reading: Reading) -> dict[Kind, list[Layout]]:
    layouts: dict[Kind, list[Layout]] = {"events": [], "results": []}
    for table in reading.tables:
        code = table.block.section_code
        may_hold_events = not reading.document.is_label or code in SAFETY_SECTIONS
        if may_hold_events or code == CLINICAL_STUDIES:
            layout = Layout(table, *_text_around(reading, table))
            if (kind := _kind_of(reading, layout)) and (may_hold_events or kind == "results"):
                layouts[kind].append(layout)
    return layouts


def _text_around(reading: Reading, table: Table) -> tuple[str, list[str]]:
    """Markdown and some labels set a table's title and footnotes as ordinary text."""
    place = bisect_left(reading.blocks, table.block.start_char, key=lambda block: block.start_char)
    above = reading.blocks[max(place - 1, 0)]
    is_heading = above.block_type == "heading" and not reading.document.is_label
    is_title = is_heading or (
        above.block_type == "paragraph" and CAPTION.match(above.text) and not _REFERS.match(above.text)
    )
    below = (block.text for block in reading.blocks[place + 1 : place + _MOST_NOTES] if block.block_type != "footnote")
    return above.text if is_title else "", list(takewhile(_NOTE.match, below))


def _kind_of(reading: Reading, layout: Layout) -> Kind | None:
    block, title = layout.table.block, layout.caption[:_LONGEST_TITLE]
    names_harms = HARMS.search(f"{title} {layout.stub[:_LONGEST_TITLE]}") is not None
    if _BY_PERSON.fullmatch(layout.stub) and not reading.document.is_label:
        return None
    if reading.document.is_label:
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
    return None if states_plans(block.path) and not _EFFICACY.search(title) else "results"
