"""Doses: the labels' own sentences, and what the trials gave."""

import re

from msgspec import Struct

from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Block, Bullets, Cell, Cite, Fold, Section, Table, folded, note, say
from briefing.scope import PROFILED, Scope
from briefing.sections.tallies import examples
from briefing.sources.literature import label_part
from retrieval.rows import Row

_LABELS = 8
_SENTENCES = 8
_REGIMENS = 24
_LONGEST = 600
_REFERENCE = re.compile(r"^\( ?[0-9., ]+\) ")  # "( 2.2 )" ends the sentence before


class LabelDoses(Struct):
    name: str
    sentences: list[Statement]
    not_shown: int


class Regimen(Struct):
    drug: str
    trials: int
    doses: list[Statement]  # from the largest of them


class Dosing(Struct):
    labels: list[LabelDoses]
    regimens: list[Regimen]


def gather(scope: Scope) -> Dosing:
    labels = [_of_label(scope, label.document["doc_id"]) for label in scope.labels[:_LABELS]]
    trials = scope.trials[:PROFILED]
    doses = scope.by_document("doses", trials)
    given = [
        row
        for trial in trials
        for row in doses[trial.doc_id]
        if not row["flags"] and row["concept_id"] and row["concept_id"] in {each["concept_id"] for each in trial.tested}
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
    regimens.sort(key=lambda regimen: -regimen.trials)
    return Dosing([label for label in labels if label.sentences], regimens[:_REGIMENS])


def _amount(dose: Row) -> tuple[object, ...]:
    return dose["concept_id"], dose["amount"], dose["amount_max"], dose["unit"], dose["is_daily_total"]


def _of_label(scope: Scope, doc_id: str) -> LabelDoses:
    """A table's row says little without its header, so only prose is quoted."""
    prose = {
        block["start_char"] for block in label_part(scope.cite, doc_id, "dosage") if block["block_type"] != "table"
    }
    rows = [row for row in scope.rows("doses", doc_id) if not row["flags"] and len(row["quote"]) <= _LONGEST]
    sentences = firsts(
        (row for row in rows if scope.cite.block_at(row)["start_char"] in prose), lambda row: row["quote"]
    )
    sentences.sort(key=lambda row: not scope.naming.names_all(scope.topic.conditions, doc_id, [row]))
    shown = [scope.cite.fact(row, path=scope.cite.block_at(row)["path"]) for row in sentences[:_SENTENCES]]
    return LabelDoses(scope.cite.name(doc_id), shown, len(sentences[_SENTENCES:]))


def regimen_words(dose: Statement) -> str:
    kind = f"({dose['dose_type']} dose)" if dose["dose_type"] else None
    return " ".join(filter(None, [dose["amount_text"], dose["frequency_text"], kind]))


def lay_out(dosing: Dosing) -> Section:
    blocks: list[Block] = []
    for at, label in enumerate(dosing.labels):
        more = f"It has {label.not_shown} more sentences with a dose. " if label.not_shown else ""
        items = Bullets([[Cite(_REFERENCE.sub("", " ".join(row["quote"].split())), row)] for row in label.sentences])
        blocks.append(
            Fold(label.name, [items, note(f"{more}Read the label for its tables and adjustments.")], is_open=at == 0)
        )
    if not dosing.labels:
        blocks.append(note("No label in the corpus gives a dose for this topic."))
    rows: list[list[Cell]] = [
        [[each.drug], [Cite(regimen_words(each.doses[0]), each.doses[0])], examples(each.doses, each.trials)]
        for each in dosing.regimens
    ]
    if rows:
        blocks += [say("Doses that the registered trials tested, which need not be approved ones:")]
        blocks += folded(Table("Doses in trials", ["Drug", "Dose", "Trials"], rows), 6, "doses")
    else:
        blocks.append(note("No registered trial in the corpus states a dose for it."))
    return Section("dosing", "Dosing", blocks)
