"""The results that papers and labels give. Rules extracted them, so prose is shown in its own words."""

import re
from collections import Counter

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Block, Bullets, Cell, Cite, Fold, Heading, Paragraph, SourceLink, Table, aside, note, say
from briefing.scope import Scope
from briefing.sections.label_trials import trial_of_table, trials_in_prose
from briefing.sections.results import result
from briefing.sources.literature import Label, label_part
from retrieval.rows import Row
from schemas.documents import CELL_SEPARATOR

_PAPERS = 20
_LABELS = 8
_LABELS_TABLES = 48  # which the labels share
_PAPERS_TABLES = 2
_ROWS = 8
_SENTENCES = 4
_LONGEST_SENTENCE = 700
# "… in Patients Who Received Adjuvant Chemotherapy", "… (CPS ≥10)"
_NARROWING = re.compile(r"sub-?(?:group|population|set)|\b(?:patients|subjects) (?:who|with)\b|[≥≤<>]", re.IGNORECASE)
_SECONDARY = re.compile(r"sub-?(?:group|population|set)|explorator|post[- ]hoc|\bamong\b", re.IGNORECASE)
_WHOLE = re.compile(r"\ball (?:randomi[sz]ed|patients|subjects)|overall (?:pop|study)|\bITT\b|intent", re.IGNORECASE)


class ResultTable(Struct):
    caption: Statement | None
    study_name: str | None
    enrolled: Statement | None  # the words that say whom that study enrolled, with their number as `enrollment`
    effects: list[Statement]
    not_shown: int


class Narrative(Struct):
    study_name: str
    enrolled: Statement
    result: Statement


class Account(Struct):
    doc_id: str
    name: str
    title: str | None
    kind: str  # `label`, or the kind of paper
    tables: list[ResultTable]
    sentences: list[Statement]
    tables_not_shown: int
    narratives: list[Narrative]  # the trials that a label describes in prose


def gather(scope: Scope) -> list[Account]:
    labels = [_account(scope, label.document, "label", label_effects(scope, label)) for label in scope.labels[:_LABELS]]
    papers = [
        _account(scope, paper.document, paper.kind, scope.rows("effects", paper.document["doc_id"]))
        for paper in scope.papers[: 3 * _PAPERS]
    ]
    return [each for kind in (labels, papers) for each in [a for a in kind if a.tables or a.sentences][:_PAPERS]]


def tabulated(accounts: list[Account]) -> list[Statement]:
    """The results of named studies that their tables describe unmistakably."""
    return [
        row | {"table": table.caption["quote"], "enrolled": table.enrolled and table.enrolled["quote"]}
        for account in accounts
        for table in account.tables
        for row in table.effects
        if table.caption and table.study_name and not row["is_ambiguous"]
    ]


def reported(accounts: list[Account], registered: set[str]) -> list[Statement]:
    """The results in trials' own reports, unless the registry gives them too."""
    return [
        row
        for account in accounts
        if account.kind == "trial report"
        for row in (*account.sentences, *(row for table in account.tables for row in table.effects))
        if row["outcome"] and row["study_id"] not in registered and not row.get("is_ambiguous") and _is_main(row)
    ]


def label_effects(scope: Scope, label: Label) -> list[Row]:
    """Those of its clinical studies; with a condition, of the subsections whose opening names it."""
    doc_id = label.document["doc_id"]
    subsections = grouped(label_part(scope.cite, doc_id, "studies"), lambda block: block["path"])
    kept = {
        path
        for path, blocks in subsections.items()
        if scope.naming.names_all(
            scope.topic.conditions,
            doc_id,
            [{"start_char": (start := blocks[0]["start_char"]), "end_char": start + 600}],
        )
    }
    return [row for row in scope.rows("effects", doc_id) if scope.cite.block_at(row)["path"] in kept]


def _account(scope: Scope, document: Row, kind: str, effects: list[Row]) -> Account:
    usable = [row for row in effects if not row["flags"] and row["value"] is not None]
    by_block = grouped(usable, lambda row: scope.cite.block_at(row)["start_char"]).values()
    in_tables = [rows for rows in by_block if scope.cite.block_at(rows[0])["block_type"] == "table"]
    tables = [table for rows in in_tables if (table := _table(scope, kind, rows)).effects]
    tables.sort(key=lambda table: -(table.enrolled["enrollment"] if table.enrolled else 0))
    prose = [row for row in usable if scope.cite.block_at(row)["block_type"] != "table"]
    # An abstract gives the main results. A label's sentence that names no outcome leans on what stands before it.
    prose = [row for row in prose if len(row["quote"]) <= _LONGEST_SENTENCE and (row["outcome"] or kind != "label")]
    prose.sort(key=lambda row: (row["end_char"] > document["open_end"], row["outcome_type"] != "primary"))
    most = _LABELS_TABLES // len(scope.labels[:_LABELS]) if kind == "label" else _PAPERS_TABLES
    return Account(
        document["doc_id"],
        scope.cite.name(document["doc_id"]),
        document["title"],
        kind,
        tables[:most],
        [scope.cite.fact(row) for row in firsts(prose, lambda row: row["start_char"])[:_SENTENCES]],
        len(tables[most:]),
        [
            Narrative(trial.name, trial.enrolled, scope.cite.fact(row, study_name=trial.name))
            for rows in by_block
            if kind == "label" and (block := scope.cite.block_at(rows[0]))["block_type"] == "paragraph"
            for trial, row in trials_in_prose(scope.cite, block, rows)
            if trial.enrolled and trial.name not in {table.study_name for table in tables} and _is_main(row)
        ],
    )


def _is_main(sentence: Row) -> bool:
    return len(sentence["quote"]) <= _LONGEST_SENTENCE and not (
        sentence["subgroup"] or _SECONDARY.search(sentence["quote"])
    )


def _table(scope: Scope, kind: str, rows: list[Row]) -> ResultTable:
    block = scope.cite.block_at(rows[0])
    caption = scope.cite.caption(block)
    title = scope.cite.block(caption) if caption else None
    trial = trial_of_table(scope.cite, block) if kind == "label" else None
    of_table = {
        "study_name": trial and trial.name,
        "may_be_subgroup": bool(title and _NARROWING.search(title["quote"]) and not _WHOLE.search(title["quote"])),
    }
    named = [row | of_table | {"column": _column(scope, block, row)} for row in rows if row["outcome"]]
    # A table may repeat an outcome for subgroups, under headings that the rules did not attach.
    alike = Counter(map(_description, named))
    effects = [scope.cite.fact(row, is_ambiguous=alike[_description(row)] > 1) for row in named[:_ROWS]]
    name, enrolled = (trial.name, trial.enrolled) if trial else (None, None)
    return ResultTable(title, name, enrolled, effects, len(rows) - len(effects))


def _description(row: Row) -> tuple[str | None, ...]:
    return tuple(
        row[name] for name in ("outcome", "intervention", "comparator", "population", "column", "measure", "time_frame")
    )


def _column(scope: Scope, table: Row, effect: Row) -> str | None:
    """A heading that spans the arms' own and narrows their patients."""
    cells = effect["quote"].partition("\n")[0].split(CELL_SEPARATOR)
    printed = (at for at, cell in enumerate(cells) if at and cell.startswith(effect["value_text"]))
    places = [at for at in printed if (effect["ci_low_text"] or "") in cells[at]]
    header = scope.cite.block(table)["quote"].split("\n")[: scope.cite.header_rows(table)]
    for line in header if len(places) == 1 and header[1:] else ():
        # A cell that spans is followed by empty ones.
        headings = [cell.strip() for cell in line.split(CELL_SEPARATOR)]
        at = next((at for at in range(min(places[0], len(headings) - 2), 0, -1) if headings[at]), 0)
        heading, is_over = headings[at], at and not any(headings[at + 1 : max(places[0], at + 1) + 1])
        if is_over and not (_WHOLE.search(heading) or any(arm in heading or heading in arm for arm in effect["arms"])):
            return str(heading)
    return None


def circumstances(effect: Statement) -> str:
    said = (None if effect["subgroup"] else effect["population"], effect["time_frame"])
    return "; ".join(filter(None, said))


def lay_out(account: Account) -> Fold:
    blocks: list[Block] = [note(SourceLink(account.name, account.doc_id), f", {account.kind}")]
    for each in account.narratives:
        blocks += [Heading(each.study_name), say("In ", Cite(each.enrolled["quote"], each.enrolled), ":")]
        blocks.append(Paragraph([Cite(each.result["quote"], each.result)], "quotation"))
    # Where a label tells of several trials, a sentence alone does not say which it is of.
    if account.sentences and not account.narratives:
        blocks.append(Bullets([[Cite(row["quote"], row)] for row in account.sentences]))
    for table in account.tables:
        blocks.append(Heading(title := phrases.opening(table.caption["quote"]) if table.caption else "A table"))
        if table.enrolled:
            blocks.append(say(f"{table.study_name} enrolled ", Cite(table.enrolled["quote"], table.enrolled), "."))
        rows: list[list[Cell]] = [
            [
                [
                    row["outcome"],
                    aside(phrases.parts(circumstances(row), row["is_ambiguous"] and row["analysis_label"])),
                ],
                [phrases.comparison(row)],
                result(row),
            ]
            for row in table.effects
        ]
        blocks.append(Table(title, ["Outcome", "Arms", "Result"], rows))
        if table.not_shown:
            blocks.append(note(f"The table has {phrases.counted(table.not_shown, 'more result')}."))
    if account.tables_not_shown:
        blocks.append(note(f"It has {phrases.counted(account.tables_not_shown, 'more table')} of results."))
    return Fold(
        account.name if account.kind == "label" else phrases.opening(account.title or account.name, 130), blocks
    )
