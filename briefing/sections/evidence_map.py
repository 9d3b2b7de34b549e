"""Interventions by outcomes: how much evidence there is, and of which kind."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Block, Cell, Cite, Fold, Link, Section, Table, aside, caution, line, note, say, source_of
from briefing.outcome_kinds import OTHER
from briefing.scope import Scope
from briefing.sections.accounts import Account
from briefing.sources.trials import Trial
from briefing.topic import TREATMENTS
from retrieval.rows import Between

Kind = Literal["compared", "values", "extracted", "planned"]

KINDS: dict[Kind, tuple[str, str]] = {
    "compared": ("●", "trials with a registered comparison"),
    "values": ("◐", "trials with values by arm only"),
    "extracted": ("◆", "studies in papers and labels"),
    "planned": ("○", "trials that plan it and have no results"),
}
_INTERVENTIONS = 8
_OUTCOMES = 9
_ROWS = 6

Entry = tuple[str, str, Kind, Statement]  # intervention, kind of outcome


class MapCell(Struct):
    intervention: str
    outcome: str
    counts: dict[Kind, int]
    rows: list[Statement]  # one for each of the first studies, with its kind as `evidence`


class EvidenceMap(Struct):
    interventions: list[str]
    outcomes: list[str]
    cells: list[MapCell]
    interventions_not_shown: int
    outcomes_not_shown: int


def gather(scope: Scope, accounts: list[Account]) -> EvidenceMap:
    tested = [
        (name, trial) for trial in scope.trials for name in dict.fromkeys(map(scope.treatment_name, trial.tested))
    ]
    by_name = grouped(tested, lambda each: each[0].casefold()).values()
    ranked = sorted(by_name, key=lambda own: -sum(3 if trial.study["has_results"] else 1 for _, trial in own))
    entries = [
        entry for own in ranked[:_INTERVENTIONS] for _, trial in own for entry in _of_trial(scope, own[0][0], trial)
    ]
    entries += _of_accounts(scope, accounts)
    # A study counts once in a cell, by the best that it has.
    entries.sort(key=lambda entry: list(KINDS).index(entry[2]))
    entries = firsts(entries, lambda entry: (*entry[:2], entry[3]["doc_id"], entry[3].get("study_name")))
    weights: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for entry in entries:
        for weight, name in zip(weights, entry[:2], strict=True):
            weight[name] += (1 if entry[2] == "planned" else 3) * (name != OTHER)
    rows, columns = (
        [name for name, count in weight.most_common(most) if count]
        for weight, most in zip(weights, (_INTERVENTIONS, _OUTCOMES), strict=True)
    )
    cells = [
        MapCell(
            *key,
            dict(Counter(entry[2] for entry in own)),
            [scope.cite.fact(row, evidence=kind) for _, _, kind, row in own[:_ROWS]],
        )
        for key, own in grouped(entries, lambda entry: entry[:2]).items()
        if key[0] in rows and key[1] in columns
    ]
    return EvidenceMap(
        rows, columns, cells, len(ranked[_INTERVENTIONS:]) + len(weights[0]) - len(rows), len(weights[1]) - len(columns)
    )


def _of_trial(scope: Scope, name: str, trial: Trial) -> Iterator[Entry]:
    if trial.study_id in scope.under_retraction:
        return
    if trial.study["has_results"]:
        own = trial.narrowed([row for row in trial.tested if scope.treatment_name(row).casefold() == name.casefold()])
        effects = [row for row in scope.effects(trial) if len(row["arms"]) > 1 and own.concerns(row["arms"])]
        for row in sorted(effects, key=lambda row: (bool(row["subgroup"]), row["value"] is None)):
            yield name, scope.outcome_kind(row["outcome"]), "compared", row
    for row in scope.snapshot.scan("pico", doc_id=trial.doc_id, element="outcome"):
        yield name, scope.outcome_kind(row["quote"]), "values" if trial.study["has_results"] else "planned", row


def _of_accounts(scope: Scope, accounts: list[Account]) -> Iterator[Entry]:
    for account in accounts:
        document = scope.cite.document(account.doc_id)
        names = [
            name
            for row in scope.snapshot.select(
                "mentions",
                ["concept_id", "family"],
                doc_id=account.doc_id,
                start_char=Between(0, len(document["title"] or "")),
            )
            if (
                row["concept_id"] in scope.topic.treatment_concepts
                or (not scope.topic.treatments and row["family"] in TREATMENTS)
            )
            if (name := scope.label_of(row["concept_id"]))
        ]
        rows = [row for table in account.tables for row in table.effects] + [each.result for each in account.narratives]
        for row in (*rows, *([] if account.narratives else account.sentences)):
            if names and row["outcome"] and account.kind != "review":
                yield names[0], scope.outcome_kind(row["outcome"]), "extracted", row


def lay_out(found: EvidenceMap) -> Section:
    if not found.cells:
        return Section(
            "map", "Evidence map", [say("No source in the corpus ties an intervention to an outcome on this topic.")]
        )
    places = {(cell.intervention, cell.outcome): (f"map-{at}", cell) for at, cell in enumerate(found.cells, 1)}
    grid: list[list[Cell]] = [
        [[name], *(_cell(*places[name, outcome]) if (name, outcome) in places else ["–"] for outcome in found.outcomes)]
        for name in found.interventions
    ]
    counts = {"rarer intervention": found.interventions_not_shown, "rarer outcome": found.outcomes_not_shown}
    rarer = phrases.listed([phrases.counted(count, noun) for noun, count in counts.items() if count])
    left_out = f" Not shown: {rarer}." if rarer else ""
    blocks: list[Block] = [
        Table("Evidence map", ["Intervention", *found.outcomes], grid, "map"),
        note(
            "; ".join(f"{sign} {meaning}" for sign, meaning in KINDS.values())
            + ". The map shows amount, not direction or quality."
            + left_out
        ),
        Fold(
            "The rows behind each cell",
            [
                _rows(*places[key])
                for name in found.interventions
                for outcome in found.outcomes
                if (key := (name, outcome)) in places
            ],
        ),
    ]
    return Section("map", "Evidence map", blocks)


def _cell(target: str, cell: MapCell) -> Cell:
    return [Link(" ".join(f"{KINDS[kind][0]}{count}" for kind, count in cell.counts.items()), target)]


def _rows(target: str, cell: MapCell) -> Fold:
    rows: list[list[Cell]] = []
    for row in cell.rows:
        study: Cell = [source_of(row), aside(row.get("study_name") or "")]
        if row["evidence"] in ("compared", "extracted"):
            result: Cell = [
                Cite(phrases.numbers(row), row),
                *map(caution, phrases.marks(row)),
                aside(phrases.comparison(row)),
            ]
            rows.append(
                [
                    study,
                    [phrases.opening(row["outcome"]), aside(phrases.short_analysis(row) or "")],
                    result,
                ]
            )
        else:
            rows.append(
                [
                    study,
                    [Cite(phrases.opening(row["quote"]), row)],
                    [line("Values by arm" if row["evidence"] == "values" else "No results")],
                ]
            )
    title = f"{cell.intervention}: {cell.outcome.lower()}"
    blocks: list[Block] = [Table(title, ["Study", "Outcome", "Result"], rows)]
    if more := sum(cell.counts.values()) - len(rows):
        blocks.append(note(f"And {phrases.counted(more, 'more study', 'more studies')}."))
    return Fold(title, blocks, target)
