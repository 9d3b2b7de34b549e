"""What labels warn of, and adverse events by arm beside the comparator."""

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import (
    Block,
    Cell,
    Cite,
    Fold,
    Heading,
    Paragraph,
    Section,
    SourceLink,
    Table,
    aside,
    caution,
    note,
    say,
    strong,
)
from briefing.scope import Scope
from briefing.sections.adverse_events import EventTable, of_trial
from briefing.sections.printed_events import of_document
from briefing.sources.literature import label_part
from retrieval.rows import Row

_LABELS = 8
_PAPERS = 4
_OPEN = 2
_TOTALS = 6
_LONGEST = 1600  # characters of a part that is shown whole
_BOX_OPENING = 420
_TOTAL_NAMES = {"All-cause mortality": "Death, any cause", "Any serious adverse event": "Any serious event"}


class LabelWarnings(Struct):
    doc_id: str
    name: str
    boxed: list[Statement]
    contraindications: list[Statement]
    warnings: list[Statement]


class Safety(Struct):
    labels: list[LabelWarnings]
    trials: list[EventTable]
    documents: list[EventTable]


def gather(scope: Scope) -> Safety:
    labels = [_warnings(scope, label.document["doc_id"]) for label in scope.labels]
    # No boxed warning is left out, however many labels there are.
    labels = [each for at, each in enumerate(labels) if at < _LABELS or each.boxed]
    documents = [label.document for label in scope.labels[:_LABELS]]
    reports = [paper.document for paper in scope.papers if paper.kind == "trial report"]
    from_papers = filter(None, (of_document(scope, document) for document in reports[: 4 * _PAPERS]))
    return Safety(
        labels,
        [table for trial in scope.shown if (table := of_trial(scope, trial))],
        [*filter(None, (of_document(scope, document) for document in documents)), *list(from_papers)[:_PAPERS]],
    )


def _warnings(scope: Scope, doc_id: str) -> LabelWarnings:
    def part(name: str) -> list[Row]:
        return [block for block in label_part(scope.cite, doc_id, name) if block["block_type"] != "table"]

    def full_text(blocks: list[Row]) -> list[Row]:
        return [block for block in blocks if "Highlights" not in block["path"]] or blocks

    # Each subsection opens with the name of its hazard.
    hazards = firsts(
        (block for block in full_text(part("warnings")) if " > " in block["path"]),
        lambda block: block["path"].split(" > ")[1],
    )
    contraindications = [block for block in full_text(part("contraindications")) if not _is_heading(scope, block)]
    return LabelWarnings(
        doc_id,
        scope.cite.name(doc_id),
        [scope.cite.block(block) for block in full_text(part("boxed"))],
        [opening(scope, block, _LONGEST) for block in contraindications[:8]],
        [opening(scope, block, 220) for block in hazards or full_text(part("warnings"))[:3]],
    )


def _is_heading(scope: Scope, block: Row) -> bool:
    """Where a label comes as plain text, its headings are paragraphs."""
    said = scope.cite.block(block)["quote"]
    return bool(block["block_type"] == "heading" or said.lstrip("0123456789. ") == "CONTRAINDICATIONS")


def opening(scope: Scope, block: Row, characters: int) -> Statement:
    """A block as far as a space near this length. `is_cut` says that it goes on."""
    start, end = block["start_char"], block["end_char"]
    if end - start <= characters:
        return scope.cite.block(block)
    text = scope.cite.text(block["doc_id"])
    return scope.cite.span(
        block["doc_id"], start, max(text.rfind(" ", start, start + characters), start + 1), is_cut=True
    )


def verbatim(statement: Statement) -> Cite:
    return Cite(" ".join(statement["quote"].split()) + (" …" if statement.get("is_cut") else ""), statement)


def lay_out(safety: Safety) -> Section:
    blocks = [block for label in safety.labels if label.boxed for block in _boxed(label)]
    if not safety.labels:
        blocks.append(note("No label is in the corpus, so boxed warnings and contraindications are unknown here."))
    elif not blocks:
        blocks.append(note("No label on this topic in the corpus has a boxed warning."))
    blocks += (_label(label, len(safety.labels) == 1) for label in safety.labels[:_LABELS])
    if totals := [row for table in safety.trials[:_TOTALS] for row in _totals(table)]:
        blocks += [
            Heading("People with any such event, of those at risk"),
            Table("Totals by arm", ["Arm", *_TOTAL_NAMES.values()], totals, "numbers"),
        ]
    if safety.trials:
        blocks += [
            Heading("Adverse events in registered trials"),
            note(
                "Of the events that are commoner in one arm, those that differ most are listed. That is no test: "
                "among hundreds of terms some differ by chance. A term can stand among both the serious and the "
                "other events; do not add them."
            ),
            *(_events(table, at < _OPEN) for at, table in enumerate(safety.trials[:_TOTALS])),
        ]
    if smaller := safety.trials[_TOTALS:]:
        blocks.append(Fold(phrases.counted(len(smaller), "smaller trial"), [_events(each, False) for each in smaller]))
    if safety.documents:
        blocks.append(Heading("Adverse events in labels and papers"))
        blocks += (_events(table, at == 0 and not safety.trials) for at, table in enumerate(safety.documents))
    if not (safety.trials or safety.documents):
        blocks.append(say("No adverse events by arm were found in the sources."))
    return Section("safety", "Safety", blocks)


def _boxed(label: LabelWarnings) -> list[Block]:
    first, *rest = label.boxed
    lead = strong("Boxed warning, ", SourceLink(label.name, label.doc_id), ": ")
    blocks: list[Block] = [Paragraph([lead, Cite(phrases.opening(first["quote"], _BOX_OPENING), first)], "warning")]
    if rest or len(first["quote"]) > _BOX_OPENING:
        blocks.append(Fold("The whole boxed warning", [Paragraph([verbatim(row)], "quotation") for row in label.boxed]))
    return blocks


def _label(label: LabelWarnings, is_open: bool) -> Fold:
    blocks: list[Block] = []
    for title, rows in (("Contraindications", label.contraindications), ("Warnings and precautions", label.warnings)):
        blocks += [Heading(title), *(Paragraph([verbatim(row)], "quotation") for row in rows)] if rows else []
    return Fold(
        f"{label.name}: contraindications and warnings", blocks or [note("It has neither part.")], is_open=is_open
    )


def _cautions(table: EventTable) -> list[str]:
    said = {
        "A crossover, so the same people may be in several groups": table.is_crossover,
        "Given in a combination, so an event may be the other treatment's": table.is_combination,
    }
    return [text for text, holds in said.items() if holds]


def _totals(table: EventTable) -> list[list[Cell]]:
    by_term = {row.term: row.cells for row in table.rows if row.selection == "total" and row.term in _TOTAL_NAMES}
    rows: list[list[Cell]] = [
        [[arm], *(_cell(by_term[term][at]) if term in by_term else ["not given"] for term in _TOTAL_NAMES)]
        for at, arm in enumerate(table.arms)
    ]
    left_out = table.arms_not_shown and f"{phrases.counted(table.arms_not_shown, 'more group')} not shown"
    about = phrases.parts(*_cautions(table), phrases.opening(table.time_frame or "", 140), left_out)
    return [[[table.name, aside(about)]], *rows] if by_term else []


def _events(table: EventTable, is_open: bool) -> Fold:
    rows: list[list[Cell]] = []
    is_every_dose = 1 < len(table.treated) == len(table.arms) - 1
    treatment = "treatment" if is_every_dose else phrases.listed([table.arms[at] for at in table.treated], "or")
    titles = {
        "total": "Totals",
        "more": f"Commoner with {treatment}",
        "fewer": f"Commoner with {table.arms[-1]}",
        "common": "Commonest serious events",
        "listed": "",
    }
    for selection, own in grouped(table.rows, lambda row: row.selection).items():
        rows += [[[titles[selection]]]] if titles[selection] else []
        rows += ([[row.term + (f" ({row.kind})" if row.kind else "")], *map(_cell, row.cells)] for row in own)
    about = [Cite(phrases.opening(table.caption["quote"], 300), table.caption)] if table.caption else []
    left_out = [
        table.time_frame and f"Over: {phrases.opening(table.time_frame, 240).rstrip('.')}.",
        table.threshold and f"Other events under {table.threshold:g}% go unlisted.",
        table.not_shown and f"Not shown: {phrases.counted(table.not_shown, 'more term')}.",
        table.arms_not_shown and f"Not shown: {phrases.counted(table.arms_not_shown, 'more group')}.",
    ]
    blocks: list[Block] = [say(*about)] if about else []
    blocks += [say(caution(said)) for said in _cautions(table)]
    blocks += [
        Table(f"Adverse events, {table.name}", ["Event", *table.arms], rows, "numbers"),
        note(" ".join(map(str, filter(None, left_out)))),
    ]
    return Fold(table.name, blocks, is_open=is_open)


def _cell(event: Statement | None) -> Cell:
    return [Cite(phrases.affected(event), event)] if event else []
