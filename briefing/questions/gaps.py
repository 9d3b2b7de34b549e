"""The questions that pending trials and missing evidence raise."""

from collections.abc import Iterator

from briefing import phrases
from briefing.dossier import Dossier
from briefing.grouping import grouped
from briefing.outcome_kinds import HARMS, listed_kinds
from briefing.questions.asking import Candidate, ask, estimated, quoted
from briefing.scope import Scope
from briefing.sections.headlines import main_effects


def of_pending(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    largest = max((trial.study["enrollment"] or 1 for trial in scope.reported), default=1)
    listings = {
        "ongoing": dossier.pending.ongoing.trials[:4],
        "unreported": [trial for trial in dossier.pending.unreported.trials if trial.is_late][:3],
        "stopped": dossier.pending.stopped.trials[:1],
    }
    for cause, trials in listings.items():
        for trial in trials:
            size = trial.enrollment["enrollment"] if trial.enrollment else 0
            enrolled = trial.enrollment and quoted(trial.enrollment, phrases.enrolled(trial.enrollment))
            cited = [quoted(trial.status if cause == "stopped" else trial.primary_outcome), enrolled]
            share = 0.55 + 0.45 * min(size / largest, 1) ** 0.5
            yield ask(cause, cited, share, trial=trial.name, title=phrases.opening(trial.title or "", 140))


def of_gaps(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    if not (dossier.guidelines.recommendations or dossier.guidelines.withheld):
        estimates = [row for row in main_effects(dossier.headlines) if row["value_text"]]
        yield ask("no_guideline", map(estimated, estimates[:1]), topic=dossier.topic)
    for each in dossier.coverage.without_results:
        trials = phrases.counted(each.sources, "trial")
        yield ask("no_results_in", map(quoted, each.examples[:2]), condition=each.name, trials=trials)
    yield from _untested(scope, dossier)
    yield from _uncompared(scope, dossier)


def _untested(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    # A trial that meets a treatment only by its words may test anything.
    trials = [trial for trial in scope.trials if trial.treatments or not scope.topic.treatments]
    names = {scope.label_of(row["concept_id"]) for trial in trials for row in trial.tested}
    names -= {scope.label_of(row["concept_id"]) for trial in scope.reported for row in trial.tested}
    if scope.reported:
        # A record may name only the class, which other trials do have results for; or have results under the class.
        names -= {part.label for part in dossier.read_as}
        reported = {row["concept_id"] for trial in scope.reported for row in trial.tested}
        codes = {row["concept_id"] for trial in trials for row in trial.tested if row["concept_id"]}
        names -= {scope.label_of(code) for code in codes if not reported.isdisjoint(scope.snapshot.ancestors(code))}
    for name, cells in grouped(dossier.evidence_map.cells, lambda cell: cell.intervention).items():
        if name in names and all(set(cell.counts) == {"planned"} for cell in cells):
            yield ask("untested", (quoted(cell.rows[0]) for cell in cells[:2]), intervention=name)


def _uncompared(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    """Only for the kinds of outcome whose titles are sorted reliably. Safety does compare adverse events."""
    # Rules miss many of the results in papers and labels, so with those at hand no absence can be claimed.
    if not scope.reported or dossier.trials_not_shown or scope.papers or scope.labels:
        return
    analysed = {
        scope.outcome_kind(row["outcome"]) for each in scope.shown for row in scope.rows("effects", each.doc_id)
    }
    unanalysed = listed_kinds().keys() - analysed - {HARMS}
    for kind, cells in grouped(dossier.evidence_map.cells, lambda cell: cell.outcome).items():
        if kind in unanalysed and sum(sum(cell.counts.values()) for cell in cells) > 1:
            yield ask(
                "uncompared", (quoted(cell.rows[0]) for cell in cells[:2]), outcome=kind.lower(), topic=dossier.topic
            )
