"""The questions that pending trials, missing evidence and choices in practice raise."""

from collections.abc import Iterator

from briefing import phrases
from briefing.dossier import Dossier
from briefing.grouping import firsts, grouped
from briefing.questions.asking import Candidate, ask, estimated, quoted
from briefing.scope import Scope
from briefing.sections.dosing import regimen_words

_CAUSES = {"against": "against", "neither": "undecided"}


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
    main = [row for each in dossier.headlines if not each.is_verbatim and (row := each.findings[0].effect)][:2]
    if not (dossier.guidelines.recommendations or dossier.guidelines.withheld):
        yield ask("no_guideline", map(estimated, main[:1]), topic=dossier.topic)
    for each in dossier.coverage.without_results:
        trials = phrases.counted(each.sources, "trial")
        yield ask("no_results_in", map(quoted, each.examples[:2]), condition=each.name, trials=trials)
    cells = dossier.evidence_map.cells
    # A record may name only the class, which other trials do have results for.
    linked = {row["concept_id"] for trial in scope.trials for row in trial.tested if row["concept_id"]}
    members = {scope.label_of(code) for code in linked} - {part.label for part in dossier.read_as if scope.reported}
    for name, own in grouped(cells, lambda cell: cell.intervention).items():
        if name in members and all(set(cell.counts) == {"planned"} for cell in own):
            yield ask("untested", (quoted(cell.rows[0]) for cell in own[:2]), intervention=name)
    for outcome, own in grouped(cells, lambda cell: cell.outcome).items():
        if not any({"compared", "extracted"} & set(cell.counts) for cell in own):
            yield ask("uncompared", (quoted(cell.rows[0]) for cell in own[:2]), outcome=outcome.lower())
    tested = {trial.doc_id: {scope.treatment_name(row) for row in trial.tested} for trial in scope.shown}
    names = [min(drugs) for row in main if len(drugs := tested.get(row["doc_id"], set())) == 1]
    if scope.topic.treatment_concepts and len(set(names)) == 2:
        yield ask("choice", map(estimated, main), one=names[0], other=names[1])


def of_practice(dossier: Dossier) -> Iterator[Candidate]:
    direct = (row for row in dossier.guidelines.recommendations if row["is_direct"])
    for row in firsts(direct, lambda row: (row["body"], row["direction"]))[:6]:
        body, words = phrases.opening(row["body"] or row["source_name"], 70), phrases.opening(row["quote"], 240)
        cited = [quoted(row, f"{row['grade'] or 'ungraded'}, {row['year'] or 'undated'}")]
        yield ask(_CAUSES.get(row["direction"], "recommended"), cited, body=body, words=words.rstrip("."))
    for drug, regimens in grouped(dossier.dosing.regimens, lambda each: each.drug).items():
        doses = firsts((each.doses[0] for each in regimens), lambda row: row["amount"])
        if len({row["doc_id"] for row in doses}) > 1:
            yield ask("doses_differ", (quoted(row, regimen_words(row)) for row in doses[:3]), drug=drug)
    for label in dossier.dosing.labels[:1]:
        yield ask("labelled_dose", map(quoted, label.sentences[:2]), label=label.name)
    for each in dossier.devices.types[:4] if dossier.devices else ():
        statuses = [quoted(row, row["mri_safety"]) for row in each.mri_safety]
        brands = [quoted(row, row["company"]) for row in each.brands[:3]]
        if len(statuses) > 1:
            yield ask("mri", statuses, type=each.name)
        elif statuses and "does not contain" in each.mri_safety[0]["mri_safety"]:
            yield ask("mri_unstated", statuses, type=each.name)
        if each.companies > 1:
            yield ask("makers", brands, type=each.name)
        if not dossier.headlines:
            yield ask("no_trials", brands[:1], type=each.name)
