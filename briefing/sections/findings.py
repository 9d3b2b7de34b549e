"""Which of a registered trial's primary results speak for it on the first screen."""

import re

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.sections.results import PrimaryOutcome, TrialResults

_RESULTS = 3
_COMPARISONS = 6  # of one outcome
_BEFORE_TREATMENT = re.compile(
    r"(?:^|, )(?:at )?(?:baseline|screening|pre-?(?:treatment|dose|intervention))(?: vi\w+| values?)?"
    r"(?: \([^()]*\))?$",
    re.IGNORECASE,
)


class Finding(Struct):
    outcome: str
    effect: Statement | None  # None where there are only values by arm
    arm_results: list[Statement] = []
    needs_label: bool = False  # its outcome has other analyses of the same arms
    is_analysed: bool = True  # the record has an analysis of its outcome, if not one that can stand here


def main_findings(trial: TrialResults) -> tuple[list[Finding], int]:
    """Those to show, and how many there are besides.

    An outcome's doses or time points are shown together or not at all, since the first alone may be the only good one.
    """
    outcomes = sorted(trial.primary_outcomes, key=lambda outcome: bool(outcome.subgroup))
    # Values by arm stand in only where no arms are compared.
    compared = [outcome for outcome in outcomes if any(row["arms"][1:] for row in _estimates(outcome))]
    chosen: list[Finding] = []
    for outcome in compared or outcomes:
        findings = _findings(outcome)
        if len(chosen) + len(findings) <= _RESULTS:
            chosen += findings
        elif not chosen and _estimates(outcome):
            chosen += findings[:_COMPARISONS]
    total = sum(len(_estimates(each) or _lines(each) or each.effects) + each.not_shown for each in outcomes)
    return chosen, total + trial.outcomes_not_shown - len(chosen)


def _findings(outcome: PrimaryOutcome) -> list[Finding]:
    if estimates := _estimates(outcome):
        # Later analyses of the same arms are the outcome's components, other time points or other models.
        by_arms = grouped(estimates, lambda row: frozenset(row["arms"])).values()
        comparing = [rows for rows in by_arms if rows[0]["arms"][1:]] or by_arms
        return [finding for rows in comparing for finding in _first_analysis(outcome, rows)]
    if not (lines := _lines(outcome)):
        tests = firsts(outcome.effects, lambda row: frozenset(row["arms"]))
        return [Finding(outcome.outcome, row, needs_label=len(outcome.effects) > 1) for row in tests]
    test = outcome.effects[0] if len(outcome.effects) == 1 and len(lines) == 1 else None
    results = [cells for cells in lines if not _is_before_treatment(cells[0])]
    return [Finding(outcome.outcome, test, cells, is_analysed=outcome.is_analysed) for cells in results]


def _first_analysis(outcome: PrimaryOutcome, analyses: list[Statement]) -> list[Finding]:
    """With the test of superiority that followed, if it was a test against a margin."""
    first, *later = analyses
    superior = [row for row in later if row["hypothesis"] == "superiority" and row["value"] == first["value"]]
    kept = [first, *superior[:1]] if phrases.margin_test(first) else [first]
    return [Finding(outcome.outcome, row, needs_label=len(analyses) > len(kept)) for row in kept]


def _estimates(outcome: PrimaryOutcome) -> list[Statement]:
    return [row for row in outcome.effects if row["value_text"]]


def _lines(outcome: PrimaryOutcome) -> list[list[Statement]]:
    return list(grouped(outcome.arm_results, lambda row: row["start_char"]).values())


def _is_before_treatment(value: Statement) -> bool:
    is_change = re.search(r"change|difference", value["outcome"], re.IGNORECASE)
    said = [value["class"], value["category"]]
    is_only_time = not is_change and _BEFORE_TREATMENT.match(value["time_frame"] or "")
    return bool(is_only_time) or any(_BEFORE_TREATMENT.search(words or "") for words in said)
