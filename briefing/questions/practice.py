"""The questions that choices in practice raise."""

import re
from collections.abc import Iterator
from itertools import islice

from briefing import phrases
from briefing.dossier import Dossier
from briefing.grouping import firsts, grouped
from briefing.questions.asking import Candidate, ask, estimated, quoted
from briefing.scope import Scope
from briefing.sections.dosing import regimen_words
from briefing.sections.headlines import main_effects
from briefing.sections.label_doses import is_within
from retrieval.rows import Row

_STEPS = re.compile(r"titrat|up to|start|initial|increas|reduc|weight|followed", re.IGNORECASE)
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


def of_doses(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    for drug, regimens in grouped(dossier.dosing.regimens, lambda each: each.drug).items():
        by_trial = grouped((row for each in regimens for row in each.doses), lambda row: row["doc_id"]).values()
        fixed = [first for first, *others in by_trial if not others and _is_fixed(first)]
        alike = (row for row in fixed if row["unit"] == fixed[0]["unit"])
        if len(differing := firsts(alike, lambda row: row["amount"] * row["frequency_per_day"])) > 1:
            yield ask("doses_differ", (quoted(row, regimen_words(row)) for row in differing[:3]), drug=drug)
    for label in dossier.dosing.labels[: 1 if scope.topic.treatments else 0]:
        dosed = (each for each in label.passages if any(is_within(row, [each]) for row in label.sentences))
        yield ask("labelled_dose", map(quoted, islice(dosed, 2)), label=label.name)


def _is_fixed(dose: Row) -> bool:
    """Steps of a titration are no disagreement."""
    return bool(dose["frequency_per_day"]) and not (dose["amount_max"] or _STEPS.search(dose["quote"]))


def of_devices(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    """Each once, of the commonest type that raises it."""
    types = dossier.devices.types if dossier.devices else []
    for each in [each for each in types if len(each.mri_safety) > 1][:1]:
        yield ask("mri", (quoted(row, row["mri_safety"]) for row in each.mri_safety), type=each.name)
    for each in [each for each in types if each.companies > 1][:1]:
        yield ask("makers", (quoted(row, row["company"]) for row in each.brands[:3]), type=each.name)
    for each in types[: 0 if scope.reported or scope.papers else 1]:
        yield ask("no_trials", (quoted(row, row["company"]) for row in each.brands[:1]), type=each.name)
