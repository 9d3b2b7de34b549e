"""Whom the trials took in and kept out: their commonest limits, and what their exclusions name."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import grouped
from briefing.layout import Block, Cell, Cite, Heading, Section, Table, folded, joined, note, say
from briefing.outcome_kinds import DATA
from briefing.scope import PROFILED, Scope
from briefing.sections.limits import is_plain
from briefing.sections.tallies import Tally, examples, tally
from ontology import word_lists
from retrieval.rows import Between, Row
from schemas.concepts import FINDINGS

_SUBJECTS = 14
_LIMITS = 4
_EXCLUSIONS = 20
_ROUTINE = re.compile("allerg|hypersensitiv", re.IGNORECASE)  # every trial excludes those allergic to its drug
_REGISTERED_AGE = ("Minimum age", "Maximum age")  # the registry's own fields, which the criteria mostly repeat
_EXCLUDABLE = FINDINGS | {"procedure", "device"}


class Limit(Struct):
    subject: str
    kind: str
    trials: int
    variants: list[Tally]


class Eligibility(Struct):
    trials: int
    limits: list[Limit]
    exclusions: list[Tally]  # each example is the criterion


def gather(scope: Scope) -> Eligibility:
    trials = scope.trials[:PROFILED]
    thresholds, criteria = scope.by_document("thresholds", trials), scope.by_document("criteria", trials)
    by_id = {row["fact_id"]: row for rows in criteria.values() for row in rows}
    usable = [
        row
        for trial in trials
        for row in thresholds[trial.doc_id]
        if row["concept_id"] or row["limit_text"].startswith(_REGISTERED_AGE)
        if row["criterion_id"] in by_id and is_plain(row, by_id[row["criterion_id"]])
    ]
    limits = [
        Limit(
            scope.label_of(rows[0]["concept_id"]) or "age",
            kind,
            len({row["doc_id"] for row in rows}),
            tally(scope.cite, ((phrases.limit(row), row) for row in rows), _LIMITS),
        )
        for (_, kind), rows in grouped(usable, lambda row: (row["concept_id"], row["kind"])).items()
    ]
    limits.sort(key=lambda limit: -limit.trials)
    excluded = (each for trial in trials for each in _excluded(scope, trial.doc_id, criteria[trial.doc_id]))
    return Eligibility(len(trials), limits[:_SUBJECTS], tally(scope.cite, excluded, _EXCLUSIONS))


def _excluded(scope: Scope, doc_id: str, criteria: list[Row]) -> Iterator[tuple[str, Statement]]:
    """The topic's own condition is left out: what is excluded is some form of it, which its name does not say."""
    if not (rows := [row for row in criteria if row["kind"] == "exclusion" and not row["flags"]]):
        return
    yield from ((name, row) for row in rows for name, cue in _groups() if cue.search(row["quote"]))
    own = frozenset().union(*(each.concepts for each in scope.topic.required))
    starts, within = [row["start_char"] for row in rows], Between(rows[0]["start_char"], rows[-1]["end_char"])
    columns = ("start_char", "concept_id", "family", "assertion")
    for mention in scope.snapshot.select("mentions", columns, doc_id=doc_id, start_char=within):
        criterion = rows[bisect_right(starts, mention["start_char"]) - 1]
        is_said = mention["assertion"] != "negated" and mention["start_char"] < criterion["end_char"]
        is_other = mention["family"] in _EXCLUDABLE and mention["concept_id"] not in own
        if is_said and is_other and (label := scope.label_of(mention["concept_id"])) and not _ROUTINE.search(label):
            yield label, criterion


@cache
def _groups() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(cue, re.IGNORECASE)) for name, cue in word_lists.rows("excluded_groups.tsv", DATA)]


def lay_out(found: Eligibility) -> Section:
    if not (found.limits or found.exclusions):
        return Section("eligibility", "Eligibility", [say("No registered trial in the corpus gives criteria.")])
    limits: list[list[Cell]] = [
        [
            [limit.subject],
            ["To enter" if limit.kind == "inclusion" else "Excluded if"],
            [str(limit.trials)],
            joined((Cite(f"{each.name} ({each.sources})", each.examples[0]) for each in limit.variants), " · "),
        ]
        for limit in found.limits
    ]
    named: list[list[Cell]] = [
        [[each.name], [str(each.sources)], examples(each.examples, each.sources)] for each in found.exclusions
    ]
    blocks: list[Block] = [
        note(
            f"Counted in {phrases.counted(found.trials, 'registered trial')}. "
            "A criterion may hold only for some patients or for a time, such as a recent stroke: open it to see."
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
