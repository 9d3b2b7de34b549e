"""Whom the trials took in and kept out: their commonest limits, and what their exclusions name."""

from msgspec import Struct

from briefing import phrases
from briefing.grouping import grouped
from briefing.layout import Block, Cell, Cite, Heading, Section, Table, aside, caution, folded, joined, line, note, say
from briefing.scope import PROFILED, Scope
from briefing.sections import exclusions
from briefing.sections.exclusions import Exclusion
from briefing.sections.limits import is_binding, is_plain, is_sufficient
from briefing.sections.tallies import Tally, tally
from retrieval.rows import Row

_SUBJECTS = 14
_LIMITS = 4
_EXAMPLES = 2
_REGISTERED_AGE = ("Minimum age", "Maximum age")  # the registry's own fields, which the criteria mostly repeat
_KINDS = {
    "inclusion": "To enter",
    "option": "To enter, with qualifiers",
    "exclusion": "Excluded if",
    "partial": "Excluded, with qualifiers",
}


class Limit(Struct):
    subject: str
    kind: str  # `option`: an inclusion that may be an alternative, or for some. `partial`: an exclusion of some
    trials: int
    variants: list[Tally]


class Eligibility(Struct):
    trials: int
    limits: list[Limit]
    exclusions: list[Exclusion]


def gather(scope: Scope) -> Eligibility:
    trials = scope.trials[:PROFILED]
    thresholds, criteria = scope.by_document("thresholds", trials), scope.by_document("criteria", trials)
    by_id = {row["fact_id"]: row for rows in criteria.values() for row in rows}
    usable = [
        row
        for trial in trials
        for row in thresholds[trial.doc_id]
        if _is_of_a_test(scope, row) or row["limit_text"].startswith(_REGISTERED_AGE)
        if row["criterion_id"] in by_id and is_plain(row, by_id[row["criterion_id"]])
    ]
    limits = [
        Limit(
            scope.label_of(rows[0]["concept_id"]) or "age",
            kind,
            len({row["doc_id"] for row in rows}),
            tally(scope.cite, ((phrases.limit(row), row) for row in rows), _LIMITS),
        )
        for (_, kind), rows in grouped(
            usable, lambda row: (row["concept_id"], _kind(row, by_id[row["criterion_id"]]))
        ).items()
    ]
    limits.sort(key=lambda limit: -limit.trials)
    return Eligibility(len(trials), limits[:_SUBJECTS], exclusions.gather(scope, trials, criteria))


def _is_of_a_test(scope: Scope, limit: Row) -> bool:
    """A limit "on pulmonary hypertension" or "on electrocardiography" is of a measure that the catalog lacks."""
    test = scope.snapshot.catalog.get(limit["concept_id"] or "")
    return bool(test and test.family == "lab")


def _kind(limit: Row, criterion: Row) -> str:
    if limit["kind"] == "exclusion":
        return "exclusion" if is_sufficient(limit, criterion) else "partial"
    is_age = limit["limit_text"].startswith(_REGISTERED_AGE)
    return "inclusion" if is_age or is_binding(limit, criterion) else "option"


def lay_out(found: Eligibility) -> Section:
    if not (found.limits or found.exclusions):
        return Section("eligibility", "Eligibility", [say("No limit or exclusion was found in a registered trial.")])
    limits: list[list[Cell]] = [
        [
            [limit.subject],
            [_KINDS[limit.kind]],
            [str(limit.trials)],
            joined((Cite(f"{each.name} ({each.sources})", each.examples[0]) for each in limit.variants), " · "),
        ]
        for limit in found.limits
    ]
    named: list[list[Cell]] = [
        [
            [each.name, *[caution("With qualifiers")] * (not each.outright)],
            [
                str(each.sources),
                aside(f"{each.sources - each.outright} with qualifiers" if 0 < each.outright < each.sources else ""),
            ],
            [line(f"{row['source_name']}: ", Cite(row["excerpt"], row)) for row in each.examples[:_EXAMPLES]],
        ]
        for each in found.exclusions
    ]
    blocks: list[Block] = [
        note(
            f"Counted in {phrases.counted(found.trials, 'registered trial')}, by rules that miss some. "
            "A qualifier may narrow a criterion, as to a recent stroke or to severe disease: open it to see."
        )
    ]
    if limits:
        blocks += folded(
            Table("Numeric limits", ["Limit on", "Kind", "Trials", "Commonest limits"], limits), 6, "limits"
        )
    if named:
        table = Table("Exclusions", ["Named in an exclusion", "Trials", "For example"], named)
        blocks += [Heading("Who was left out"), *folded(table, 6, "conditions")]
    return Section("eligibility", "Eligibility", blocks)
