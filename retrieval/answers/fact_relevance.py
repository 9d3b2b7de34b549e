"""How well the rows of one span answer a question about their trial."""

import re
from collections.abc import Sequence

from retrieval.answers.question import Question, Term
from retrieval.answers.vocabulary import stems
from retrieval.rows import Row

# The columns that say what a row is about, and those that only qualify it.
COLUMNS = {
    "effects": (("outcome", "analysis_label"), ("subgroup", "arms", "time_frame", "population")),
    "arm_results": (("outcome", "class", "category"), ("subgroup", "arm", "time_frame", "population")),
    "adverse_events": (("term",), ("organ_system", "arm")),
    "criteria": (("quote",), ()),
    "doses": (("drug", "quote"), ("population",)),
}
_COMPOSITE = re.compile(
    r"composite|\bMACE\b|major adverse|(?:death|mortality)\)?,? (?:or|and) | or (?:\w+[ -]){0,2}(?:death|mortality)",
    re.IGNORECASE,
)
# A term outweighs all the rest, which order the rows that have the same terms.
_TERM = 10.0
_PRIMARY = 3.0
_PART_OF_COMPOSITE = _UNASKED_SUBGROUP = 4.0
_TOTAL = 2.0
_NO_ESTIMATE = 2.0
_WORD, _MOST_WORDS = 0.1, 25  # a shorter name is nearer to what was asked


def relevance(view: str, rows: list[Row], terms: Sequence[Term], about: str, question: Question) -> float | None:
    """None unless every term is in the rows, or is a setting that is in `about`: the trial's title and conditions."""
    naming, qualifying = (
        stems(" ; ".join(dict.fromkeys(str(row[column] or "") for row in rows for column in columns)))
        for columns in COLUMNS[view]
    )
    if view != "criteria":
        terms = [term for term in terms if not (term.is_setting and term.found_in(about))]
    named = [term for term in terms if term.found_in(naming)]
    others = [term for term in terms if term not in named]
    if not all(term.found_in(qualifying) for term in others):
        return None
    if view in ("effects", "arm_results"):
        result = _of_result(rows[0], COLUMNS[view][0], named, others, question)
        return result if result is None else result + _TERM * sum(term.found_in(naming) for term in named)
    if terms and not named and view != "doses":
        return None
    score = _TERM * sum(term.found_in(naming) for term in named)
    return score + _of_event(rows, naming, bool(named)) if view == "adverse_events" else score


def _of_event(rows: list[Row], naming: str, is_named: bool) -> float:
    """Totals, then the plainest term, then the commonest."""
    affected, at_risk = (sum(int(row[column] or 0) for row in rows) for column in ("affected", "at_risk"))
    common = affected / (1 + at_risk)
    return common + _TOTAL if rows[0]["is_aggregate"] else common - _WORD * len(naming.split()) * is_named


def _of_result(
    row: Row, columns: Sequence[str], named: list[Term], others: list[Term], question: Question
) -> float | None:
    in_subgroup = sum(term.found_in(stems(row["subgroup"] or "")) for term in others)
    is_primary = row["outcome_type"] == "primary"
    if not (named or is_primary or in_subgroup or question.asks("secondary outcome")):
        return None
    score = _TERM * in_subgroup + _PRIMARY * is_primary - _NO_ESTIMATE * (row["value"] is None)
    score -= _UNASKED_SUBGROUP * bool(row["subgroup"] and not in_subgroup)
    if not named:
        return float(score)
    names = [name for column in columns if (name := row[column]) and all(t.found_in(stems(name)) for t in named)]
    name = min(names, key=len, default=row["outcome"])
    is_part = bool(_COMPOSITE.search(name)) and not _COMPOSITE.search(question.text)
    return float(score - _PART_OF_COMPOSITE * is_part - _WORD * min(len(name.split()), _MOST_WORDS))
