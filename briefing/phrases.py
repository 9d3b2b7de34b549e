"""The words that both pages put around a statement's numbers. The numbers themselves are the source's own text."""

from decimal import Decimal

from briefing.dossier import Statement, TopicPart, Trial
from extraction.registry.wording import people_words, words

_SHORT_NAMES = {"Hazard Ratio (HR)": "HR", "Odds Ratio (OR)": "OR", "Risk Ratio (RR)": "RR"}
_LONGEST_LABEL = 160  # beyond this an analysis's description is a paragraph of methods, left to the quote
_FLAG_WORDS = {
    "value_outside_interval": "the value lies outside its own interval",
    "reversed_interval": "the lower limit is above the upper",
    "non_positive_ratio": "a ratio cannot be zero or negative",
    "doubtful_ci_level": "the interval's level is implausible",
    "p_out_of_range": "the p-value is not between 0 and 1",
    "unread_number": "a number could not be read",
    "direction_doubtful": "the estimate seems to run from the comparator to the intervention",
    "hypothesis_doubtful": "it is registered as superiority, and its p-value is said to be for non-inferiority",
    "more_affected_than_at_risk": "more people are affected than at risk",
    "stray_limits": "it has limits that its dispersion does not explain",
    "total_group": "it is of a total, not of an arm",
}


def estimate(effect: Statement) -> str:
    """`HR 0.79 (95.03% CI 0.69 to 0.90), p = 0.0003`."""
    parts = []
    if effect["value_text"]:
        name = effect["measure_text"] or "Estimate"
        name = "Win ratio" if effect["measure"] == "WIN_RATIO" else _SHORT_NAMES.get(name, name)
        parts.append(f"{name} {effect['value_text']}")
    low, high = effect["ci_low_text"], effect["ci_high_text"]
    if low or high:
        level = f"{(Decimal(repr(effect['ci_level'])) * 100).normalize():f}% " if effect["ci_level"] else ""
        kind = ("one-sided " if effect["ci_sides"] == 1 else "") + (
            "credible interval" if effect["ci_kind"] == "credible" else "CI"
        )
        limits = f"{low} to {high}" if low and high else f"lower limit {low}" if low else f"upper limit {high}"
        parts.append(f"({level}{kind} {limits})")
    text = ", ".join(filter(None, [" ".join(parts), effect["p_text"]])) or "No estimate given"
    return f"{text}, testing {_margin_test(effect)}" if _margin_test(effect) else text


def comparison(effect: Statement) -> str:
    if effect["comparator"]:
        return f"{effect['intervention']} against {effect['comparator']}"
    if len(effect["arms"]) == 1:
        return f"{effect['arms'][0]} (one group named)"
    return f"{'; '.join(effect['arms'])} (comparator not stated)"


def cautions(effect: Statement) -> list[str]:
    """What a reader must know before repeating the number."""
    notes = []
    if effect["analysis_label"]:
        notes.append(_opening(effect["analysis_label"]))
    if _margin_test(effect):
        notes.append(f"A test against a margin, which does not show benefit. {effect['margin_text'] or ''}".strip())
    elif effect["margin_text"]:
        notes.append(f"On the hypothesis: {effect['margin_text']}")
    if effect["p_comment"]:
        notes.append(f"On the p-value: {_opening(effect['p_comment'])}")
    if effect["measure"] == "WIN_RATIO":
        notes.append(f"A win ratio: above 1 favours {effect['intervention'] or 'the group in the numerator'}.")
    if effect["event_basis"] == "recurrent":
        notes.append("Counts recurrent events as well as first ones.")
    return notes


def value_label(result: Statement) -> str:
    """`Week 12: mean (Standard Deviation), mmHg`."""
    statistic = (words(result["statistic"]) or "") + (
        f" ({result['dispersion_type']})" if result["dispersion_type"] else ""
    )
    unit = result["unit"] if result["unit"] and result["unit"].lower() not in statistic else None
    measure = ", ".join(filter(None, [statistic if statistic != "number" else None, unit]))
    return ": ".join(filter(None, [result["class"], result["category"], measure]))


def denominator(result: Statement) -> str:
    """An outcome may count eyes or devices, and not the people that they belong to."""
    if result["units_analyzed"] is not None:
        return f"n = {result['units_analyzed']} {result['units_analyzed_type'].lower()}"
    return "" if result["analyzed"] is None else f"n = {result['analyzed']}"


def affected(event: Statement) -> str:
    return people_words(event["affected"], event["at_risk"]) or "not given"


def doubts(row: Statement) -> str:
    return "; ".join(_FLAG_WORDS.get(flag, flag) for flag in row["flags"])


def topic_part(part: TopicPart) -> str:
    if not part.concept_id:
        return f"the words “{part.words}”"
    return f"{part.label} ({part.concept_id}){' or a member' if part.family == 'drug_class' else ''}"


def stage_and_status(trial: Trial) -> str:
    phase = trial.phase if trial.phase != "NA" else None
    return ", ".join(filter(None, [words(phase and phase.replace("PHASE", "PHASE ")), words(trial.status)]))


def enrolled(enrollment: Statement) -> str:
    return f"{enrollment['enrollment']} {'planned' if enrollment['enrollment_type'] == 'ESTIMATED' else 'enrolled'}"


def _margin_test(effect: Statement) -> str | None:
    if effect["hypothesis"] not in ("non_inferiority", "equivalence"):
        return None
    # Where the registry's type leaves the two open, so do we.
    return str(effect["hypothesis_text"] if "equivalence" in (effect["hypothesis_text"] or "") else "non-inferiority")


def _opening(comment: str) -> str:
    return comment if len(comment) <= _LONGEST_LABEL else f"{comment[:_LONGEST_LABEL].rpartition(' ')[0]} …"
