"""The shapes' rules for one fact, at a cost that lets every row be checked before it is written."""

import operator
from collections import defaultdict

from ontology.units import is_ucum
from schemas.doses import Dose
from schemas.eligibility import Threshold
from schemas.facts import Fact
from schemas.rules import RULES, Rule

_HOLDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_RULES: dict[type[Fact], list[Rule]] = defaultdict(list)
for _rule in RULES:
    _RULES[_rule.kind].append(_rule)


def violation(fact: Fact, text: str) -> str | None:
    """Why it cannot stand, in the graph or after review. A flagged one may break the rules: its flag says so."""
    if not fact.quote or text[fact.start_char : fact.end_char] != fact.quote:
        return f"its quote is not the text at {fact.start_char}–{fact.end_char}"
    if fact.flags:
        return None
    for rule in _RULES[type(fact)]:
        value = getattr(fact, rule.column)
        bound = getattr(fact, rule.bound) if isinstance(rule.bound, str) else rule.bound
        applies = not rule.measures or getattr(fact, "measure", None) in rule.measures
        if applies and value is not None and bound is not None and not _HOLDS[rule.operator](value, bound):
            return f"it has no flag, yet {rule.column} {rule.operator} {rule.bound} does not hold"
    if isinstance(fact, Dose | Threshold) and fact.unit is not None and not is_ucum(fact.unit):
        return f"it has no flag, yet its unit {fact.unit} is not UCUM"
    return None
