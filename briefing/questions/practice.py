"""The questions that choices in practice raise."""

from collections.abc import Iterator

from briefing import phrases
from briefing.dossier import Dossier
from briefing.grouping import firsts, grouped
from briefing.questions.asking import Candidate, ask, estimated, quoted
from briefing.scope import Scope
from briefing.sections.dosing import regimen_words
from briefing.sections.headlines import main_effects

_CAUSES = {"against": "against", "neither": "undecided"}


def of_choice(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    """The two largest results are of two members of the topic's class."""
    main = main_effects(dossier.headlines)[:2]
    tested = {trial.doc_id: {row["concept_id"] for row in trial.tested} for trial in scope.shown}
    sole = [drugs for row in main if len(drugs := tested.get(row["doc_id"], set())) == 1]
    codes = [code for drugs in sole for code in drugs if code]
    if scope.topic.treatment_concepts and len(codes) == 2:
        one, other = codes
        if one not in scope.snapshot.ancestors(other) and other not in scope.snapshot.ancestors(one):
            yield ask("choice", map(estimated, main), one=scope.label_of(one), other=scope.label_of(other))


def of_guidelines(dossier: Dossier) -> Iterator[Candidate]:
    direct = (row for row in dossier.guidelines.recommendations if row["is_direct"])
    for row in firsts(direct, lambda row: (row["body"], row["direction"]))[:6]:
        body, words = phrases.opening(row["body"] or row["source_name"], 70), phrases.opening(row["quote"], 240)
        cited = [quoted(row, f"{row['grade'] or 'ungraded'}, {row['year'] or 'undated'}")]
        yield ask(_CAUSES.get(row["direction"], "recommended"), cited, body=body, words=words.rstrip("."))


def of_doses(dossier: Dossier) -> Iterator[Candidate]:
    for drug, regimens in grouped(dossier.dosing.regimens, lambda each: each.drug).items():
        doses = firsts((each.doses[0] for each in regimens), lambda row: row["amount"])
        if len({row["doc_id"] for row in doses}) > 1:
            yield ask("doses_differ", (quoted(row, regimen_words(row)) for row in doses[:3]), drug=drug)
    for label in dossier.dosing.labels[:1]:
        yield ask("labelled_dose", map(quoted, label.sentences[:2]), label=label.name)


def of_devices(dossier: Dossier) -> Iterator[Candidate]:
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
