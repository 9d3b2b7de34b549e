"""What has changed since a day: in the corpus, and by the sources' own dates."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import grouped
from briefing.layout import (
    Block,
    Cell,
    Cite,
    Heading,
    Inline,
    Section,
    SourceLink,
    Table,
    aside,
    folded,
    line,
    note,
    say,
)
from briefing.scope import Scope
from briefing.sections.guidelines import Stance
from extraction.registry.wording import words
from retrieval.manifest import Deletion
from retrieval.rows import Row

_LISTED = 60
_RESULTS = 6
_DAY = re.compile(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?!\d)")
_PRINTED = ("value_text", "ci_low_text", "ci_high_text", "p_text")


class Change(Struct):
    doc_id: str
    name: str
    title: str | None
    what: list[str]
    results: list[Statement] = []  # new or altered; an altered one has its earlier numbers as `was`


class Changes(Struct):
    since: date
    is_all_new: bool  # nothing on the topic was stored before that day
    stored: list[Change]
    stored_total: int
    dated: list[Change]
    dated_total: int
    deleted: list[Deletion]  # by their sources


def gather(scope: Scope, stance: Stance, since: date) -> Changes:
    documents = [*(paper.document for paper in scope.all_papers), *(label.document for label in scope.labels)]
    doc_ids = [trial.doc_id for trial in scope.trials] + [document["doc_id"] for document in documents]
    doc_ids += dict.fromkeys(row["doc_id"] for row in stance.recommendations)
    history = grouped(scope.snapshot.scan("versions", doc_id=doc_ids), lambda row: row["doc_id"])
    studies = {trial.doc_id: trial.study for trial in scope.trials}
    day = since.isoformat()
    deleted = [each for each in scope.snapshot.manifest.deletions if each.deleted_on >= day and _was_in(scope, each)]
    is_all_new = all(each.stored_on >= day for each in deleted) and all(
        row["stored_at"] >= day for rows in history.values() for row in rows
    )
    stored, dated = [], []
    for doc_id in dict.fromkeys(doc_ids):
        document = scope.cite.document(doc_id)
        (current,) = (row for row in history[doc_id] if row["version_id"] == document["version_id"])
        earlier = [row for row in history[doc_id] if row["stored_at"] < day]
        study, name, title = studies.get(doc_id), scope.cite.name(doc_id), phrases.opening(document["title"] or "")
        if current["stored_at"] >= day and not is_all_new:
            what, results = _difference(scope, doc_id, earlier[-1] if earlier else None, study)
            stored.append(Change(doc_id, name, title, what, results))
        if events := list(_dated(document, current, study, day, scope.today.isoformat())):
            dated.append(Change(doc_id, name, title, events))
    stored.sort(key=lambda change: not change.results)
    return Changes(since, is_all_new, stored[:_LISTED], len(stored), dated[:_LISTED], len(dated), deleted)


def _was_in(scope: Scope, deletion: Deletion) -> bool:
    """It reported one of the trials, or named the topic's subject. A paper's title often leaves out the condition."""
    topic, subjects = scope.topic, set(deletion.subjects)
    wanted = topic.required if deletion.doc_id.startswith("ctgov:") else topic.treatments or topic.required
    return any(trial.study_id in subjects for trial in scope.trials) or all(each.concepts & subjects for each in wanted)


def _difference(scope: Scope, doc_id: str, before: Row | None, study: Row | None) -> tuple[list[str], list[Statement]]:
    is_retracted = scope.cite.document(doc_id)["retracted"]
    what = ["new version" if before else "added", *(["retracted"] if is_retracted else [])]
    if before and study and before["status"]:
        what += _record_changes(before, study)
    if is_retracted or (before and not before["was_extracted"]):
        return what, []
    effects = [
        row for row in scope.rows("effects", doc_id) if not row["flags"] and row["value_text"] and row["outcome"]
    ]
    effects.sort(key=lambda row: row["outcome_type"] != "primary")
    if not before:
        return what, [scope.cite.fact(row) for row in effects if row["outcome_type"] == "primary"][:2]
    counts, changed = _result_changes(scope, before, effects)
    return what + counts, changed


def _record_changes(before: Row, study: Row) -> Iterator[str]:
    if study["has_results"] and not before["has_results"]:
        yield "results posted"
    for name, title in (("status", "status"), ("enrollment", "enrolment"), ("completion_date", "completion")):
        if before[name] != study[name]:
            yield f"{title} from {words(str(before[name] or 'none'))} to {words(str(study[name] or 'none'))}"


def _result_changes(scope: Scope, before: Row, effects: list[Row]) -> tuple[list[str], list[Statement]]:
    doc_id = before["doc_id"]
    old = scope.snapshot.rows("earlier_effects", doc_id=doc_id, version_id=before["version_id"])
    held = {(_analysis(row), _numbers(row)) for row in old}
    now = {(_analysis(row), _numbers(row)) for row in scope.rows("effects", doc_id)}
    replaced = grouped((row for row in old if (_analysis(row), _numbers(row)) not in now), _analysis)
    changed = []
    for row in effects:
        if (_analysis(row), _numbers(row)) not in held:
            was = replaced.pop(_analysis(row), [])
            changed.append(scope.cite.fact(row, was=phrases.numbers(was[0]) if len(was) == 1 else None))
    counts = {"new or altered result": len(changed), "result withdrawn": sum(map(len, replaced.values()))}
    said = [phrases.counted(count, noun, noun.replace("result", "results")) for noun, count in counts.items() if count]
    return said, sorted(changed, key=lambda row: not row["was"])[:_RESULTS]


def _analysis(row: Row) -> tuple[object, ...]:
    return row["outcome"], row["analysis_label"], row["measure"], tuple(row["arms"])


def _numbers(row: Row) -> tuple[object, ...]:
    return tuple(row[name] for name in _PRINTED)


def _dated(document: Row, version: Row, study: Row | None, day: str, today: str) -> Iterator[str]:
    if study:
        has_ended = study["status"] in ("COMPLETED", "TERMINATED")
        for verb, when, holds in (
            ("started", study["start_date"], study["status"] != "NOT_YET_RECRUITING"),
            ("ended", study["completion_date"], has_ended),
        ):
            if holds and when and day[: len(when)] <= when <= today:
                yield f"{verb} {when}"
    if (found := _DAY.search(version["revision"] or "")) and document["source"] not in ("pubmed", "pmc"):
        if (revised := "-".join(found.groups())) >= day:
            yield f"{'record updated' if study else 'revised'} {revised}"
    elif not study and str(document["year"] or "") >= day[:4]:
        yield f"published in {document['year']}"


def lay_out(changes: Changes) -> Section:
    blocks: list[Block] = [Heading("In the corpus")]
    if changes.is_all_new:
        blocks.append(say("Nothing on this topic was stored before that day, so there is nothing to compare with."))
    else:
        blocks += _list(changes.stored, changes.stored_total, "No source on this topic was added or replaced.")
    if changes.deleted:
        rows: list[list[Cell]] = [[[each.doc_id], [each.deleted_on]] for each in changes.deleted]
        blocks += [
            Heading("Deleted by their sources"),
            note("Nothing here rests on these any longer. An earlier dossier may have quoted them."),
            *folded(Table("Deleted sources", ["Source", "Left the corpus"], rows), 8, "sources"),
        ]
    blocks += [
        Heading("By the sources' own dates"),
        *_list(changes.dated, changes.dated_total, "No source is dated that late."),
    ]
    return Section("changes", f"Since {changes.since}", blocks)


def _list(changes: list[Change], total: int, otherwise: str) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            [SourceLink(each.name, each.doc_id), aside(each.title or "")],
            ["; ".join(each.what), *map(_result, each.results)],
        ]
        for each in changes
    ]
    more = [note(f"And {total - len(rows)} more.")] if total > len(rows) else []
    return [*folded(Table("Changes", ["Source", "Change"], rows), 8, "sources"), *more] if rows else [say(otherwise)]


def _result(row: Statement) -> Inline:
    was = f" (was {row['was']})" if row.get("was") else ""
    said = " · ".join([phrases.opening(row["outcome"], 110), phrases.comparison(row), *phrases.marks(row)])
    return line(Cite(phrases.numbers(row), row), was, aside(said))
