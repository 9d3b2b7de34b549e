"""The outcome of an estimate in a table: a row's label, a title above it, a header or the caption."""

import re

from extraction.effects import circumstances
from extraction.effects.cells import Found
from extraction.effects.grid import Grid, Words, title
from extraction.effects.measures import names
from extraction.effects.vocabulary import EVENT, OUTCOME, PEOPLE, TIME, TREATMENT, names_nothing
from extraction.patterns import Span
from extraction.reading import Reading
from schemas.concepts import MEASURABLE

_OUTCOME_COLUMN = re.compile(r"(?i)outcome|end[- ]?point|\bevents?\b|efficacy|\bmeasure|adverse")
_PREDICTOR_COLUMN = re.compile(
    r"(?i)subgroup|population|characteristic|factor|predictor|covariate|\bstud(?:y|ies)\b|treatment|\bgroup"
)
_PREDICTOR_TABLE = re.compile(
    r"(?i)subgroup|\bfactors\b|predictors|associat|regression|(?:uni|multi)varia|characteristics"
)
# A row that gives a statistic of the outcome above it.
_STATISTIC = re.compile(
    r"(?i)\W*(?:number|no\b|n\b|#|median|mean|average|ls\b|least|adjusted|baseline|change|events?\b|deaths? ?\("
    r"|patients with|subjects with|range|9[059]|p\b|p-?value|stratified|estimate|log-rank"
    r"|(?:disease )?progressi\w+(?: disease)?(?:,| \(| or|$)|death(?:,|$)|censored|complete|partial|CR\b|PR\b"
    r"|S[DE]\b|min|%|kaplan|two-sided|2-sided|end of|final|absolute|(?:incidence )?rate per|(?:week|month"
    r"|day) [0-9]|respon(?:se|ders?)"
    r"(?: rate)?(?:,| \(|$))"
)
_ONLY_A_TIME = re.compile(rf"(?i)(?:at |over |after |through )?(?P<time>{TIME}|baseline|end of (?:treatment|study))\W*")
A_POPULATION = re.compile(
    r"(?i)\b(?:m?ITT|intent(?:ion)?[- ]to[- ]treat|per[- ]protocol|as[- ]treated|analysis set)\b"
    rf"|\w(?<!\bin)(?<!\bof)(?<!\bby)(?<!\bthe) (?:population|subgroup|cohort)\b|^all {PEOPLE.pattern}"
)
# The labels of studies, arms, strata and analyses.
_NO_OUTCOME = re.compile(
    r"(?i)\bvs\b|versus|^(?:study|trial|prior|stratified|age|group|placebo|regardless|restricted|subgroup)\b"
    r"|^[<>≤≥0-9. -]+(?:y\w*|mg\S*)?$"
)
_AFTER_NAME = re.compile(r" (?:for|of|in) (?P<outcome>[^(\[]{2,60})")  # Hazard ratio for death
# Risk factors for mortality among
_CAPTION_OUTCOME = re.compile(
    r"(?i)(?:factors? (?:\w+ )?(?:for|associated with)|predictors? of|\brisk of) (?P<outcome>[\w -]{3,60}?)"
    r"(?=[.,:(*]|$| (?:in|among|by|based|according|with|using|at|after|from|during|associated)\b)"
)
_FARTHEST_ROW = 12  # rows between an outcome's title and its estimate


def only_time(words: Words) -> Span | None:
    found = _ONLY_A_TIME.fullmatch(words.text)
    return (words.start + found.start("time"), words.start + found.end("time")) if found else None


def _may_be_outcome(words: Words) -> bool:
    span = title(words)
    text = words.text[: span[1] - words.start] if span else ""
    return not (names_nothing(text, "generic", "setting") or names(text) or _NO_OUTCOME.search(text))


def _is_outcome(reading: Reading, words: Words) -> bool:
    linked = any(m.family in MEASURABLE for m in reading.mentions_in(*words.span))
    return _may_be_outcome(words) and bool(
        OUTCOME.search(words.text) or (linked and not A_POPULATION.search(words.text))
    )


def _is_unknown(reading: Reading, words: Words) -> bool:
    """Not known as anything else, so that its place may make it an outcome."""
    is_treatment = TREATMENT.search(words.text) or any(m.family == "drug" for m in reading.mentions_in(*words.span))
    is_stratum = re.search(
        r"(?i)^[<>≤≥]? ?[0-9]+ |[a-z][-+]$|(?:review|assessment|model|analysis|positive|negative)$", words.text
    )
    return _may_be_outcome(words) and not (is_treatment or is_stratum or A_POPULATION.search(words.text))


def table_outcome(reading: Reading, grid: Grid, found: Found, titles: list[Words], has_arms: bool) -> Words | None:
    if found.cell.width == grid.width:
        return None  # a note at the foot
    if tail := _AFTER_NAME.match(found.label.text, found.name.end):
        named = Words(tail["outcome"], found.label.start + tail.start("outcome"))
        if (
            found.named_in != "caption"
            and (found.name.is_ratio or (found.named_in == "row" and not titles))
            and _is_outcome(reading, named)
            and EVENT.search(named.text)
        ):
            return named
    titled = [words for words in titles if _is_outcome(reading, words)]
    headed = [
        words
        for words in grid.headers(found.cell.column)
        if (not has_arms or circumstances.outcome_type(words.text.replace("Measure", "outcome")))
        and _is_outcome(reading, words)
        and not re.search(r"[<>≤≥=]", words.text)
        and not _STATISTIC.match(words.text)
    ]
    if found.named_in == "row":
        return _above(reading, grid, found, titled) if titled or not headed else headed[-1]
    corner, labels = grid.header_text(0), [label for label in grid.labels[found.row] if label != found.cell]
    are_predictors = _PREDICTOR_COLUMN.search(corner) or _PREDICTOR_TABLE.search(grid.caption.text)
    are_outcomes = (_OUTCOME_COLUMN.search(corner) and not re.search(r"(?i)subgroup|\bn ?=", corner)) or (
        not are_predictors and (has_arms or (found.name.kind in ("MD", "SMD") and not headed))
    )
    if not are_outcomes:
        return headed[-1] if len(headed) == 1 else None if headed else _in_caption(grid.caption)
    if not labels or names_nothing(labels[0].text, "generic") or (titled and _STATISTIC.match(labels[0].text)):
        return titled[-1] if titled else next((words for words in titles[-1:] if _is_unknown(reading, words)), None)
    if len(labels) > 1 and _is_outcome(reading, labels[1]) and not _STATISTIC.match(labels[1].text):
        return labels[1]
    is_named = (
        _is_unknown(reading, labels[0])
        and not titled
        and (not _STATISTIC.match(labels[0].text) or labels[0].text.count(" ") > 4)
    )
    return (
        labels[0]
        if _is_outcome(reading, labels[0]) or (is_named and (has_arms or _OUTCOME_COLUMN.search(corner)))
        else None
    )


def _above(reading: Reading, grid: Grid, found: Found, titled: list[Words]) -> Words | None:
    """The outcome of a row such as "Hazard ratio": the nearest label above that is no mere statistic."""
    for above in range(found.row - 1, max(grid.table.header_rows - 1, found.row - _FARTHEST_ROW), -1):
        label = grid.labels[above][0] if grid.labels[above] else None
        if label in titled:
            break
        if not label or _STATISTIC.match(label.text) or names(label.text) or not _may_be_outcome(label):
            continue
        if titled and not grid.values(above):
            continue
        # With values of its own and under a title, it may instead be a part of that outcome.
        if titled and not _follows_an_estimate(grid, above):
            return None
        return label if _is_outcome(reading, label) or _is_unknown(reading, label) else None
    return titled[-1] if titled else None


def _in_caption(caption: Words) -> Words | None:
    """Risk factors for mortality among participants"""
    found = _CAPTION_OUTCOME.search(caption.text)
    return (
        Words(found["outcome"], caption.start + found.start("outcome"))
        if found and " and " not in found["outcome"]
        else None
    )


def _follows_an_estimate(grid: Grid, row: int) -> bool:
    """Whether the title above has had its own estimate already."""
    first = grid.sections[row][-1] if grid.sections[row] else row
    return any(names(grid.label_text(between)) for between in range(max(first, row - _FARTHEST_ROW), row))
