"""A trial's registered results beside the same results in its papers and labels."""

from collections.abc import Iterator

from msgspec import Struct

from briefing import phrases
from briefing.agreement import Verdict, compare
from briefing.citations import Statement
from briefing.grouping import firsts
from briefing.layout import Block, Cell, Cite, Heading, Table, aside, caution, folded, note, say, source_of, strong
from briefing.scope import Scope
from briefing.sections.accounts import circumstances
from briefing.sections.label_trials import effects_by_trial
from retrieval.rows import Row

_MOST = 40
_VERDICTS: dict[Verdict, str] = {"agrees": "Agrees", "reversed": "Same size, arms reversed", "differs": "Differs"}


class Check(Struct):
    registry: Statement
    other: Statement
    verdict: Verdict


class CrossChecks(Struct):
    trials_compared: int  # those with registered results, and a paper or label that reports them
    checks: list[Check]


def gather(scope: Scope) -> CrossChecks:
    trials = {trial.study_id: trial for trial in scope.reported}
    accounts = [(trials[study_id], rows) for study_id, rows in _accounts(scope) if study_id in trials]
    pairs = [pair for trial, rows in accounts for pair in compare(scope.effects(trial), rows)]
    # One estimate is often registered twice, for a test against a margin and then one of superiority.
    pairs = firsts(pairs, lambda pair: (pair.registry["outcome_id"], pair.other["fact_id"]))
    pairs.sort(key=lambda pair: (pair.verdict != "differs", pair.registry["outcome_type"] != "primary"))
    checks = [
        Check(scope.cite.fact(pair.registry), scope.cite.fact(pair.other), pair.verdict) for pair in pairs[:_MOST]
    ]
    return CrossChecks(len({trial.study_id for trial, _ in accounts}), checks)


def _accounts(scope: Scope) -> Iterator[tuple[str | None, list[Row]]]:
    for paper in scope.papers:
        if len(paper.study_ids) == 1:
            rows = scope.rows("effects", paper.document["doc_id"])
            yield paper.study_ids[0], [row for row in rows if row["study_id"]]
    links = scope.snapshot.scan(
        "study_documents", study_id=[trial.study_id for trial in scope.reported], relation="reports"
    )
    labels = {label.document["doc_id"] for label in scope.labels} & {link["doc_id"] for link in links}
    for doc_id in sorted(labels):
        yield from effects_by_trial(scope.cite, scope.rows("effects", doc_id))


def lay_out(found: CrossChecks) -> list[Block]:
    heading = Heading("The registry beside papers and labels")
    if not found.trials_compared:
        return [heading, say("No paper or label in the corpus is linked to a trial with registered results.")]
    if not found.checks:
        compared = phrases.counted(found.trials_compared, "trial")
        return [
            heading,
            say(f"For {compared} a paper or label is linked, but no estimate there pairs with a registered one."),
        ]
    rows: list[list[Cell]] = [
        [
            [strong(check.registry["source_name"]), f" {phrases.opening(check.registry['outcome'], 130)}"],
            [
                Cite(phrases.numbers(check.registry), check.registry),
                aside(phrases.opening(check.registry["time_frame"] or "", 70)),
            ],
            [
                Cite(phrases.numbers(check.other), check.other),
                aside(source_of(check.other), f" {circumstances(check.other)}"),
            ],
            [caution(_VERDICTS[check.verdict])] if check.verdict == "differs" else [_VERDICTS[check.verdict]],
        ]
        for check in found.checks
    ]
    return [
        heading,
        note(
            "Estimates and limits are compared to the coarser rounding. "
            "A difference may come from another time point, population or model."
        ),
        *folded(
            Table("Registry beside papers and labels", ["Result", "Registry", "Paper or label", "Check"], rows),
            6,
            "pairs",
        ),
    ]
