"""Who a registered trial's patients were, beyond the conditions that it lists."""

import re
from collections import Counter

from briefing.citations import Statement
from briefing.grouping import grouped
from briefing.scope import PROFILED, Scope
from briefing.sections.limits import is_binding
from briefing.sources.trial import Trial
from retrieval.rows import Row

_ENTRY_LIMITS = 2
# Proof that the organs can bear a drug, which says nothing of who the patients were.
_ROUTINE = re.compile(
    r"neutrophil|platelet|^ha?emoglobin$|bilirubin|leukocyte|white blood|transferase|\bQT", re.IGNORECASE
)


def usual_tests(scope: Scope) -> Counter[str]:
    """What most of the topic's trials select their patients by is what tells those patients apart."""
    usual: Counter[str] = Counter()
    for limits in scope.by_document("thresholds", scope.trials[:PROFILED] + scope.shown[PROFILED:]).values():
        usual.update({row["concept_id"] for row in limits if row["kind"] == "inclusion"})
    return usual


def history_and_criteria(scope: Scope, trial: Trial) -> tuple[Statement | None, Statement | None]:
    """A record's conditions often leave out what defined its patients, such as a disease that they also had."""
    criteria = scope.rows("criteria", trial.doc_id)
    inclusions = [row for row in criteria if row["kind"] == "inclusion" and not row["flags"]]
    # Age and sex are fields of their own, apart from the criteria's text.
    if not (written := [row for row in inclusions if row["locator"].endswith("Criteria")]):
        return None, None
    start = written[0]["start_char"]
    exclusion_starts = (row["start_char"] for row in criteria if row["kind"] == "exclusion")
    limit = min((each for each in exclusion_starts if each > start), default=written[-1]["end_char"])
    end = max(row["end_char"] for row in written if row["end_char"] <= limit)
    diseases = (row for row in written if row["category"] == "medical_history" and row["assertion"] != "ABSENT")
    history = next((row for row in diseases if row["depth"] == 1), None)
    return history and scope.cite.fact(history), scope.cite.span(trial.doc_id, start, end)


def entry_limits(scope: Scope, trial: Trial, usual: Counter[str]) -> list[Statement]:
    """Only limits that everyone had to meet: a trial's only one on that test, and no alternative to another."""
    criteria = {row["fact_id"]: row for row in scope.rows("criteria", trial.doc_id)}
    limits = [row for row in scope.rows("thresholds", trial.doc_id) if row["kind"] == "inclusion" and row["concept_id"]]
    sole = [rows[0] for rows in grouped(limits, lambda row: row["concept_id"]).values() if len(rows) == 1]
    binding = [
        row for row in sole if row["criterion_id"] in criteria and is_binding(row, criteria[row["criterion_id"]])
    ]
    telling = [row for row in binding if _tells_patients_apart(scope, row)]
    telling.sort(key=lambda row: -usual[row["concept_id"]])
    return [scope.cite.fact(row) for row in telling[:_ENTRY_LIMITS]]


def _tells_patients_apart(scope: Scope, limit: Row) -> bool:
    test = scope.snapshot.catalog.get(limit["concept_id"])
    return bool(test and test.family == "lab" and not _ROUTINE.search(test.label) and "ULN" not in limit["unit"])
