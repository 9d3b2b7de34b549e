"""What must hold of every row that has no flag. The SHACL shapes and `med verify`'s SQL both derive from this."""

from typing import Literal, NamedTuple

from schemas.doses import Dose
from schemas.eligibility import Threshold
from schemas.facts import RATIOS, AdverseEvent, ArmResult, Effect, Fact

Operator = Literal["<", "<=", ">", ">="]


class Rule(NamedTuple):
    """Holds when either side is null."""

    kind: type[Fact]
    column: str
    operator: Operator
    bound: str | int  # another column, which only `<` and `<=` can take, or a number
    measures: frozenset[str] = frozenset()  # of the effects that it is limited to


RULES = (
    Rule(Effect, "ci_low", "<=", "value"),
    Rule(Effect, "value", "<=", "ci_high"),
    Rule(Effect, "ci_low", "<=", "ci_high"),
    Rule(Effect, "value", ">", 0, frozenset(RATIOS)),
    Rule(Effect, "p_value", ">=", 0),
    Rule(Effect, "p_value", "<=", 1),
    Rule(ArmResult, "low", "<=", "value"),
    Rule(ArmResult, "value", "<=", "high"),
    Rule(AdverseEvent, "affected", ">=", 0),
    Rule(AdverseEvent, "affected", "<=", "at_risk"),
    Rule(AdverseEvent, "percent", ">=", 0),
    Rule(AdverseEvent, "percent", "<=", 100),
    Rule(Dose, "amount", ">=", 0),
    Rule(Dose, "amount", "<=", "amount_max"),
    Rule(Dose, "frequency_per_day", ">", 0),
    Rule(Threshold, "low", "<=", "high"),
)
