"""The outcome that each row of a results table belongs to, read from its label and the titles above it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from extraction.arm_values.entries import Entry
from extraction.arm_values.forms import form_of, without_form
from extraction.arm_values.headings import TOTAL, VISIT, is_comparison, without_size
from extraction.arm_values.printed import read_cell
from extraction.arm_values.results.measures import unit_of
from ontology.word_lists import entries

_WORD = re.compile(r"[^\W\d_]{2,}|[A-Z]\w")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_UNIT_AFTER_COMMA = re.compile(r", \S*/\S*$")
_NEEDS_TITLE = re.compile(r"(?:duration|survival|response)(?: in \w+|,? \(?\w+s\)?)?", re.IGNORECASE)
_WHO = re.compile(r"(?:number of|(?:patients|subjects) with) .{0,30}(?:responders|measurable|evaluable)", re.IGNORECASE)
# "<50% of the body", "with a score over 4", "Before counselling"
_LEVEL = re.compile(r"[<>≤≥=]|[0-9.]+ ?(?:[-–]|to) ?[0-9]|(?i:with(?:out)?|before|after|at|upon|study(?= \S*[0-9])) ")
_UNIT_ONLY = re.compile(r"(?:duration )?\(?(?:in )?(?:day|week|month|year)s\)?", re.IGNORECASE)
# Indentation is lost, so a section can end unseen. A title surely heads two outcomes, and an endpoint its parts.
_MOST_OUTCOMES, _MOST_PARTS = 2, 4
_NO_OUTCOME = entries("row_words.txt", Path(__file__).parent)
# The endpoints of cancer trials follow one another without a title between them.
_ENDPOINT = re.compile(
    r"(?P<duration>duration of (?:\w+ )?response|response duration|\bDOR\b)"
    r"|(?P<response>(?:overall|objective) response|\bORR\b)"
    r"|(?P<progression>progression[- ‑]free|\bPFS\b)|(?P<survival>overall survival|\bOS\b)|(?P<time>\btime to)",
    re.IGNORECASE,
)


class Outcome(NamedTuple):
    name: str
    class_title: str | None
    category: str | None
    visit: str | None
    above: str  # the title that governs the row, as printed


def outcomes_of(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Outcome]]:
    """Leaves out the rows whose outcome the table itself does not name."""
    section = subtitle = ""
    outcomes: set[str] = set()  # those of the section so far
    is_interrupted = False  # "Day 90" after a section's own outcomes may open another section
    is_compared = False  # a hazard ratio or a p-value may close the section that it follows
    # What tells two sections of one title apart stands above them, where it is not followed.
    titles = Counter(entry.labels[-1] for entry in entries if entry.is_title)
    for entry in entries:
        *outer, label = entry.labels
        if is_comparison(label) and not entry.is_title:
            is_compared = True
        elif entry.is_title and not is_comparison(label) and (not _names_outcome(label) or _WHO.match(label)):
            subtitle, is_interrupted = label, bool(outcomes)
        elif entry.is_title:
            section, subtitle, is_compared = label, "", False
            outcomes, is_interrupted = set(), False
        else:
            if _names_outcome(label) and not outer:
                section, is_interrupted = "" if is_interrupted else section, False
                is_endpoint = _endpoint(label)
                if _leaves(section, label) or (is_compared and (is_endpoint or not section)):
                    section, subtitle, is_compared, outcomes = label if is_endpoint else "", "", False, set()
                elif is_compared:
                    continue
            outcomes.update(filter(_names_outcome, entry.labels[:1]))
            if section and len(outcomes) > (_MOST_PARTS if _endpoint(section) else _MOST_OUTCOMES):
                continue
            if not (section or outer) and TOTAL.fullmatch(_plain(label)):
                return  # "Overall" under no title: the rows are subgroups, and only the caption says of what
            if entry.printed and titles[section] < 2 and (outcome := _outcome(section, subtitle, *outer, label)):
                yield entry, outcome


def _leaves(section: str, label: str) -> bool:
    """A row that is another endpoint, or says for itself what its numbers are, is no longer under the title."""
    above, own = _endpoint(section), _endpoint(label)
    if own and (not above or above != own):
        return bool(above) or not section
    forms = form_of(section), form_of(label)
    if forms[0].share and unit_of(label) and not above:
        return True  # a length of stay is no percentage
    return all(form.average or form.share == "count_percent" for form in forms) and not above


@lru_cache(maxsize=16)  # for each arm of a row
def _outcome(*headings: str) -> Outcome | None:
    """`headings` run from the outermost to the row's own label."""
    titles = list(dict.fromkeys(filter(None, headings)))
    if any(is_comparison(title) or ((value := read_cell(title)) and value.second) for title in titles):
        return None
    names: list[str] = []
    levels, visits = [], []
    for title in titles:
        if VISIT.fullmatch(plain := _plain(title)):
            visits.append(plain)
        elif (
            _names_outcome(title)
            and not (names and _NEEDS_TITLE.fullmatch(plain))
            and not (title != titles[-1] and _WHO.match(title) and names)
        ):
            names.append(plain)
        elif plain and not _UNIT_ONLY.fullmatch(plain):
            levels.append(plain)
    if not names:
        return None
    *names, name = dict.fromkeys(names)
    return Outcome(
        name, "; ".join(names) or None, "; ".join(levels) or None, " ".join(visits) or None, "; ".join(titles[:-1])
    )


@lru_cache(maxsize=1 << 10)
def _endpoint(label: str) -> str | None:
    return found.lastgroup if (found := _ENDPOINT.search(label)) else None


def _plain(label: str) -> str:
    return without_form(without_size(label)).removeprefix("of ")


@lru_cache(maxsize=1 << 13)
def _names_outcome(label: str) -> bool:
    """Not so "Median (months)", "Week 12", "Change from baseline", "Male" or "None"."""
    if _LEVEL.match(label) or label.endswith((" study", " trial")):
        return False
    words = _WORD.findall(_UNIT_AFTER_COMMA.sub("", _IN_BRACKETS.sub(" ", plain := _plain(label))))
    return not VISIT.fullmatch(plain) and any(
        word.lower().removesuffix("s") not in _NO_OUTCOME and word.lower() not in _NO_OUTCOME for word in words
    )
