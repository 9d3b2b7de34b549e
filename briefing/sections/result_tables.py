"""A table of results in a label or a paper, with all that may narrow the patients of a result."""

import re
from collections import Counter

from msgspec import Struct

from briefing.citations import Citations, Statement
from briefing.sections.label_trials import trial_of_table
from retrieval.rows import Row
from schemas.documents import CELL_SEPARATOR

_ROWS = 8
# "… in Patients Who Received Adjuvant Chemotherapy", "… (CPS ≥10)"
_NARROWING = re.compile(r"sub-?(?:group|population|set)|\b(?:patients|subjects) (?:who|with)\b|[≥≤<>]", re.IGNORECASE)
_WHOLE = re.compile(r"\ball (?:randomi[sz]ed|patients|subjects)|overall (?:pop|study)|\bITT\b|intent", re.IGNORECASE)
_MEASURE = re.compile(r"\b(?:[Rr]atios?|[Dd]ifferences?|CI|HR|RR)\b")
# "Events / 1000 patient years", "(n = 24)", "Primary efficacy measure"; not "Mean age ≥ 65"
_NO_GROUP = re.compile(
    r"(?!.*[≥≤<>])(?:\W*(?:n\b|$)|.*\b(?:events|patient[- ]years|rates?|mean|change|incidence|number|measure|"
    r"end ?point|placebo)\b)",
    re.IGNORECASE,
)
_ESTIMATE = re.compile(r"^[^|]*(?:p-?value|hazard ratio|\bHR\b|difference)[^|]*\|.*\d", re.IGNORECASE)
_DESCRIPTION = ("outcome", "intervention", "comparator", "population", "column", "measure", "time_frame")


class ResultTable(Struct):
    caption: Statement | None
    study_name: str | None
    enrolled: Statement | None  # the words that say whom that study enrolled, with their number as `enrollment`
    effects: list[Statement]
    not_shown: int
    starts_late: bool  # an estimate that was not read, perhaps the main one, stands above the first


def result_table(cite: Citations, block: Row, effects: list[Row], is_label: bool) -> ResultTable:
    caption_block = cite.caption(block)
    caption = cite.block(caption_block) if caption_block else None
    title = caption["quote"] if caption else ""
    trial = trial_of_table(cite, block) if is_label else None
    name, enrolled = (trial.name, trial.enrolled) if trial else (None, None)
    of_table = {"study_name": name, "may_be_subgroup": bool(_NARROWING.search(title) and not _WHOLE.search(title))}
    header = cite.block(block)["quote"].split("\n")[: cite.header_rows(block)]
    named = [row | of_table | {"column": narrowing_column(header, row)} for row in effects if row["outcome"]]
    # A table may repeat an outcome for subgroups, under headings that the rules did not attach.
    alike = Counter(map(_description, named))
    shown = [cite.fact(row, is_ambiguous=alike[_description(row)] > 1) for row in named[:_ROWS]]
    above = cite.text(block["doc_id"])[block["start_char"] : shown[0]["start_char"]] if shown else ""
    starts_late = any(map(_ESTIMATE.match, above.split("\n")[len(header) : -1]))
    return ResultTable(caption, name, enrolled, shown, len(effects) - len(shown), starts_late)


def narrowing_column(header: list[str], effect: Row) -> str | None:
    """A heading that spans the arms' own and narrows their patients."""
    cells = effect["quote"].partition("\n")[0].split(CELL_SEPARATOR)
    places = [
        at
        for at, cell in enumerate(cells)
        if at and cell.startswith(effect["value_text"]) and (effect["ci_low_text"] or "") in cell
    ]
    if len(places) != 1 or len(header) < 2:
        return None
    for line in header:
        heading = _spanning(line, places[0])
        if heading and _NO_GROUP.match(heading):
            continue
        if heading and not (_WHOLE.search(heading) or _MEASURE.search(heading) or _names_an_arm(heading, effect)):
            return heading
    return None


def _spanning(line: str, place: int) -> str | None:
    """A cell that spans is followed by empty ones."""
    headings = [cell.strip() for cell in line.split(CELL_SEPARATOR)]
    start = next((at for at in range(min(place, len(headings) - 2), 0, -1) if headings[at]), 0)
    spanned = headings[start + 1 : max(place, start + 1) + 1]
    return headings[start] if start and not any(spanned) else None


def _names_an_arm(heading: str, effect: Row) -> bool:
    return any(arm in heading or heading in arm for arm in effect["arms"])


def _description(row: Row) -> tuple[str | None, ...]:
    return tuple(row[name] for name in _DESCRIPTION)
