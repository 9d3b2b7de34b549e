"""The first screen: the main results of the largest trials."""

from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import (
    Block,
    Cell,
    Cite,
    Inline,
    Link,
    SourceLink,
    Table,
    Text,
    aside,
    caution,
    joined,
    line,
    note,
    say,
    strong,
)
from briefing.sections import results
from briefing.sections.accounts import Account, circumstances
from briefing.sections.results import PrimaryOutcome, TrialResults

_HEADLINES = 4
_RESULTS = 3
_ARMS = 4
_FEW_ROWS = 4  # a longer table goes on to the parts of its first outcome


class Finding(Struct):
    outcome: str
    effect: Statement | None  # None where the trial registered no analysis
    arm_results: list[Statement] = []
    needs_label: bool = False  # its outcome has other analyses


class Headline(Struct):
    name: str
    doc_id: str
    findings: list[Finding]
    more: int = 0  # results that are not shown here
    study_id: str | None = None  # where the registry gives the results
    is_verbatim: bool = False  # its one finding is a sentence
    enrolled: Statement | None = None
    table: Statement | None = None  # the caption, where a label tabulates the results
    title: str | None = None  # of a paper


def gather(trials: list[TrialResults], accounts: list[Account]) -> list[Headline]:
    """Registered trials keep their order, a label's goes before the smaller ones, and papers fill what is left."""
    sound = [trial for trial in trials if trial.primary_outcomes and not trial.has_retracted_report][:_HEADLINES]
    sized = [(trial.enrollment["enrollment"] if trial.enrollment else 0, _of_trial(trial)) for trial in sound]
    registered = {trial.name.casefold() for trial in trials}
    labelled = (each for account in accounts if account.kind == "label" for each in _of_label(account))
    for headline in firsts(labelled, lambda each: each.name if each.name.isupper() else (each.doc_id, each.name)):
        if headline.enrolled and headline.name.casefold() not in registered:
            size = headline.enrolled["enrollment"]
            sized.insert(next((at for at, (held, _) in enumerate(sized) if held < size), len(sized)), (size, headline))
    reports = [account for account in accounts if account.kind == "trial report" and account.sentences]
    reports.sort(key=lambda account: account.sentences[0]["outcome_type"] != "primary")
    papers = [
        Headline(each.name, each.doc_id, _verbatim(each.sentences[0]), is_verbatim=True, title=each.title)
        for each in reports
        if each.sentences[0]["study_id"] not in {trial.study_id for trial in trials}
    ]
    return [*(headline for _, headline in sized), *papers][:_HEADLINES]


def _of_trial(trial: TrialResults) -> Headline:
    each = [_findings(outcome) for outcome in sorted(trial.primary_outcomes, key=lambda each: bool(each.subgroup))]
    # Values by arm stand in only where there is no estimate. Each outcome's first result goes before any's second.
    estimated = [found for found in each if found and not found[0].arm_results] or each
    ranked = sorted((at, place) for place, found in enumerate(estimated) for at in range(len(found)))[:_RESULTS]
    chosen = [estimated[place][at] for at, place in sorted(ranked, key=lambda rank: rank[::-1])]
    more = sum(map(len, each)) - len(chosen) + trial.outcomes_not_shown
    return Headline(trial.name, trial.doc_id, chosen, more, trial.study_id)


def _findings(outcome: PrimaryOutcome) -> list[Finding]:
    estimated = [row for row in outcome.effects if row["value_text"]]
    lines = list(grouped(outcome.arm_results, lambda row: row["start_char"]).values())
    if estimated:
        return [
            Finding(outcome.outcome, row, needs_label=sum(each["arms"] == row["arms"] for each in estimated) > 1)
            for row in estimated
        ]
    test = outcome.effects[0] if len(outcome.effects) == 1 and len(lines) == 1 else None
    if not lines:
        return [Finding(outcome.outcome, row, needs_label=len(outcome.effects) > 1) for row in outcome.effects]
    return [Finding(outcome.outcome, test, cells) for cells in lines]


def _of_label(account: Account) -> Iterator[Headline]:
    for each in account.narratives:
        yield Headline(
            each.study_name, account.doc_id, _verbatim(each.result), is_verbatim=True, enrolled=each.enrolled
        )
    for table in account.tables:
        # From the top and without a gap, or a component of an outcome might be shown without the others.
        sound = list(
            takewhile(
                lambda row: row["comparator"] and not (row["is_ambiguous"] or row["may_be_subgroup"]), table.effects
            )
        )
        if sound and table.study_name:
            findings = [Finding(row["outcome"], row) for row in sound[: 2 if len(table.effects) <= _FEW_ROWS else 1]]
            more = len(table.effects) - len(findings) + table.not_shown
            yield Headline(
                table.study_name, account.doc_id, findings, more, enrolled=table.enrolled, table=table.caption
            )


def _verbatim(sentence: Statement) -> list[Finding]:
    return [Finding(sentence["outcome"] or "", sentence)]


def lay_out(headlines: list[Headline], trials: list[TrialResults], has_results: bool) -> list[Block]:
    if has_results and not headlines:
        return [say("No result stands out as a named trial's main one. See ", Link("Endpoints", "endpoints"), ".")]
    if not headlines:
        return [say("No source in the corpus gives a trial's results on this topic.")]
    by_id = {trial.study_id: trial for trial in trials}
    rows: list[list[Cell]] = []
    for headline in headlines:
        first = headline.findings[0].effect
        found: Text = [Cite(first["quote"], first)] if first and headline.is_verbatim else _findings_text(headline)
        source = strong(SourceLink(headline.name, headline.doc_id))
        if trial := by_id.get(headline.study_id or ""):
            study: Text = [
                strong(Link(trial.name, trial.study_id)),
                aside(*results.design(trial)),
                *results.doubts(trial),
            ]
            rows.append([study, results.population(trial), found])
        elif people := headline.enrolled:
            rows.append(
                [[source, aside(people["source_name"])], [Cite(phrases.opening(people["quote"], 190), people)], found]
            )
        else:
            rows.append([[source, aside("A paper")], [headline.title or ""], found])
    table = Table("Main results", ["Trial", "Population", "Outcome, arms and result"], rows, "headlines")
    extracted = "Rules picked the results from labels and papers: open the quote before you repeat one."
    return [table] if all(headline.study_id for headline in headlines) else [table, note(extracted)]


def _findings_text(headline: Headline) -> list[Inline]:
    text: list[Inline] = []
    said = ""
    for finding in headline.findings:
        row = finding.effect or finding.arm_results[0]
        title = finding.outcome.rstrip(".")
        # A subgroup's outcome mostly repeats the whole trial's title, and then adds its own words.
        if title != said and not (row["subgroup"] and said and title.startswith(said)):
            text.append(line(phrases.opening(said := title, 230)))
        text.append(line(*_values_text(finding)) if finding.arm_results else line(*_effect_text(finding, headline)))
    if headline.more:
        more = phrases.counted(headline.more, "more primary result" if headline.study_id else "more result")
        text.append(aside(Link(more, headline.study_id or "endpoints")))
    return text


def _effect_text(finding: Finding, headline: Headline) -> list[Inline]:
    assert finding.effect
    effect = finding.effect
    details = phrases.parts(
        phrases.comparison(effect),
        phrases.opening(phrases.analysis(effect) or "", 110) if finding.needs_label else phrases.short_analysis(effect),
        effect["measure"] == "MD" and effect["outcome_unit"],
        phrases.hypothesis(effect) if headline.study_id else circumstances(effect),
    )
    return [*results.result(effect), aside(details)]


def _values_text(finding: Finding) -> list[Inline]:
    first = finding.arm_results[0]
    shown = finding.arm_results[:_ARMS]
    values: list[Inline] = []
    for row in shown:
        size = f" ({size})" if (size := phrases.denominator(row)) else ""
        values += ["; " if values else "", strong(Cite(row["cell_text"] or row["value_text"] or "not given", row))]
        values.append(f" {row['arm']}{size}")
    test = [Cite(phrases.estimate(finding.effect), finding.effect)] if finding.effect else ["No estimate is registered"]
    hidden = [f"{len(finding.arm_results) - len(shown)} more arms"] if finding.arm_results[_ARMS:] else []
    subgroup = [caution(f"Subgroup: {first['subgroup']}")] if first["subgroup"] else []
    return [*values, *subgroup, aside(*joined([phrases.value_label(first), *test, *hidden], " · "))]
