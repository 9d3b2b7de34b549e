"""The questions that results raise: alone, against each other, and against another account of them."""

import re
from collections.abc import Iterator
from itertools import permutations

from briefing import phrases
from briefing.agreement import likeness
from briefing.citations import Statement
from briefing.dossier import Dossier
from briefing.grouping import firsts, grouped
from briefing.outcome_kinds import ANY_DEATH, DEATHS, HARMS, OTHER
from briefing.questions.asking import Candidate, ask, estimated, quoted
from briefing.scope import Scope
from briefing.sections.accounts import tabulated
from briefing.sections.plots import scale_of
from extraction.registry.groups import is_control, treatment_words
from schemas.facts import RATIOS

_TRIALS = 12
_FEWEST_PEOPLE = 50  # a smaller trial's interval includes no effect whatever the treatment does
_RELATED = 0.3  # a kind of outcome is broad, so two titles must also share this much
_COMPOSITE = re.compile("composite", re.IGNORECASE)
_BOUNDED = re.compile("[≥≤<>]")  # another heading over a column may be a trial or a dose
_SMALLER = 0.9  # what a question counts for beside the same on the next larger trial


def of_results(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    sound = [trial for trial in scope.shown if trial.study_id not in scope.under_retraction]
    large = [trial for trial in sound if (trial.study["enrollment"] or 0) >= _FEWEST_PEOPLE][:_TRIALS]
    rows = [scope.cite.fact(row) for trial in large for row in scope.effects(trial)]
    # Where a table's first result was not read, a later one would be taken for the trial's verdict.
    rows += (row for row in tabulated(dossier.accounts) if not row["starts_late"])
    effects = [row for row in rows if row["comparator"] and row["value_text"] and phrases.side(row) is not None]
    studies = list(grouped(effects, phrases.study_key).values())
    for rank, own in enumerate(studies):
        yield from _of_one_trial(own, _SMALLER**rank)
    yield from _not_deaths(scope, studies)
    # A label's trials are of different diseases, so it is no conflict when they differ.
    yield from _conflicts(scope, [row for row in effects if _is_plain(row) and scope.cite.is_registry(row["doc_id"])])
    yield from _of_accounts(dossier)
    yield from _of_headlines(dossier, {trial.doc_id for trial in large if trial.is_randomised})


def _of_accounts(dossier: Dossier) -> Iterator[Candidate]:
    differing = (check for check in dossier.cross_checks.checks if check.verdict == "differs")
    for check in firsts(differing, lambda check: check.registry["doc_id"]):
        names = {"trial": phrases.study(check.registry), "source": check.other["source_name"]}
        both = map(estimated, (check.registry, check.other))
        yield ask("accounts_differ", both, outcome=_named(check.registry), **names)
    for account in dossier.accounts:
        if account.main_result:
            title = phrases.opening(account.title or account.name, 150).rstrip(".")
            yield ask("paper", [quoted(account.main_result)], title=title)


def _of_headlines(dossier: Dossier, randomised: set[str]) -> Iterator[Candidate]:
    for headline in dossier.headlines:
        if effect := headline.first_effect:
            said = quoted(effect) if headline.is_verbatim else estimated(effect)
            # Only a difference that was found can be large enough.
            is_difference = effect["comparator"] and phrases.side(effect) and not phrases.margin_test(effect)
            cause = "main_result" if is_difference else "patients"
            name = phrases.study(effect | {"study_name": headline.name})
            if effect["value_text"]:
                yield ask(cause, [said, quoted(headline.enrolled)], trial=name)
        elif headline.findings and headline.doc_id in randomised:
            first = headline.findings[0]
            values = first.arm_results[:4]
            if len(values) > 1 and not first.is_analysed:
                cited = (
                    quoted(
                        row,
                        phrases.parts(row["cell_text"], row["arm"], phrases.denominator(row), phrases.value_label(row)),
                    )
                    for row in values
                )
                yield ask("no_analysis", cited, trial=headline.name, outcome=_named(values[0]))


def _of_one_trial(effects: list[Statement], share: float) -> Iterator[Candidate]:
    trial = phrases.study(effects[0])
    # A label names no primary outcome.
    chief = [row for row in effects if row["outcome_type"] == "primary"] or [r for r in effects if "table" in r]
    main = next((row for row in chief if _is_plain(row)), None)
    if main and phrases.side(main) == 0 and main["hypothesis"] != "other" and not _ends_at_no_effect(main):
        yield ask("no_difference", [estimated(main)], share, trial=trial, outcome=_named(main))
    if margin := next((row for row in chief if phrases.margin_test(row)), None):
        test = phrases.margin_test(margin)
        yield ask("margin", [estimated(margin)], share, trial=trial, test=test, outcome=_named(margin))
    if narrow := next(
        (row for row in reversed(chief) if row["subgroup"] or _BOUNDED.search(row.get("column") or "")), None
    ):
        cited = [estimated(narrow), main and estimated(main)]
        yield ask("subgroup", cited, share, trial=trial, subgroup=narrow["subgroup"] or narrow["column"])


def _not_deaths(scope: Scope, studies: list[list[Statement]]) -> Iterator[Candidate]:
    pairs = []
    for effects in studies:
        plain = [row for row in effects if _is_plain(row)]
        deaths = [row for row in plain if scope.outcome_kind(row["outcome"]) in DEATHS]
        deaths.sort(key=lambda row: scope.outcome_kind(row["outcome"]) != ANY_DEATH)
        chief = (row for row in plain if row not in deaths and (row["outcome_type"] == "primary" or "table" in row))
        main = next(chief, None)
        if (
            main
            and phrases.side(main)
            and deaths
            and all(phrases.side(row) == 0 and not _ends_at_no_effect(row) for row in deaths)
        ):
            pairs.append((main, deaths[0]))
    if pairs := pairs[:3]:
        trials = phrases.listed([phrases.study(main) for main, _ in pairs])
        outcome = "another outcome" if any("table" in main for main, _ in pairs) else "the primary outcome"
        yield ask("not_deaths", (estimated(row) for pair in pairs for row in pair), trials=trials, outcome=outcome)


def _conflicts(scope: Scope, effects: list[Statement]) -> Iterator[Candidate]:
    """Two trials whose intervals for one kind of outcome, on one scale, lead to different readings."""
    sorted_out = (row | {"outcome_kind": scope.outcome_kind(row["outcome"])} for row in _whole_outcomes(effects))
    for (kind, scale), rows in grouped(sorted_out, lambda row: (row["outcome_kind"], scale_of(row))).items():
        # A trial's primary result speaks for it.
        each = firsts(sorted(rows, key=lambda row: row["outcome_type"] != "primary"), phrases.study_key)
        pairs = [pair for pair in permutations(each, 2) if _disagree(*pair)]
        if pairs and scale and kind not in (OTHER, HARMS):
            clear, other = max(pairs, key=lambda pair: _are_apart(*pair))
            yield ask(
                "trials_differ" if _are_apart(clear, other) else "trials_may_differ",
                map(estimated, (clear, other)),
                1 if "primary" in (clear["outcome_type"], other["outcome_type"]) else 0.8,
                kind=kind.lower(),
                clear=phrases.study(clear),
                other=phrases.study(other),
                found="found the opposite" if phrases.side(other) else "did not",
            )


def _whole_outcomes(effects: list[Statement]) -> Iterator[Statement]:
    """Several estimates for the same arms are an outcome's parts or time points, but for a primary one's first."""
    for first, *later in grouped(effects, lambda row: (row["outcome_id"], *row["arms"])).values():
        if first["outcome_type"] == "primary" or all(row["value"] == first["value"] for row in later):
            yield first


def _disagree(clear: Statement, other: Statement) -> bool:
    """Results against different comparators are expected to differ."""
    comparators = clear["comparator"], other["comparator"]
    is_same_comparator = all(map(is_control, comparators)) or treatment_words(comparators[0]) & treatment_words(
        comparators[1]
    )
    is_other_side = phrases.side(clear) and phrases.side(clear) != phrases.side(other)
    # That both are composites says nothing of what they are made of.
    titles = ({"outcome": _COMPOSITE.sub(" ", row["outcome"])} for row in (clear, other))
    return bool(is_same_comparator and is_other_side) and likeness(*titles) >= _RELATED


def _ends_at_no_effect(effect: Statement) -> bool:
    """Before it was rounded, such a limit may have lain on either side."""
    return (1 if effect["measure"] in RATIOS else 0) in (effect["ci_low"], effect["ci_high"])


def _are_apart(one: Statement, other: Statement) -> bool:
    return bool(one["ci_high"] < other["ci_low"] or other["ci_high"] < one["ci_low"])


def _is_plain(effect: Statement) -> bool:
    return not (phrases.is_narrowed(effect) or phrases.margin_test(effect))


def _named(effect: Statement) -> str:
    return f"“{phrases.opening(effect['outcome'], 110).rstrip('.')}”"
