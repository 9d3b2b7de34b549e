"""Who was studied, with what, against what, and for which outcomes."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Block, Bullets, Cell, Cite, Fold, Section, Table, joined, note, say, strong
from briefing.outcome_kinds import OTHER, listed_kinds
from briefing.scope import PROFILED, Scope
from briefing.sections.accounts import Account
from briefing.sections.safety import opening, verbatim
from briefing.sections.tallies import Tally, tally
from briefing.sources.literature import label_part
from briefing.sources.trial import Trial
from briefing.topic import TREATMENTS
from extraction.registry.groups import is_control, mentions_placebo
from ontology.linking.fields import link_name
from retrieval.rows import Row
from schemas.concepts import FINDINGS

_ELEMENTS = {
    "population": "Population",
    "intervention": "Intervention",
    "comparator": "Comparator",
    "outcome": "Outcome",
}
_PLACEBO = "Placebo or sham"
_NAMES = 7
_LABELS = 8
_INDICATIONS = 24


class Indications(Struct):
    name: str
    passages: list[Statement]


class Pico(Struct):
    counted_in: str
    elements: dict[str, list[Tally]]
    indications: list[Indications]


def gather(scope: Scope, accounts: list[Account]) -> Pico:
    trials = scope.trials[:PROFILED]
    reports = [paper.document["doc_id"] for paper in scope.papers if paper.kind == "trial report"][:PROFILED]
    labelled = [
        table for account in accounts if account.kind == "label" for table in account.tables if table.study_name
    ]
    if trials:
        rows = scope.by_document("pico", trials)
        found = [each for trial in trials for each in _of_trial(scope, trial, rows[trial.doc_id])]
        largest = "largest " if len(scope.trials) > PROFILED else ""
        basis = f"the {phrases.counted(len(trials), f'{largest}registered trial')}; outcomes are their primary ones"
    elif labelled:
        effects = [row for table in labelled for row in table.effects]
        found = [(name, str(row[name]), row) for row in effects for name in ("intervention", "comparator") if row[name]]
        found += [("outcome", scope.outcome_kind(row["outcome"]), row) for row in effects]
        basis = f"the {phrases.counted(len({table.study_name for table in labelled}), 'trial')} that labels tabulate"
    else:
        found = [each for doc_id in reports for each in _of_paper(scope, doc_id)]
        basis = f"the {phrases.counted(len(reports), 'trial report')}, as extracted from their prose"
    elements = {
        element: tally(
            scope.cite, ((name, row) for kind, name, row in found if kind == element and name != OTHER), _NAMES
        )
        for element in _ELEMENTS
    }
    labels = (_indications(scope, label.document["doc_id"]) for label in scope.labels[:_LABELS])
    return Pico(basis, elements, [each for each in labels if each.passages])


def _of_trial(scope: Scope, trial: Trial, rows: list[Row]) -> Iterator[tuple[str, str, Row]]:
    concepts = {row["name"]: row["concept_id"] for row in (*trial.conditions, *trial.given)}
    tested = {row["name"] for row in trial.tested}
    results = scope.snapshot.select("arm_results", ["outcome"], doc_id=trial.doc_id, outcome_type="primary")
    primary = {row["outcome"] for row in results} if trial.study["has_results"] else set()
    for row in rows:
        element, words = row["element"], row["quote"]
        if element == "outcome":
            if "/primaryOutcomes/" in row["locator"] or words in primary:
                yield element, scope.outcome_kind(words), row
        elif element == "comparator" and is_control(words.replace("-of-", " of ")):
            yield element, _PLACEBO if mentions_placebo(words) else "Usual care or no treatment", row
        elif element != "intervention" or words in tested:
            yield element, scope.label_of(concepts.get(words)) or words, row


def _of_paper(scope: Scope, doc_id: str) -> Iterator[tuple[str, str, Row]]:
    """Spans of prose are rough, so each must name what it should: a condition, a kind of outcome, a treatment."""
    catalog, title = scope.snapshot.catalog, scope.cite.document(doc_id)["title"] or ""
    rows = grouped((row for row in scope.rows("pico", doc_id) if not row["flags"]), lambda row: row["element"])
    ill = (row for row in rows.get("population", ()) if link_name(row["quote"], catalog, FINDINGS))
    yield from (("population", phrases.opening(row["quote"], 110), row) for row in islice(ill, 1))
    for row in rows.get("outcome", ()):
        if (kind := scope.outcome_kind(row["quote"])) in listed_kinds():
            yield "outcome", kind, row
    in_title = {each.concept_id for each in link_name(title, catalog, TREATMENTS)}
    for row in (*rows.get("intervention", ()), *rows.get("comparator", ())):
        if row["element"] == "comparator" and mentions_placebo(row["quote"]):
            yield "comparator", _PLACEBO, row
            continue
        for each in link_name(row["quote"], catalog, TREATMENTS):
            if each.concept_id in in_title and (label := scope.label_of(each.concept_id)):
                yield row["element"], label, row


def _indications(scope: Scope, doc_id: str) -> Indications:
    blocks = [
        block
        for block in label_part(scope.cite, doc_id, "indications")
        if block["block_type"] in ("paragraph", "list_item")
    ]
    # A label states its indications in summary and then in full.
    full = [block for block in blocks if "Highlights" not in block["path"]] or blocks
    parts = [block for block in full if " > " in block["path"]] or full
    on_topic = [block for block in parts if scope.naming.names_all(scope.topic.conditions, doc_id, [block])] or parts
    shown = firsts(on_topic, lambda block: block["start_char"])[:_INDICATIONS]
    return Indications(scope.cite.name(doc_id), [opening(scope, block, 700) for block in shown])


def lay_out(pico: Pico) -> Section:
    rows: list[list[Cell]] = [
        [[strong(title)], joined((Cite(f"{each.name} ({each.sources})", each.examples[0]) for each in tallies), " · ")]
        for element, title in _ELEMENTS.items()
        if (tallies := pico.elements[element])
    ]
    blocks: list[Block] = [say("No source in the corpus states a trial's question on this topic.")]
    if rows:
        blocks = [
            Table("PICO", ["Element", "Commonest, with the number of trials"], rows),
            note(f"Counted in {pico.counted_in}."),
        ]
    blocks += (
        Fold(f"{each.name}: indications", [Bullets([[verbatim(row)] for row in each.passages])])
        for each in pico.indications
    )
    return Section("pico", "PICO", blocks)
