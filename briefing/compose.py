"""From a topic to its dossier."""

from briefing.citations import Citations
from briefing.dossier import Dossier, Trial
from briefing.phrases import topic_part
from briefing.results import add_results
from briefing.topic import TrialMatch, find_trials, read_topic
from ontology.catalog import Catalog
from retrieval.request import checked_query
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError


def compose_dossier(snapshot: Snapshot, catalog: Catalog, topic: str, max_trials: int) -> Dossier:
    topic = checked_query(topic, "topic")
    parts = read_topic(topic, catalog)
    found = sorted(find_trials(snapshot, catalog, parts), key=lambda match: -(match.study["enrollment"] or 0))
    if not found:
        wanted = " and ".join(map(topic_part, parts)) or repr(topic)
        raise MedkgError(
            f"none of the {snapshot.trial_index.size:,} stored trials names {wanted}; try fewer words, or `med search`"
        )
    dossier = Dossier(
        topic=topic,
        read_as=parts,
        published_at=snapshot.manifest.published_at,
        trials=[],
        more_with_results=[],
        without_results=[],
        not_tested=[],
    )
    for match in found:
        cite = Citations(snapshot, match.study["doc_id"])
        trial = _trial(snapshot, match, cite)
        if trial.relation != "subject":
            dossier.not_tested.append(trial)
        elif not trial.has_results:
            dossier.without_results.append(trial)
        elif len(dossier.trials) >= max_trials:
            dossier.more_with_results.append(trial)
        else:
            add_results(trial, snapshot, match.study["doc_id"], cite)
            dossier.trials.append(trial)
    return dossier


def _trial(snapshot: Snapshot, match: TrialMatch, cite: Citations) -> Trial:
    study = match.study
    (document,) = snapshot.rows("documents", doc_id=study["doc_id"])
    enrollment = {name: study[name] for name in ("enrollment", "enrollment_type")}
    return Trial(
        **{name: study[name] for name in ("study_id", "title", "acronym", "status", "phase", "has_results")},
        url=document["url"],
        enrollment=None if study["enrollment"] is None else cite.of_block("/designModule", **enrollment),
        relation=match.relation,
        matches=match.matches,
    )
