"""What the corpus holds on a topic and lacks, and why each source is in or out."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import grouped
from briefing.layout import (
    Block,
    Bullets,
    Cell,
    Cite,
    Fold,
    Heading,
    Inline,
    Section,
    SourceLink,
    Table,
    aside,
    note,
    say,
    strong,
)
from briefing.scope import PROFILED, Scope
from briefing.sections.devices import Devices
from briefing.sections.guidelines import Stance
from briefing.sections.narrower import narrower_conditions
from briefing.sections.pending import Unknowns
from briefing.sections.results import TrialResults
from briefing.sections.tallies import Tally, tally
from briefing.topic import DRUGS, TopicPart, choices
from extraction.registry.wording import words

Kind = Literal["trial", "paper", "label"]

_LISTED = 1000
_NEAR = 60
_SEVERAL = 3
_GROUPS = {
    "subject": "In: {}",
    "comparator": "Apart, the treatment being only their comparator: {}",
    "background": "Apart, the treatment being background therapy: {}",
    "accessory": "Apart, using the device only with a drug that they test: {}",
    "named": "Apart, naming the treatment but giving it to no arm: {}",
    "other": "Out, testing the treatment in another condition: {}",
    "excluded": "Out, by the topic's exclusion: {}",
    "withdrawn": "Out, withdrawn: {}",
    "retracted": "Out, retracted: {}",
}
_NOUNS = {"trial": "registered trial", "paper": "paper", "label": "label"}


class Member(Struct):
    kind: Kind
    doc_id: str
    source_id: str
    name: str
    title: str | None
    relation: str
    reason: str
    state: str | None
    url: str | None


class Coverage(Struct):
    holds: str
    lacks: list[str]
    without_results: list[Tally]  # forms of the topic's condition that only trials with no results list
    counts: dict[str, dict[str, int]]  # by kind and relation
    sources: list[Member]
    takes_in: list[str]  # conditions that the catalog has under the topic's, though their names do not say so


def gather(scope: Scope, stance: Stance, unknowns: Unknowns, devices: Devices | None) -> Coverage:
    members = list(_members(scope))
    groups = grouped(members, lambda each: (each.kind, each.relation))
    counts = {kind: {relation: len(own) for (of, relation), own in groups.items() if of == kind} for kind in _NOUNS}
    listed = [
        each for (_, relation), own in groups.items() for each in own[: _NEAR if relation == "other" else _LISTED]
    ]
    silent = _without_results(scope)
    lacks = _lacks(scope, stance, devices)
    lacks += (
        f"no registered results from the {each.sources} trials registered under {each.name}" for each in silent[:1]
    )
    return Coverage(_holds(scope, stance, unknowns, devices), lacks, silent, counts, listed, narrower_conditions(scope))


def _members(scope: Scope) -> Iterator[Member]:
    def member(kind: Kind, doc_id: str, relation: str, reason: str, state: str | None) -> Member:
        row = scope.cite.document(doc_id)
        name, title = scope.cite.name(doc_id), phrases.opening(row["title"] or "", 200)
        return Member(kind, doc_id, row["source_id"], name, title, relation, reason, state, row["url"])

    for trial in scope.found:
        state = f"{words(trial.study['status'])}{', with results' if trial.study['has_results'] else ''}"
        yield member(
            "trial", trial.doc_id, trial.relation, phrases.opening("; ".join(dict.fromkeys(trial.reasons)), 240), state
        )
    for paper in scope.all_papers:
        document = paper.document
        relation = "retracted" if document["retracted"] else paper.relation
        yield member("paper", document["doc_id"], relation, paper.reason, f"{paper.kind}, {document['year']}")
    for label in scope.labels:
        yield member("label", label.document["doc_id"], "subject", label.reason, None)


def _without_results(scope: Scope) -> list[Tally]:
    own = frozenset().union(*(each.concepts for each in scope.topic.conditions))
    with_results = {
        code
        for trial in scope.reported
        for row in trial.conditions
        for code in scope.snapshot.ancestors(row["concept_id"] or "")
    }
    if not with_results or len(scope.trials) > PROFILED:
        return []
    silent = own - with_results
    found = [
        (label, statement)
        for trial in scope.trials
        for row in trial.conditions
        if row["concept_id"] in silent and (label := scope.label_of(row["concept_id"]))
        if (statement := scope.cite.field(trial.doc_id, "/conditionsModule"))
    ]
    return [each for each in tally(scope.cite, found, 2) if each.sources >= _SEVERAL]


def _holds(scope: Scope, stance: Stance, unknowns: Unknowns, devices: Devices | None) -> str:
    states = f"{len(scope.reported)} with results, {unknowns.ongoing.total} under way"
    trials = f"{phrases.counted(len(scope.trials), 'registered trial')} ({states})"
    counts = {
        "paper": len(scope.papers),
        "label": len(scope.labels),
        "guideline": stance.guidelines,
        "device record": devices.records if devices else 0,
    }
    others = [phrases.counted(count, noun) for noun, count in counts.items() if count]
    return phrases.listed([trials, *others] if scope.trials else others)


def _lacks(scope: Scope, stance: Stance, devices: Devices | None) -> list[str]:
    treatments = " and ".join(each.name for each in scope.topic.treatments)
    is_drug = scope.worded_drugs or any(each.family in DRUGS for each in scope.topic.treatments)
    reports = {study_id for paper in scope.papers if paper.kind != "protocol" for study_id in paper.study_ids}
    missing = {
        f"no registered trial{_besides(trial.relation for trial in scope.found)}": not scope.trials,
        "no registered results": scope.trials and not scope.reported,
        f"no label for {treatments}": is_drug and not scope.labels,
        "no label with this indication": ((is_drug and scope.labels) or not treatments)
        and not any(label.is_indicated for label in scope.labels),
        "no guideline on this topic": not stance.recommendations and not stance.withheld,
        f"no paper{_besides(paper.relation for paper in scope.all_papers)}": not scope.papers,
        "no paper that reports these registered trials": scope.papers and scope.trials and not reports,
        "no device record": devices and not devices.records,
    }
    is_one_trial = any(each.trials for each in scope.topic.required)  # of which no label or guideline is sought
    return [
        lack
        for lack, holds in missing.items()
        if holds and not (is_one_trial and ("label" in lack or "guideline" in lack))
    ]


def _besides(relations: Iterable[str]) -> str:
    apart = sum(relation in ("comparator", "background") for relation in relations)
    return f" (besides {apart:,} with it as comparator or background)" if apart else ""


def summary(coverage: Coverage) -> list[Inline]:
    held: list[Inline] = [strong("The corpus holds "), f"{coverage.holds}. "] if coverage.holds else []
    subject = "It has " if held else "The corpus has "
    lacked: list[Inline] = [strong(subject), f"{phrases.listed(coverage.lacks)}."] if coverage.lacks else []
    return [*held, *lacked]


def reading(parts: list[TopicPart]) -> str:
    def said(part: TopicPart) -> str:
        if part.family == "trial":
            return f"the trial {part.words}"
        if not part.concept_id:
            return f"the words “{part.words}”"
        return f"{part.label}{' (the class or any member)' if part.family == 'drug_class' else ''}"

    wanted = [" or ".join(map(said, chosen)) for chosen in choices(parts, excluded=False)]
    unwanted = [" or ".join(map(said, chosen)) for chosen in choices(parts, excluded=True)]
    return " + ".join(wanted) + "".join(f", but not {name}" for name in unwanted)


def lay_out(coverage: Coverage, parts: list[TopicPart], trials: list[TrialResults]) -> Section:
    codes = "; ".join(
        f"“{part.words}” as {part.label} ({part.concept_id}) or anything under it" for part in parts if part.concept_id
    )
    blocks: list[Block] = [
        say(*summary(coverage), " What the corpus lacks may well exist."),
        note(
            f"The topic was read thus: {codes}. " if codes else "",
            "A trial is in when its record meets every part; a paper, when it reports such a trial, or its title and "
            "abstract name the topic. Trials are ranked by size; those that are not randomised, or meet a part only "
            "by a keyword, their title or one condition of several, count for less.",
        ),
    ]
    groups = grouped(coverage.sources, lambda each: (each.relation, each.kind))
    for relation, kind in sorted(groups, key=lambda key: list(_GROUPS).index(key[0])):
        own, total = groups[relation, kind], coverage.counts[kind][relation]
        rows: list[list[Cell]] = [
            [[SourceLink(each.name, each.doc_id), aside(each.title or "")], [each.state or ""], [each.reason]]
            for each in own
        ]
        title = _GROUPS[relation].format(phrases.counted(total, _NOUNS[kind]))
        more = [note(f"The {len(own)} largest are listed.")] if total > len(own) else []
        blocks.append(
            Fold(title, [*more, Table(title, ["Source", "State", "Why"], rows)], is_open=relation == "retracted")
        )
    if flagged := [row for trial in trials for row in trial.flagged]:
        blocks += [Heading("Primary results that were set aside"), Bullets([_doubt(row) for row in flagged])]
    return Section("coverage", "Coverage", blocks)


def _doubt(row: Statement) -> list[Inline]:
    return [
        f"{row['source_name']}: ",
        Cite(phrases.opening(row["outcome"] or "a result", 110), row),
        f", because {phrases.doubts(row)}.",
    ]
