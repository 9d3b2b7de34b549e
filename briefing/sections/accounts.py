"""The results that papers and labels give. Rules extracted them, so prose is shown in its own words."""

import re

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts
from briefing.layout import Block, Bullets, Cell, Cite, Fold, Heading, Paragraph, SourceLink, Table, aside, note, say
from briefing.scope import Scope
from briefing.sections.label_trials import trials_in_prose
from briefing.sections.result_tables import ResultTable, result_table
from briefing.sections.results import result
from briefing.sources.literature import Label, Paper, label_part
from briefing.topic import stems
from retrieval.rows import Row

_PAPERS = 20
_LABELS = 8
_LABELS_TABLES = 48  # which the labels share
_PAPERS_TABLES = 2
_SENTENCES = 4
_LONGEST_SENTENCE = 700
_OPENING = 600  # characters of a label's subsection that say what it is about
_SECONDARY = re.compile(
    r"sub-?(?:group|population|set)|explorator|sensitivity analys|post[- ]hoc|\bamong\b|\bpredictor", re.IGNORECASE
)
# A trial in "heart failure attributable to ischemia, hypertension or cardiomyopathy" is none in hypertension.
_IN_PASSING = re.compile(r"\b(?:attribut\w+|due|secondary) to [^.,]{0,40},|\bexclu[ds]|\d%\)? (?:had|of)\b")
_REANALYSIS = re.compile(r"post[- ]hoc|(?:secondary|subgroup|pooled) analys|sub-?study", re.IGNORECASE)
# Numbers there are assumed for the sample's size, or are other studies'.
_NO_RESULTS = re.compile(r"introduction|background|methods?\b|statistic|discussion", re.IGNORECASE)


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
    narratives: list[Narrative] = []  # the trials that a label describes in prose
    main_result: Statement | None = None  # the sentence of a paper that may stand on the first screen


def gather(scope: Scope) -> list[Account]:
    labels = [_of_label(scope, label) for label in scope.labels[:_LABELS]]
    papers = [_of_paper(scope, paper) for paper in scope.papers[: 3 * _PAPERS]]
    return [*filter(_has_results, labels), *list(filter(_has_results, papers))[:_PAPERS]]


def _has_results(account: Account) -> bool:
    return bool(account.tables or account.sentences)


def tabulated(accounts: list[Account]) -> list[Statement]:
    """The results of named studies that their tables describe unmistakably."""
    return [
        row
        | {"table": table.caption["quote"], "enrolled": table.enrolled and table.enrolled["quote"]}
        | {"starts_late": table.starts_late}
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
    kept = set()
    for first in firsts(label_part(scope.cite, doc_id, "studies"), lambda block: block["path"]):
        start = first["start_char"]
        in_passing = _IN_PASSING.search(scope.cite.text(doc_id), start, start + _OPENING)
        opening = {"start_char": start, "end_char": in_passing.start() if in_passing else start + _OPENING}
        if scope.naming.names_all(scope.topic.conditions, doc_id, [opening]):
            kept.add(first["path"])
    return [row for row in scope.rows("effects", doc_id) if scope.cite.block_at(row)["path"] in kept]


def _of_label(scope: Scope, label: Label) -> Account:
    doc_id = label.document["doc_id"]
    effects = _usable(label_effects(scope, label))
    tables = _tables(scope, effects, is_label=True)
    most = _LABELS_TABLES // len(scope.labels[:_LABELS])
    # A label's sentence that names no outcome leans on what stands before it.
    sentences = _sentences(scope, label.document, [row for row in effects if row["outcome"]])
    tabulated_trials = {table.study_name for table in tables}
    narratives = [
        Narrative(trial.name, trial.enrolled, scope.cite.fact(row, study_name=trial.name))
        for block, rows in scope.cite.by_block(effects)
        if block["block_type"] == "paragraph"
        for trial, row in trials_in_prose(scope.cite, block, rows)
        if trial.enrolled and trial.name not in tabulated_trials and _is_main(row)
    ]
    name, title = scope.cite.name(doc_id), label.document["title"]
    return Account(doc_id, name, title, "label", tables[:most], sentences, len(tables[most:]), narratives)


def _of_paper(scope: Scope, paper: Paper) -> Account:
    document, doc_id = paper.document, paper.document["doc_id"]

    def is_result(row: Row) -> bool:
        block = scope.cite.block_at(row)
        is_prose_of_body = row["end_char"] > document["open_end"] and block["block_type"] != "table"
        section = block["path"].partition(" > ")[0]
        return not (is_prose_of_body and _NO_RESULTS.search(section) and "result" not in section.lower())

    effects = [row for row in _usable(scope.rows("effects", doc_id)) if is_result(row)]
    tables = _tables(scope, effects, is_label=False)
    sentences = _sentences(scope, document, effects)
    return Account(
        doc_id,
        scope.cite.name(doc_id),
        document["title"],
        paper.kind,
        tables[:_PAPERS_TABLES],
        sentences,
        len(tables[_PAPERS_TABLES:]),
        main_result=sentences[0] if sentences and _speaks_for(scope, paper, sentences[0]) else None,
    )


def _usable(effects: list[Row]) -> list[Row]:
    return [row for row in effects if not row["flags"] and row["value"] is not None]


def _tables(scope: Scope, effects: list[Row], is_label: bool) -> list[ResultTable]:
    """The largest trial's first."""
    blocks = [(block, rows) for block, rows in scope.cite.by_block(effects) if block["block_type"] == "table"]
    tables = [table for block, rows in blocks if (table := result_table(scope.cite, block, rows, is_label)).effects]
    return sorted(tables, key=lambda table: -((table.enrolled and table.enrolled["enrollment"]) or 0))


def _sentences(scope: Scope, document: Row, effects: list[Row]) -> list[Statement]:
    """An abstract's first, since it gives the main results."""
    prose = [row for row in effects if scope.cite.block_at(row)["block_type"] != "table"]
    prose = [row for row in prose if len(row["quote"]) <= _LONGEST_SENTENCE]
    prose.sort(key=lambda row: (row["end_char"] > document["open_end"], row["outcome_type"] != "primary"))
    return [scope.cite.fact(row) for row in firsts(prose, lambda row: row["start_char"])[:_SENTENCES]]


def _speaks_for(scope: Scope, paper: Paper, sentence: Statement) -> bool:
    """It is from the abstract of a trial's first report, and names its outcome and the treatment."""
    doc_id, abstract_end = paper.document["doc_id"], paper.document["open_end"]
    is_first_report = paper.kind == "trial report" and not _REANALYSIS.search(scope.cite.text(doc_id), 0, abstract_end)
    names_outcome = stems(sentence["outcome"] or "") & stems(sentence["quote"])
    names_treatment = scope.naming.names_all(scope.topic.treatments, doc_id, [sentence])
    is_in_abstract = sentence["end_char"] <= abstract_end
    return bool(is_first_report and is_in_abstract and names_outcome and names_treatment and _is_main(sentence))


def _is_main(sentence: Row) -> bool:
    is_secondary = sentence["subgroup"] or _SECONDARY.search(sentence["quote"])
    return len(sentence["quote"]) <= _LONGEST_SENTENCE and not is_secondary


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
        blocks += _table_blocks(table)
    if account.tables_not_shown:
        blocks.append(note(f"It has {phrases.counted(account.tables_not_shown, 'more table')} of results."))
    summary = account.name if account.kind == "label" else phrases.opening(account.title or account.name, 130)
    return Fold(summary, blocks)


def _table_blocks(table: ResultTable) -> list[Block]:
    title = phrases.opening(table.caption["quote"]) if table.caption else "A table"
    blocks: list[Block] = [Heading(title)]
    if table.enrolled:
        blocks.append(say(f"{table.study_name} enrolled ", Cite(table.enrolled["quote"], table.enrolled), "."))
    rows: list[list[Cell]] = []
    for effect in table.effects:
        details = phrases.parts(circumstances(effect), effect["is_ambiguous"] and effect["analysis_label"])
        rows.append([[effect["outcome"], aside(details)], [phrases.comparison(effect)], result(effect)])
    blocks.append(Table(title, ["Outcome", "Arms", "Result"], rows))
    if table.not_shown:
        blocks.append(note(f"The table has {phrases.counted(table.not_shown, 'more result')}."))
    return blocks
