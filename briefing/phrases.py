"""The words that pages put around a statement's numbers. The numbers themselves are the source's own text."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache

from briefing.citations import Statement
from briefing.outcome_kinds import DATA
from extraction.registry.wording import people_words, words
from ontology.word_lists import rows
from schemas.facts import RATIOS

_SHORT_NAMES = {"Hazard Ratio (HR)": "HR", "Odds Ratio (OR)": "OR", "Risk Ratio (RR)": "RR"}
_COMPARISON_ONLY = re.compile(r"compar\w+(?: \w+){0,3}:? ", re.IGNORECASE)
_UCUM_WORDS = {"{ULN}": "× ULN", "arb'U": "U", "iU": "IU", "10*": "× 10^", "_": " ", **dict.fromkeys("[]{}", "")}
_A_STUDY = re.compile(r"\b(?:Study|Trial)\b")
_SHORT_LABEL = 70
_LONGEST_LABEL = 160  # beyond this an analysis's description is a paragraph of methods, left to the quote


def estimate(effect: Statement) -> str:
    """`HR 0.79 (95.03% CI 0.69 to 0.90), p = 0.0003`, and the margin's test if it is one."""
    return f"{numbers(effect)}, testing {test}" if (test := margin_test(effect)) else numbers(effect)


def numbers(effect: Statement, with_p: bool = True) -> str:
    said = []
    if effect["value_text"]:
        name = effect["measure_text"] or "Estimate"
        name = "Win ratio" if effect["measure"] == "WIN_RATIO" else _SHORT_NAMES.get(name, name)
        name = "HR" if name.lower() == "hazard ratio" else name[:1].upper() + name[1:]
        said.append(f"{name} {effect['value_text']}")
    low, high = effect["ci_low_text"], effect["ci_high_text"]
    if low or high:
        level = f"{_level(effect)} " if effect["ci_level"] else ""
        sides = "one-sided " if effect["ci_sides"] == 1 else ""
        kind = "credible interval" if effect["ci_kind"] == "credible" else "CI"
        limits = f"{low} to {high}" if low and high else f"lower limit {low}" if low else f"upper limit {high}"
        said.append(f"({level}{sides}{kind} {limits})")
    return ", ".join(filter(None, [" ".join(said), effect["p_text"] if with_p else None])) or "No estimate given"


def marks(effect: Statement) -> list[str]:
    """The few words that must stay beside a result wherever it is shown."""
    found = [f"Subgroup: {effect['subgroup']}"] if effect["subgroup"] else []
    if effect.get("column"):
        found.append(f"{'In' if _A_STUDY.search(effect['column']) else 'Among'}: {effect['column']}")
    elif effect.get("may_be_subgroup") and not found:
        found.append("May be a subgroup: see the caption")
    if test := margin_test(effect):
        found.append(f"Test of {test}, not of benefit")
    if effect["ci_level"] not in (None, 0.95):
        found.append(f"{_level(effect)} interval")
    elif effect["ci_level"] is None and effect["ci_low_text"]:
        found.append("Interval's level not stated")
    if effect["measure"] == "WIN_RATIO":
        found.append("Above 1 favours the first arm")
    if effect.get("review") in ("accepted", "corrected"):
        found.append(f"{effect['review'].capitalize()} in review")
    if effect.get("is_ambiguous"):
        found.append("One of several so described: read its table")
    return found


def hypothesis(effect: Statement) -> str | None:
    """Where it is no test against a margin, which `marks` names."""
    if margin_test(effect):
        return None
    if effect["hypothesis"] == "superiority":
        return "Superiority test"
    return f"Hypothesis: “{effect['hypothesis_text']}”" if effect["hypothesis_text"] else "Hypothesis not stated"


def is_narrowed(effect: Statement) -> bool:
    """It is, or may be, of only some of the trial's patients."""
    return any(effect.get(name) for name in ("subgroup", "column", "may_be_subgroup", "is_ambiguous"))


def study(statement: Statement) -> str:
    """Every label has a "Study 1" of its own."""
    name, source = statement.get("study_name"), statement["source_name"]
    return f"{name} ({source})" if name and _A_STUDY.match(name) else str(name or source)


def study_key(statement: Statement) -> tuple[str, str | None]:
    """A label tells of several trials, and several trials share an acronym."""
    return statement["doc_id"], statement.get("study_name")


def analysis(effect: Statement) -> str | None:
    """The analysis's own description, unless it only names the comparison."""
    label = effect["analysis_label"]
    return None if not label or (_COMPARISON_ONLY.match(label) and len(label) < 40) else opening(label)


def short_analysis(effect: Statement) -> str | None:
    """A short description mostly names a part of the outcome or the patients. A table's is a path of headings."""
    label = analysis(effect)
    return label if label and len(label) < _SHORT_LABEL and " > " not in label else None


def side(effect: Statement) -> int | None:
    """-1 or 1 where the interval lies wholly below or above no effect, 0 where it includes that."""
    if effect["ci_low"] is None or effect["ci_high"] is None or effect["measure"] in (None, "OTHER"):
        return None
    none = 1 if effect["measure"] in RATIOS else 0
    return -1 if effect["ci_high"] < none else 1 if effect["ci_low"] > none else 0


def comparison(effect: Statement) -> str:
    if effect["comparator"]:
        return f"{effect['intervention']} against {effect['comparator']}"
    if not effect["arms"]:
        return "Arms not stated"
    if len(effect["arms"]) == 1:
        return f"{effect['arms'][0]} (one group named)"
    return f"{'; '.join(effect['arms'])} (comparator not stated)"


def cautions(effect: Statement) -> list[str]:
    """What a reader must know before repeating the number."""
    notes = [described] if (described := analysis(effect)) else []
    if margin_test(effect):
        notes.append(f"A test against a margin, which does not show benefit. {effect['margin_text'] or ''}".strip())
    elif effect["margin_text"]:
        notes.append(f"On the hypothesis: {effect['margin_text']}")
    if effect["p_comment"]:
        notes.append(f"On the p-value: {opening(effect['p_comment'])}")
    if effect["measure"] == "WIN_RATIO":
        notes.append(f"A win ratio: above 1 favours {effect['intervention'] or 'the group in the numerator'}.")
    if effect["event_basis"] == "recurrent":
        notes.append("Counts recurrent events as well as first ones.")
    return notes


def value_label(result: Statement) -> str:
    """`Week 12: mean (Standard Deviation), mmHg`."""
    dispersion = f" ({result['dispersion_type']})" if result["dispersion_type"] else ""
    statistic = (words(result["statistic"]) or "") + dispersion
    unit = result["unit"] if result["unit"] and result["unit"].lower() not in statistic else None
    measure = ", ".join(filter(None, [statistic if statistic != "number" else None, unit]))
    return ": ".join(filter(None, [result["class"], result["category"], measure]))


def denominator(result: Statement) -> str:
    """An outcome may count eyes or devices, and not the people that they belong to."""
    if result["units_analyzed"] is not None:
        return f"n = {result['units_analyzed']} {result['units_analyzed_type'].lower()}"
    return "" if result["analyzed"] is None else f"n = {result['analyzed']}"


def affected(event: Statement) -> str:
    return event["cell_text"] or people_words(event["affected"], event["at_risk"]) or "not given"


def doubts(row: Statement) -> str:
    return "; ".join(_flag_words().get(flag, flag.replace("_", " ")) for flag in row["flags"])


def limit(threshold: Statement) -> str:
    """In one form, so that `>= 40%` and `at least 40 %` read alike and are counted together."""
    bounds = (
        (threshold["low"], "≥" if threshold["low_inclusive"] else ">"),
        (threshold["high"], "≤" if threshold["high_inclusive"] else "<"),
    )
    printed = [f"{sign} {number:.10g}" for number, sign in bounds if number is not None]
    # Where a number was converted, as 6 months is to 0.5 years, the source's own words are kept.
    if not all(bound[2:] in threshold["limit_text"].replace(",", "") for bound in printed):
        return str(threshold["limit_text"])
    unit = "years" if threshold["unit"] == "a" else str(threshold["unit"])
    for code, written in _UCUM_WORDS.items():
        unit = unit.replace(code, written)
    return f"{' and '.join(printed)} {unit}".replace(" %", "%")


def stage(study: Statement) -> str | None:
    return words(study["phase"].replace("PHASE", "PHASE ")) if study["phase"] not in (None, "NA") else None


def enrolled(enrollment: Statement) -> str:
    return f"{enrollment['enrollment']} {'planned' if enrollment['enrollment_type'] == 'ESTIMATED' else 'enrolled'}"


def margin_test(effect: Statement) -> str | None:
    if effect["hypothesis"] not in ("non_inferiority", "equivalence"):
        return None
    # Where the registry's type leaves the two open, so do we.
    return str(effect["hypothesis_text"] if "equivalence" in (effect["hypothesis_text"] or "") else "non-inferiority")


def opening(text: str, characters: int = _LONGEST_LABEL) -> str:
    text = " ".join(text.split())
    return text if len(text) <= characters else f"{text[:characters].rpartition(' ')[0]} …"


def excerpt(text: str, start: int, end: int, characters: int = _LONGEST_LABEL) -> str:
    """The words around a part of a text, which is whole if it is short."""
    first = max(min(start - max(characters - (end - start), 0) // 2, len(text) - characters), 0)
    rest = text[first:start].partition(" ")[2] + text[start:] if first else text
    return f"{'… ' if first else ''}{opening(rest, max(characters, end - first))}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    if number < 2:
        return f"{number or 'no'} {noun}"
    return f"{number:,} {plural or noun + 's'}"


def parts(*said: object) -> str:
    return " · ".join(str(each) for each in said if each)


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else "".join(names)


def _level(effect: Statement) -> str:
    return f"{(Decimal(repr(effect['ci_level'])) * 100).normalize():f}%"


@cache
def _flag_words() -> dict[str, str]:
    return {row[0]: row[1] for row in rows("flags.tsv", DATA)}
