"""What an Evidence says in words, for the reader who looks no further than its title and description."""

from decimal import Decimal

from extraction.registry.probability import filed_as_p_value
from fhir_export.codes import CODINGS
from fhir_export.elements import decimal, one_line
from retrieval.rows import Row
from schemas.documents import is_registry_record

RETRACTED = "RETRACTED: "
NO_OUTCOME = "Outcome not identified"
_SIDES = {1: "one-sided", 2: "two-sided"}
_DIRECTIONS = {"for": " in favour", "against": " against", "neither": ", neither for nor against"}
_LONGEST_LABEL = 160  # beyond this an analysis's description is a paragraph of methods


def is_registered(row: Row) -> bool:
    return is_registry_record(row["doc_id"])


def number(effect: Row, column: str) -> Decimal:
    return decimal(effect[column], effect["p_text" if column == "p_value" else f"{column}_text"])


def measure_name(effect: Row) -> str:
    """The source's words. The registry's form has no win ratio, which is therefore filed under another name."""
    printed = one_line(effect["measure_text"])
    if effect["measure"] == "WIN_RATIO" and "win" not in printed.lower():
        return f"Win ratio (registered as {printed})"
    return printed or CODINGS.get(("measure", effect["measure"]), {}).get("display", "Estimate of an unnamed kind")


def interval_words(effect: Row) -> str | None:
    """`95.03% two-sided confidence interval 0.69 to 0.90`, less whatever the source leaves unsaid."""
    low, high = (None if effect[bound] is None else str(number(effect, bound)) for bound in ("ci_low", "ci_high"))
    if not (low or high):
        return None
    limits = f"{low} to {high}" if low and high else f"with lower limit {low}" if low else f"with upper limit {high}"
    level = effect["ci_level"] and f"{(decimal(effect['ci_level']) * 100).normalize():f}%"
    words = " ".join(filter(None, [level, _SIDES.get(effect["ci_sides"]), effect["ci_kind"], "interval", limits]))
    return words if level else f"{words}, level not stated"


def margin_test(effect: Row) -> str | None:
    if effect["hypothesis"] not in ("non_inferiority", "equivalence"):
        return None
    leaves_open = "equivalence" in (effect["hypothesis_text"] or "")
    return str(effect["hypothesis_text"] if leaves_open else effect["hypothesis"].replace("_", "-"))


def filed_probability(effect: Row) -> str | None:
    return filed_as_p_value(effect["method"], effect["p_comment"], effect["ci_kind"]) if is_registered(effect) else None


def p_words(effect: Row) -> str | None:
    if effect["p_value"] is None:
        return None
    words = f"{filed_probability(effect) or 'p'} {effect['p_operator'] or '='} {number(effect, 'p_value')}"
    return f"{words} for {test}" if (test := margin_test(effect)) else words


def result_words(effect: Row) -> str:
    unit = "" if is_registered(effect) else one_line(effect["outcome_unit"])
    estimate = f"{measure_name(effect)} {number(effect, 'value')} {unit}".strip()
    return ", ".join(filter(None, [estimate, interval_words(effect), p_words(effect)]))


def comparison_words(effect: Row) -> str:
    if effect["comparator"]:
        return f"{effect['intervention'] or 'a group not identified'} versus {effect['comparator']}"
    arms = effect["arms"] or [effect["intervention"]]
    return f"{'; '.join(arms)}, comparator not identified" if arms[0] else "groups not identified"


def short_label(effect: Row) -> str | None:
    """A table's headings, or what tells a record's analyses of one outcome apart."""
    label = one_line(effect["analysis_label"])
    return label if len(label) <= _LONGEST_LABEL or not is_registered(effect) else None


def effect_title(effect: Row) -> str:
    test = margin_test(effect)
    narrowing = [
        effect["subgroup"] and f"subgroup: {effect['subgroup']}",
        short_label(effect),
        test and f"test of {test}",
    ]
    title = _subject(effect)
    return one_line(f"{title} [{'; '.join(filter(None, narrowing))}]" if any(narrowing) else title)


def effect_description(effect: Row) -> str:
    return _sentences(
        _subject(effect),
        result_words(effect),
        margin_test(effect) and "A test against a margin, which does not show benefit",
        effect["margin_text"] and f"Margin: {effect['margin_text']}",
        filed_probability(effect) and effect["p_comment"] and f"About the p-value: {effect['p_comment']}",
        effect["measure"] == "WIN_RATIO"
        and f"Above 1 favours {effect['intervention'] or 'the group in the numerator'}",
        effect["event_basis"] == "recurrent" and "Counts recurrent events as well as first ones",
        effect["population"] and f"{'Subgroup' if effect['subgroup'] else 'Population'}: {effect['population']}",
        effect["outcome_type"] in ("primary", "secondary") and f"A {effect['outcome_type']} outcome",
        effect["time_frame"] and f"Time frame: {effect['time_frame']}",
        effect["analysis_label"] and f"Analysis: {effect['analysis_label']}",
    )


def recommendation_title(recommendation: Row) -> str:
    direction = _DIRECTIONS.get(recommendation["direction"], "")
    issuer = " ".join(map(str, filter(None, [recommendation["body"], recommendation["year"]])))
    return one_line(f"{issuer or 'Issuer not identified'}: graded recommendation{direction}")


def recommendation_words(recommendation: Row) -> str:
    return one_line(f"{recommendation['lead_in'] or ''} {recommendation['quote']}")


def _subject(effect: Row) -> str:
    study = f" ({effect['study_id']})" if effect["study_id"] else ""
    return f"{effect['outcome'] or NO_OUTCOME}: {comparison_words(effect)}{study}"


def _sentences(*parts: str | bool | None) -> str:
    return " ".join(f"{one_line(part).removesuffix('.')}." for part in parts if part and isinstance(part, str))
