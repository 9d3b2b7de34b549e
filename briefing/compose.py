"""From a topic to its dossier."""

from datetime import date
from itertools import chain

from briefing.citations import passage_key, statements_in
from briefing.dossier import Dossier
from briefing.questions import gaps, harms, labels, practice
from briefing.questions.asking import Question, ranked
from briefing.questions.results import of_results
from briefing.scope import Scope
from briefing.sections import (
    accounts,
    changes,
    coverage,
    cross_checks,
    devices,
    dosing,
    eligibility,
    evidence_map,
    guidelines,
    headlines,
    pending,
    pico,
    plots,
    results,
    safety,
)
from briefing.sources.trials import named_trial
from briefing.suggestions import UnknownTopicError, suggestions_for
from briefing.topic import resolve
from retrieval.access import Access
from retrieval.request import checked_query
from retrieval.snapshot import Snapshot
from schemas.errors import UsageError


def compose(snapshot: Snapshot, topic: str, access: Access, max_trials: int = 30, since: date | None = None) -> Dossier:
    topic = checked_query(topic, "topic")
    wanted = named_trial(snapshot, topic) or resolve(topic, snapshot.catalog, access.vocabularies)
    if not wanted.required:
        raise UsageError(f"the topic “{wanted.text}” names nothing to look for; name a drug, device or condition")
    scope = Scope(snapshot, wanted, access, max_trials)
    stance, records = guidelines.gather(scope), devices.gather(scope)
    is_near = all(trial.relation == "other" for trial in scope.found)
    if is_near and not (scope.all_papers or scope.labels or stance.guidelines or (records and records.records)):
        raise UnknownTopicError(wanted.text, suggestions_for(snapshot, wanted, access.vocabularies))

    trials, extracted, unknowns = results.gather(scope), accounts.gather(scope), pending.gather(scope)
    dossier = Dossier(
        topic=wanted.text,
        read_as=wanted.parts,
        published_at=snapshot.manifest.published_at,
        headlines=headlines.gather(trials, extracted),
        changes=changes.gather(scope, stance, since) if since else None,
        pico=pico.gather(scope, extracted),
        plots=plots.gather(scope, extracted),
        trials=trials,
        trials_not_shown=len(scope.reported) - len(trials),
        accounts=extracted,
        cross_checks=cross_checks.gather(scope),
        safety=safety.gather(scope),
        dosing=dosing.gather(scope),
        eligibility=eligibility.gather(scope),
        guidelines=stance,
        pending=unknowns,
        devices=records,
        evidence_map=evidence_map.gather(scope, extracted),
        questions=[],
        coverage=coverage.gather(scope, stance, unknowns, records),
    )
    dossier.questions = _questions(scope, dossier)
    _check_and_credit(scope, dossier)
    return dossier


def _questions(scope: Scope, dossier: Dossier) -> list[Question]:
    raised = (
        of_results(scope, dossier),
        labels.of_labels(scope, dossier),
        harms.of_events(dossier),
        harms.of_exclusions(dossier),
        gaps.of_pending(scope, dossier),
        gaps.of_gaps(scope, dossier),
        practice.of_choice(scope, dossier),
        practice.of_guidelines(dossier),
        practice.of_doses(scope, dossier),
        practice.of_devices(scope, dossier),
    )
    return ranked(chain(*raised))


def _check_and_credit(scope: Scope, dossier: Dossier) -> None:
    """Walks the finished dossier, so that no section can cite past the check."""
    statements = list(statements_in(dossier))
    for statement in statements:
        scope.cite.check(statement)
    dossier.passages = {passage_key(statement): scope.cite.passage(statement) for statement in statements}
    members = (member.doc_id for member in dossier.coverage.sources if member.relation == "subject")
    doc_ids = dict.fromkeys([*(statement["doc_id"] for statement in statements), *members])
    dossier.sources = {doc_id: scope.cite.source(doc_id) for doc_id in doc_ids}
