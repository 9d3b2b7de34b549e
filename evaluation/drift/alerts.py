"""What in a report needs a person, each with what to look at."""

from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from statistics import fmean

from evaluation.drift.sentinels import NDCG, OVERLAP
from evaluation.figures import TOLERATED_FALL, Figure
from schemas.quality import Measurement

_FEWEST_DOCUMENTS = 20
_LEAST_LINKED = 0.8
_LEAST_OVERLAP = 0.6
_NDCG_FALL = 0.03
_MEDIAN_MOVE = 0.2
# New documents differ from older ones by chance, and a report compares some hundred pairs of means.
_COHORT_GAP, _STANDARD_ERRORS = 0.1, 4

Key = tuple[str, str, str, str]


def by_key(measurements: Sequence[Measurement]) -> dict[Key, Measurement]:
    return {(each.section, each.subject, each.name, each.cohort): each for each in measurements}


def alerts(measured: Sequence[Measurement], last: Sequence[Measurement], labels: Mapping[str, str]) -> Iterator[str]:
    now, before = by_key(measured), by_key(last)
    for each in measured:
        place = each.section, each.subject, each.name
        if said := _alert(each, now.get((*place, "older")), before.get((*place, "all")), before.get((*place, "new"))):
            yield f"{labels.get(each.subject, each.subject)}: {said}"
    # Over the queries that both reports have, since one that was added or dropped says nothing of search.
    pairs = [
        (each.value, before[key].value)
        for key, each in now.items()
        if each.name == NDCG and key in before and each.subject != "all"
    ]
    if pairs and (fall := fmean(earlier - value for value, earlier in pairs)) > _NDCG_FALL:
        yield f"search: {NDCG} fell by {fall * 100:.1f} points. Check for a change of encoder, catalog or release"
    for (section, subject, name, cohort), earlier in before.items():
        if (section, name, cohort) == ("source", "documents", "all") and earlier.value >= _FEWEST_DOCUMENTS:
            left = now[key].value if (key := (section, subject, name, cohort)) in now else 0
            if left < earlier.value * (1 - TOLERATED_FALL):
                yield f"{subject}: {earlier.cases:,} documents became {left:,.0f}. See `med status` and `med rejected`"


def _alert(each: Measurement, older: Measurement | None, last: Measurement | None, last_new: Measurement | None) -> str:
    is_share = each.section in ("source", "condition") and each.name != "documents" and each.cases >= _FEWEST_DOCUMENTS
    if each.section == "gold" and last and _fall(each, last) > TOLERATED_FALL:
        return f"{each.name} went from {last.value:.3f} to {each.value:.3f}. Check for a change of catalog or release"
    if is_share and each.cohort == "older" and last and _fall(each, last) > TOLERATED_FALL + _departed(each, last):
        return (
            f"“{each.name}” went from {last.value:.1%} to {each.value:.1%} on documents that have not changed. "
            "The view `activities` shows which stage or catalog did"
        )
    if (
        is_share
        and each.cohort == "new"
        and older
        and all(_is_below(each, other) for other in (older, last_new) if other)
    ):
        return (
            f"“{each.name}” is {each.value:.1%} in {each.cases:,} new documents and {older.value:.1%} in older ones. "
            "The source's format or subject may have changed; read some of them"
        )
    if (
        is_share
        and (each.subject, each.name, each.cohort) == ("all", "mentions linked", "all")
        and each.value < _LEAST_LINKED
    ):
        return f"only {each.value:.1%} of mentions are linked. Load a vocabulary, or run `med review --queue links`"
    if (
        each.section == "hazard ratios"
        and each.cohort == "new"
        and older
        and abs(each.value - older.value) > _MEDIAN_MOVE
    ):
        return (
            f"the median hazard ratio is {each.value:.2f} in new documents and {older.value:.2f} in older ones. "
            f"Check that they were read rightly, from `med review show {each.ids[0]}`"
        )
    if (each.subject, each.name) == ("all", OVERLAP) and each.value < _LEAST_OVERLAP:
        return (
            f"searches share only {each.value:.0%} of their documents with the report before. "
            "Check that new records, or another encoder, explain it"
        )
    if each.name == "queue changed" and each.value > (last.value if last else 0):
        return f"{each.cases:,} reviewed facts have changed at their source. Run `med review --queue changed`"
    return ""


def _fall(each: Measurement, earlier: Measurement) -> float:
    return Figure(each.name, each.value, each.cases, each.lower_is_better).fall_from(earlier.value)


def _departed(older: Measurement, last: Measurement) -> float:
    """The most that the mean can owe to documents that have since been revised or deleted."""
    return max(last.cases - older.cases, 0) / older.cases * (1 - last.value)


def _is_below(each: Measurement, other: Measurement) -> bool:
    error = sqrt(sum((one.deviation or 0) ** 2 / one.cases for one in (each, other)))
    return other.value - each.value > max(_COHORT_GAP, _STANDARD_ERRORS * error)
