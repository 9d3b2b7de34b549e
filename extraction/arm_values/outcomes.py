"""The outcome that each row of a results table belongs to, read from its label and the titles above it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from extraction.arm_values.entries import Entry
from extraction.arm_values.forms import form_of, without_form
from extraction.arm_values.headings import COMPARISON, VISIT, without_size
from extraction.arm_values.printed import read_cell
from schemas.word_lists import word_list

_WORD = re.compile(r"[^\W\d_]{2,}|[A-Z]\w")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_UNIT_AFTER_COMMA = re.compile(r", \S*/\S*$")
_NEEDS_TITLE = re.compile(r"(?:duration|survival|response)(?: in \w+|,? \(?\w+s\)?)?", re.IGNORECASE)
_WHO = re.compile(r"(?:number of|(?:patients|subjects) with) .{0,30}(?:responders|measurable|evaluable)", re.IGNORECASE)
_BY_SUBGROUP = re.compile(
    r"(?:rates?|response)\b.{0,40}\b(?:subgroups|by (?!treatment|group|arm|study|(?-i:[A-Z]{3})|invest|indep|blind))",
    re.IGNORECASE,
)
_NO_OUTCOME = word_list(__package__, "row_words.txt")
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


def outcomes_of(entries: Sequence[Entry], caption: str) -> Iterator[tuple[Entry, Outcome]]:
    """The caption names the outcome only until something in the table does."""
    fallback = caption
    section = subtitle = ""
    is_compared = False  # a hazard ratio or a p-value closes the section that it follows
    for entry in entries:
        *outer, label = entry.labels
        if _names_outcome(label):
            fallback = ""
        if COMPARISON.search(label) and not entry.is_title:
            is_compared = True
        elif entry.is_title and not COMPARISON.search(label) and (not _names_outcome(label) or _WHO.match(label)):
            subtitle = label
        elif entry.is_title:
            section, subtitle, is_compared = label, "", False
        else:
            if _names_outcome(label) and not outer and (is_compared or _leaves(section, label)):
                section, subtitle, is_compared = label if _ENDPOINT.search(label) else "", "", False
            if entry.printed and (outcome := _outcome([section, subtitle, *outer, label], fallback)):
                yield entry, _under_caption(outcome, caption) if _BY_SUBGROUP.search(caption) else outcome


def _under_caption(outcome: Outcome, caption: str) -> Outcome:
    """In a table of subgroups the rows say who, and the caption what."""
    titles = [title for title in (outcome.class_title, outcome.name) if title and title != caption]
    return outcome._replace(name=caption, class_title="; ".join(titles) or None)


def _leaves(section: str, label: str) -> bool:
    """A row that is another endpoint, or says for itself what its numbers are, is no longer under the title."""
    above, own = _ENDPOINT.search(section), _ENDPOINT.search(label)
    if own and (not above or above.lastgroup != own.lastgroup):
        return bool(above) or not section
    forms = form_of(section), form_of(label)
    return all(form.average or form.share == "count_percent" for form in forms) and not above


def _outcome(titles: Sequence[str], fallback: str) -> Outcome | None:
    """`titles` run from the outermost to the row's own label."""
    titles = list(dict.fromkeys(filter(None, titles)))
    if any(COMPARISON.search(title) or ((value := read_cell(title)) and value.second) for title in titles):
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
        elif plain:
            levels.append(plain)
    if not (name := names.pop() if names else fallback):
        return None
    return Outcome(
        name, "; ".join(names) or None, "; ".join(levels) or None, " ".join(visits) or None, "; ".join(titles[:-1])
    )


def _plain(label: str) -> str:
    return without_form(without_size(label)).removeprefix("of ")


@lru_cache(maxsize=1 << 13)
def _names_outcome(label: str) -> bool:
    """Not so "Median (months)", "Week 12", "Change from baseline", "Male" or "None"."""
    if label.startswith(("With ", "Without ")):
        return False
    words = _WORD.findall(_UNIT_AFTER_COMMA.sub("", _IN_BRACKETS.sub(" ", plain := _plain(label))))
    return not VISIT.fullmatch(plain) and any(
        word.lower().removesuffix("s") not in _NO_OUTCOME and word.lower() not in _NO_OUTCOME for word in words
    )
