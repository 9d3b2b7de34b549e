"""Interventions by outcomes: how much evidence there is, and of which kind."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from typing import Literal, NamedTuple

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Block, Cell, Cite, Fold, Link, Section, Table, aside, caution, line, note, say, source_of
from briefing.outcome_kinds import OTHER, listed_kinds
from briefing.scope import Scope
from briefing.sections.accounts import Account
from briefing.sources.trial import Trial
from briefing.topic import TREATMENTS
from retrieval.rows import Between

Kind = Literal["compared", "values", "extracted", "planned"]

KINDS: dict[Kind, tuple[str, str]] = {
    "compared": ("●", "trials with a registered comparison"),
    "values": ("◐", "trials with values by arm only"),
    "extracted": ("◆", "studies in papers and labels"),
    "planned": ("○", "trials that plan it and have no result for it"),
}
_INTERVENTIONS = 8
_OUTCOMES = 9
_ROWS = 6
_WITH_RESULTS = 3  # what a study with results counts for, beside one without


class _Entry(NamedTuple):
    intervention: str
    outcome: str  # its kind
    evidence: Kind
    row: Statement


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
    tested = _trials_by_treatment(scope)
    entries = [
        entry for name, trials in tested[:_INTERVENTIONS] for trial in trials for entry in _of_trial(scope, name, trial)
    ]
    entries += (entry for account in accounts for entry in _of_account(scope, account))
    # A study counts once in a cell, by the best that it has.
    entries.sort(key=lambda entry: list(KINDS).index(entry.evidence))
    entries = firsts(entries, lambda entry: (entry.intervention, entry.outcome, phrases.study_key(entry.row)))
    all_interventions = _by_amount(entries, lambda entry: entry.intervention)
    all_outcomes = _by_amount(entries, lambda entry: entry.outcome)
    # A kind that is named after a word in one study's title is as often wrong as right.
    studies = grouped(
        firsts(entries, lambda entry: (entry.outcome, phrases.study_key(entry.row))), lambda entry: entry.outcome
    )
    outcomes = [name for name in all_outcomes if name in listed_kinds() or (name != OTHER and studies[name][1:])][
        :_OUTCOMES
    ]
    filled = {entry.intervention for entry in entries if entry.outcome in outcomes}
    interventions = [name for name in all_interventions if name in filled][:_INTERVENTIONS]
    outcomes = [
        name for name in outcomes if any(each.intervention in interventions for each in entries if each.outcome == name)
    ]
    mapped = (entry for entry in entries if entry.intervention in interventions and entry.outcome in outcomes)
    by_cell = grouped(mapped, lambda entry: (entry.intervention, entry.outcome))
    return EvidenceMap(
        interventions,
        outcomes,
        [_map_cell(scope, own) for own in by_cell.values()],
        interventions_not_shown=len(tested[_INTERVENTIONS:]) + len(all_interventions) - len(interventions),
        outcomes_not_shown=len(all_outcomes) - len(outcomes),
    )


def _trials_by_treatment(scope: Scope) -> list[tuple[str, list[Trial]]]:
    """The most studied first."""
    pairs = [
        (name, trial)
        for trial in scope.trials
        for name in dict.fromkeys(map(scope.treatment_name, scope.treatments_of(trial)))
    ]
    groups = [
        (own[0][0], [trial for _, trial in own]) for own in grouped(pairs, lambda pair: pair[0].casefold()).values()
    ]
    return sorted(
        groups, key=lambda group: -sum(_WITH_RESULTS if each.study["has_results"] else 1 for each in group[1])
    )


def _by_amount(entries: list[_Entry], name_of: Callable[[_Entry], str]) -> list[str]:
    amounts: Counter[str] = Counter()
    for entry in entries:
        amounts[name_of(entry)] += 1 if entry.evidence == "planned" else _WITH_RESULTS
    return [name for name, _ in amounts.most_common()]


def _map_cell(scope: Scope, entries: list[_Entry]) -> MapCell:
    counts = Counter(entry.evidence for entry in entries)
    rows = [scope.cite.fact(entry.row, evidence=entry.evidence) for entry in entries[:_ROWS]]
    return MapCell(entries[0].intervention, entries[0].outcome, dict(counts), rows)


def _of_trial(scope: Scope, name: str, trial: Trial) -> Iterator[_Entry]:
    if trial.study_id in scope.under_retraction:
        return
    has_results = trial.study["has_results"]
    own = trial.narrowed([row for row in trial.tested if scope.treatment_name(row).casefold() == name.casefold()])
    if has_results:
        effects = [row for row in scope.effects(trial) if len(row["arms"]) > 1 and own.contrasts(row["arms"])]
        for row in sorted(effects, key=lambda row: (bool(row["subgroup"]), row["value"] is None)):
            yield _Entry(name, scope.outcome_kind(row["outcome"]), "compared", row)
    # A record with results still lists the outcomes that it gives no value for.
    valued = (
        scope.snapshot.select("arm_results", ["outcome", "value", "arm"], doc_id=trial.doc_id) if has_results else ()
    )
    measured = grouped((row for row in valued if row["value"] is not None), lambda row: row["outcome"])
    for row in scope.snapshot.scan("pico", doc_id=trial.doc_id, element="outcome"):
        if not (values := measured.get(row["quote"])):
            yield _Entry(name, scope.outcome_kind(row["quote"]), "planned", row)
        elif own.concerns({each["arm"] for each in values}):
            yield _Entry(name, scope.outcome_kind(row["quote"]), "values", row)


def _of_account(scope: Scope, account: Account) -> Iterator[_Entry]:
    if account.kind == "review" or not (name := _treatment_in_title(scope, account)):
        return
    rows = [row for table in account.tables for row in table.effects]
    rows += [each.result for each in account.narratives] or account.sentences
    registered = {trial.study_id for trial in scope.reported}
    for row in rows:
        # A paper's result with no arms may be another treatment's; a registered trial is already counted.
        if row["outcome"] and (account.kind == "label" or row["arms"]) and row["study_id"] not in registered:
            yield _Entry(name, scope.outcome_kind(row["outcome"]), "extracted", row)


def _treatment_in_title(scope: Scope, account: Account) -> str | None:
    title = Between(0, len(account.title or ""))
    for row in scope.snapshot.select("mentions", ["concept_id", "family"], doc_id=account.doc_id, start_char=title):
        is_ours = row["concept_id"] in scope.topic.treatment_concepts
        is_wanted = is_ours if scope.topic.treatments else row["family"] in TREATMENTS
        if is_wanted and (name := scope.label_of(row["concept_id"])):
            return name
    # A label may have been found by a brand that the catalog lacks.
    is_worded = account.kind == "label" and scope.topic.treatments and not scope.topic.treatment_concepts
    return scope.topic.treatments[0].name if is_worded else None


def lay_out(found: EvidenceMap) -> Section:
    if not found.cells:
        return Section(
            "map",
            "Evidence map",
            [say("Nothing was found that ties an intervention to a kind of outcome on this topic.")],
        )
    places = {(cell.intervention, cell.outcome): (f"map-{at}", cell) for at, cell in enumerate(found.cells, 1)}
    grid: list[list[Cell]] = [
        [[name], *(_cell(*places[name, outcome]) if (name, outcome) in places else ["–"] for outcome in found.outcomes)]
        for name in found.interventions
    ]
    counts = {"other intervention": found.interventions_not_shown, "other outcome": found.outcomes_not_shown}
    rarer = phrases.listed([phrases.counted(count, noun) for noun, count in counts.items() if count])
    left_out = f" Not shown: {rarer}." if rarer else ""
    legend = "; ".join(f"{sign} {meaning}" for sign, meaning in KINDS.values())
    behind: list[Block] = [_rows(*places[key]) for key in product(found.interventions, found.outcomes) if key in places]
    blocks: list[Block] = [
        Table("Evidence map", ["Intervention", *found.outcomes], grid, "map"),
        note(f"{legend}. The map shows amount, not direction or quality.{left_out}"),
        Fold("The rows behind each cell", behind),
    ]
    return Section("map", "Evidence map", blocks)


def _cell(target: str, cell: MapCell) -> Cell:
    return [Link(" ".join(f"{KINDS[kind][0]}{count}" for kind, count in cell.counts.items()), target)]


def _rows(target: str, cell: MapCell) -> Fold:
    rows = [_row(row) for row in cell.rows]
    title = f"{cell.intervention}: {cell.outcome.lower()}"
    blocks: list[Block] = [Table(title, ["Study", "Outcome", "Result"], rows)]
    if more := sum(cell.counts.values()) - len(rows):
        blocks.append(note(f"And {phrases.counted(more, 'more study', 'more studies')}."))
    return Fold(title, blocks, target)


def _row(row: Statement) -> list[Cell]:
    study: Cell = [source_of(row), aside(row.get("study_name") or "")]
    if row["evidence"] in ("values", "planned"):
        state = "Values by arm" if row["evidence"] == "values" else "No result"
        return [study, [Cite(phrases.opening(row["quote"]), row)], [line(state)]]
    outcome: Cell = [phrases.opening(row["outcome"]), aside(phrases.short_analysis(row) or "")]
    result: Cell = [Cite(phrases.numbers(row), row), *map(caution, phrases.marks(row)), aside(phrases.comparison(row))]
    return [study, outcome, result]
