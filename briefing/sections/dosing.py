"""Doses: the labels' own words, and what the trials gave."""

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Block, Cell, Cite, Section, Table, aside, folded, note, say
from briefing.scope import PROFILED, Scope
from briefing.sections import label_doses
from briefing.sections.label_doses import LabelDoses
from briefing.sections.tallies import examples
from retrieval.rows import Row

_LABELS = 8
_REGIMENS = 24
_FIELD = "Description: "


class Regimen(Struct):
    drug: str
    trials: int
    doses: list[Statement]  # from the largest of them


class Dosing(Struct):
    labels: list[LabelDoses]
    regimens: list[Regimen]


def gather(scope: Scope) -> Dosing:
    labels = [label_doses.of_label(scope, label.document["doc_id"]) for label in scope.labels[:_LABELS]]
    trials = scope.trials[:PROFILED]
    doses = scope.by_document("doses", trials)
    given = [
        row
        for trial in trials
        for row in doses[trial.doc_id]
        if not row["flags"]
        and row["concept_id"]
        and row["concept_id"] in {each["concept_id"] for each in scope.treatments_of(trial)}
    ]
    # A record often states a dose twice, once without how often.
    timed = {(*_amount(row), row["doc_id"]) for row in given if row["frequency_per_day"]}
    given = [row for row in given if row["frequency_per_day"] or (*_amount(row), row["doc_id"]) not in timed]
    regimens = [
        Regimen(
            scope.label_of(rows[0]["concept_id"]) or rows[0]["drug"],
            len(own),
            [scope.cite.fact(row) for row in own[:4]],
        )
        for rows in grouped(given, lambda row: (*_amount(row), row["frequency_per_day"], row["dose_type"])).values()
        if (own := firsts(rows, lambda row: row["doc_id"]))
    ]
    # "3 or 5 mg/kg" is two rows with the same words.
    regimens = firsts(regimens, lambda each: (each.drug, each.doses[0]["doc_id"], regimen_words(each.doses[0])))
    regimens.sort(key=lambda regimen: -regimen.trials)
    return Dosing([label for label in labels if label.passages], regimens[:_REGIMENS])


def _amount(dose: Row) -> tuple[object, ...]:
    return dose["concept_id"], dose["amount"], dose["amount_max"], dose["unit"], dose["is_daily_total"]


def regimen_words(dose: Statement) -> str:
    kind = f"({dose['dose_type']} dose)" if dose["dose_type"] else None
    return " ".join(filter(None, [dose["amount_text"], dose["frequency_text"], kind]))


def _in_context(dose: Statement) -> str:
    """It may be a step of a titration, or only for some weights or kidneys."""
    start, end = (dose[name] - dose["start_char"] for name in ("amount_text_start", "amount_text_end"))
    return phrases.excerpt(dose["quote"], start, end, 220).removeprefix(_FIELD)


def lay_out(dosing: Dosing) -> Section:
    blocks: list[Block] = [label_doses.lay_out(label, at == 0) for at, label in enumerate(dosing.labels)]
    if not dosing.labels:
        blocks.append(note("No label in the corpus gives a dose for this topic."))
    rows: list[list[Cell]] = [
        [[each.drug], [Cite(regimen_words(first), first), aside(_in_context(first))], examples(each.doses, each.trials)]
        for each in dosing.regimens
        for first in each.doses[:1]
    ]
    if rows:
        blocks += [
            say("Doses that the registered trials give, in the words of the largest. They need not be approved ones.")
        ]
        blocks += folded(Table("Doses in trials", ["Drug", "Dose", "Trials"], rows), 6, "doses")
    else:
        blocks.append(note("No dose was found in the arms of a registered trial."))
    return Section("dosing", "Dosing", blocks)
