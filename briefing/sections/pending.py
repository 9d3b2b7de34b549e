"""Trials whose results are not known: those under way, and those that ended without a report."""

from datetime import timedelta

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import grouped
from briefing.layout import Block, Cell, Cite, Heading, Section, SourceLink, Table, aside, caution, folded, note, say
from briefing.scope import Scope
from briefing.sources.trial import Trial
from extraction.registry.wording import words

ONGOING = frozenset({"NOT_YET_RECRUITING", "RECRUITING", "ENROLLING_BY_INVITATION", "ACTIVE_NOT_RECRUITING"})
_LISTED = 30
_OPEN = 5
_TIME_TO_REPORT = timedelta(days=365)


class Pending(Struct):
    doc_id: str
    study_id: str
    name: str
    title: str | None
    enrollment: Statement | None
    status: Statement | None
    primary_outcome: Statement | None
    is_late: bool  # under way past its planned end; or ended over a year ago


class Listing(Struct):
    total: int
    trials: list[Pending]


class Unknowns(Struct):
    ongoing: Listing
    unreported: Listing  # completed, with no results and no paper
    stopped: Listing
    published_elsewhere: int  # completed without results, whose record lists a paper that the corpus lacks
    status_unknown: int


def gather(scope: Scope) -> Unknowns:
    reported = {study_id for paper in scope.all_papers if paper.kind != "protocol" for study_id in paper.study_ids}
    silent = [trial for trial in scope.trials if not trial.study["has_results"] and trial.study_id not in reported]
    by_status = grouped(silent, lambda trial: "ongoing" if trial.study["status"] in ONGOING else trial.study["status"])
    completed = by_status.get("COMPLETED", [])
    references = scope.snapshot.select(
        "stated_terms", ("kind", "subject"), doc_id=[trial.doc_id for trial in completed]
    )
    with_papers = {row["doc_id"] for row in references if row["kind"] == "reference" and row["subject"] != "BACKGROUND"}
    return Unknowns(
        _listing(scope, by_status.get("ongoing", [])),
        _listing(scope, [trial for trial in completed if trial.doc_id not in with_papers]),
        _listing(scope, by_status.get("TERMINATED", [])),
        len(with_papers),
        len(by_status.get("UNKNOWN", [])),
    )


def _listing(scope: Scope, trials: list[Trial]) -> Listing:
    pico = scope.by_document("pico", trials[:_LISTED])
    listed = []
    for trial in trials[:_LISTED]:
        primary = next((row for row in pico[trial.doc_id] if "/primaryOutcomes/" in row["locator"]), None)
        due = scope.today - (timedelta() if trial.study["status"] in ONGOING else _TIME_TO_REPORT)
        ended = trial.study["completion_date"]
        listed.append(
            Pending(
                trial.doc_id,
                trial.study_id,
                scope.cite.name(trial.doc_id),
                trial.study["title"],
                scope.enrollment(trial),
                scope.status(trial),
                primary and scope.cite.fact(primary),
                bool(ended) and ended < due.isoformat()[: len(ended)],
            )
        )
    return Listing(len(trials), listed)


def lay_out_ongoing(unknowns: Unknowns) -> Section:
    blocks = _blocks(unknowns.ongoing, "Planned end") or [say("The corpus has no trial under way on this topic.")]
    if unknowns.status_unknown:
        blocks.append(note(f"The registry does not know the status of {unknowns.status_unknown} more."))
    return Section("ongoing", "Ongoing trials", blocks)


def lay_out_unreported(unknowns: Unknowns) -> list[Block]:
    blocks: list[Block] = [Heading("Completed, with no results and no paper")]
    if unknowns.unreported.total:
        blocks.append(
            note(
                "No results are registered, the record lists no paper on them, and none is in the corpus. "
                "One may still exist."
            )
        )
    blocks += _blocks(unknowns.unreported, "Completed") or [say("The corpus has no such trial on this topic.")]
    if count := unknowns.published_elsewhere:
        blocks.append(
            note(
                f"Not listed: {phrases.counted(count, 'completed trial')} with no results, "
                "whose record names a paper that the corpus lacks."
            )
        )
    if unknowns.stopped.total:
        blocks += [Heading("Stopped early, with no results"), *_blocks(unknowns.stopped, "Stopped")]
    return blocks


def _blocks(listing: Listing, date_heading: str) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            [SourceLink(trial.name, trial.doc_id), aside(phrases.opening(trial.title or "", 130))],
            [Cite(phrases.enrolled(trial.enrollment), trial.enrollment)] if trial.enrollment else [],
            [Cite(phrases.opening(row["quote"], 130), row)] if (row := trial.primary_outcome) else [],
            _end(trial),
        ]
        for trial in listing.trials
    ]
    if not rows:
        return []
    blocks = folded(Table("Trials", ["Trial", "Size", "First primary outcome", date_heading], rows), _OPEN, "trials")
    more = listing.total - len(rows)
    return [*blocks, note(f"{more} smaller ones are among the studies under Coverage.")] if more else blocks


def _end(trial: Pending) -> Cell:
    if not (status := trial.status):
        return []
    when = Cite(status["completion_date"] or "not stated", status)
    if status["status"] in ONGOING:
        return [when, aside(words(status["status"]) or ""), *[caution("Date has passed")] * trial.is_late]
    return [
        when,
        aside(phrases.opening(status["why_stopped"] or "", 120) or ("" if trial.is_late else "Under a year ago")),
    ]
