"""The first screen: the main results of the largest trials."""

import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts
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
from briefing.sections.findings import Finding, main_findings
from briefing.sections.results import TrialResults

NO_RESULT = (
    "No trial on this topic has registered results in the corpus, and no estimate was read from a label or paper. "
    "Those may still give results in other forms, such as one arm's response rate."
)
_HEADLINES = 4
_ARMS = 4
_FEW_ROWS = 4  # a longer table goes on to the parts of its first outcome
_TIME = re.compile(r"\b(?:hour|day|week|month|year)s?\b", re.IGNORECASE)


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

    @property
    def first_effect(self) -> Statement | None:
        return self.findings[0].effect if self.findings else None


def gather(trials: list[TrialResults], accounts: list[Account]) -> list[Headline]:
    """Registered trials keep their order, a label's goes before the smaller ones, and papers fill what is left."""
    sound = [trial for trial in trials if trial.primary_outcomes and not trial.has_retracted_report][:_HEADLINES]
    sized = [(trial.enrollment["enrollment"] if trial.enrollment else 0, _of_trial(trial)) for trial in sound]
    registered_names = {trial.name.casefold().removesuffix(f" ({trial.study_id})".casefold()) for trial in trials}
    labelled = (each for account in accounts if account.kind == "label" for each in _of_label(account))
    # Every label has a "Study 1" of its own.
    # "Study 1 (ORION-10)" may go by one name in its table and the other in its prose.
    described = firsts(
        (each for each in labelled if each.enrolled),
        lambda each: (each.doc_id, (each.enrolled or {}).get("start_char")),
    )
    named = firsts(described, lambda each: each.name if each.name.isupper() else (each.doc_id, each.name))
    # A generic's label repeats the brand's.
    for headline in firsts(named, lambda each: (each.name, *map(phrases.numbers, main_effects([each])))):
        if headline.enrolled and headline.name.casefold() not in registered_names:
            size = headline.enrolled["enrollment"] or 0
            first_smaller = next((at for at, (other, _) in enumerate(sized) if other < size), len(sized))
            sized.insert(first_smaller, (size, headline))
    papers = _of_papers(accounts, {trial.study_id for trial in trials})
    return [*(headline for _, headline in sized), *papers][:_HEADLINES]


def main_effects(headlines: list[Headline]) -> list[Statement]:
    return [effect for headline in headlines if not headline.is_verbatim and (effect := headline.first_effect)]


def _of_trial(trial: TrialResults) -> Headline:
    findings, more = main_findings(trial)
    return Headline(trial.name, trial.doc_id, findings, more, trial.study_id)


def _of_papers(accounts: list[Account], registered: set[str]) -> list[Headline]:
    results = [(each, row) for each in accounts if (row := each.main_result) and row["study_id"] not in registered]
    results.sort(key=lambda pair: pair[1]["outcome_type"] != "primary")
    return [
        Headline(each.name, each.doc_id, _verbatim(row), is_verbatim=True, title=each.title) for each, row in results
    ]


def _of_label(account: Account) -> Iterator[Headline]:
    for each in account.narratives:
        yield Headline(
            each.study_name, account.doc_id, _verbatim(each.result), is_verbatim=True, enrolled=each.enrolled
        )
    for table in account.tables:
        # From the top and without a gap, or a component of an outcome might be shown without the others.
        sound = list(takewhile(_is_unmistakable, table.effects))
        if sound and table.study_name and not table.starts_late:
            findings = [Finding(row["outcome"], row) for row in sound[: 2 if len(table.effects) <= _FEW_ROWS else 1]]
            more = len(table.effects) - len(findings) + table.not_shown
            yield Headline(
                table.study_name, account.doc_id, findings, more, enrolled=table.enrolled, table=table.caption
            )


def _is_unmistakable(effect: Statement) -> bool:
    return bool(effect["comparator"]) and not (effect["is_ambiguous"] or effect["may_be_subgroup"])


def _verbatim(sentence: Statement) -> list[Finding]:
    return [Finding(sentence["outcome"] or "", sentence)]


def lay_out(headlines: list[Headline], trials: list[TrialResults], accounts: list[Account]) -> list[Block]:
    endpoints = Link("Endpoints", "endpoints")
    if not (trials or accounts):
        return [say(NO_RESULT)]
    if not headlines:
        return [say("No result stands out as a named trial's main one. See ", endpoints, ".")]
    by_id = {trial.study_id: trial for trial in trials}
    rows = [_row(headline, by_id.get(headline.study_id or "")) for headline in headlines]
    blocks: list[Block] = [
        Table("Main results", ["Trial", "Population", "Outcome, arms and result"], rows, "headlines")
    ]
    if not all(headline.study_id for headline in headlines):
        blocks.append(note("Rules picked the results from labels and papers: open the quote before you repeat one."))
    # The trials that won a drug its approval may matter more than the largest registered one.
    labels = {account.doc_id for account in accounts if account.kind == "label"}
    if labels and not labels & {headline.doc_id for headline in headlines}:
        blocks.append(note("Labels give results of trials that are not shown here: see ", endpoints, "."))
    return blocks


def _row(headline: Headline, trial: TrialResults | None) -> list[Cell]:
    found = _findings_text(headline)
    if trial:
        study: Text = [strong(Link(trial.name, trial.study_id)), aside(*results.design(trial)), *results.doubts(trial)]
        return [study, results.population(trial), found]
    source = strong(SourceLink(headline.name, headline.doc_id))
    if people := headline.enrolled:
        # The caption may say that the table is of a later analysis, or of some of the patients.
        caption = [aside(Cite(phrases.opening(headline.table["quote"], 150), headline.table))] if headline.table else []
        return [
            [source, aside(people["source_name"])],
            [Cite(phrases.opening(people["quote"], 190), people)],
            found + caption,
        ]
    return [[source, aside("A paper")], [headline.title or ""], found]


def _findings_text(headline: Headline) -> list[Inline]:
    if headline.is_verbatim and (sentence := headline.first_effect):
        return [Cite(sentence["quote"], sentence)]
    text: list[Inline] = []
    last_title = ""
    for finding in headline.findings:
        row = finding.effect or finding.arm_results[0]
        title = finding.outcome.rstrip(".")
        # A subgroup's outcome mostly repeats the whole trial's title, and then adds its own words.
        if title != last_title and not (row["subgroup"] and last_title and title.startswith(last_title)):
            text.append(line(phrases.opening(title, 230)))
            last_title = title
        text.append(line(*_values_text(finding)) if finding.arm_results else line(*_effect_text(finding, headline)))
    if headline.more:
        noun = f"{'more ' if headline.findings else ''}{'primary ' if headline.study_id else ''}result"
        text.append(aside(Link(phrases.counted(headline.more, noun), headline.study_id or "endpoints")))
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
    details: list[Inline] = [phrases.parts(phrases.value_label(first), _time_frame(first))]
    if finding.effect:
        details.append(Cite(phrases.estimate(finding.effect), finding.effect))
    elif not finding.is_analysed:
        details.append("No estimate is registered")
    if hidden := len(finding.arm_results) - len(shown):
        details.append(phrases.counted(hidden, "more arm"))
    subgroup = [caution(f"Subgroup: {first['subgroup']}")] if first["subgroup"] else []
    return [*values, *subgroup, aside(*joined(details, " · "))]


def _time_frame(value: Statement) -> str | None:
    """Not beside a row that names its own time, since the outcome's lists them all."""
    names_a_time = _TIME.search(f"{value['class']} {value['category']}")
    return None if names_a_time else phrases.opening(value["time_frame"] or "", 60)
