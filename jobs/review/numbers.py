"""A corrected number must be printed in the source, and the columns that show it as printed must follow it."""

import re
from collections.abc import Collection
from decimal import Decimal

from extraction.doses.schedule import Reach, duration, frequency
from extraction.patterns import folded
from extraction.quantities import unit_at
from extraction.registry.probability import filed_as_p_value
from jobs.review.passages import Passage, Span
from jobs.review.printed import places_of_number, tightest
from schemas.doses import Dose
from schemas.eligibility import Threshold
from schemas.errors import UsageError
from schemas.facts import AdverseEvent, ArmResult, Effect, Fact

# A table gives these in its header or notes, and a paragraph once for several results.
_FROM_THE_PASSAGE = frozenset({"at_risk", "analyzed", "units_analyzed", "ci_level", "threshold", "year"})
_SCHEDULES = {"frequency_per_day": ("frequency_text", frequency), "duration_days": ("duration_text", duration)}
_PRINTED_TOGETHER: dict[type[Fact], tuple[str, tuple[str, ...]]] = {
    ArmResult: ("cell_text", ("value", "spread", "low", "high")),
    AdverseEvent: ("cell_text", ("affected", "percent", "events")),
    Dose: ("amount_text", ("amount", "amount_max")),
}
_OPERATORS = {"≤": "<=", "≥": ">="}
_OPERATOR = re.compile(r"([<>]=?|[≤≥]) ?$")
_CLOSING = re.compile(r" ?%?[)\]]?")


def check_number(fact: Fact, name: str, passage: Passage) -> None:
    if name in _SCHEDULES:
        return
    value, where, text = getattr(fact, name), "quote", fact.quote
    if name in _FROM_THE_PASSAGE:
        where, text = "quote's paragraph or table", "\n".join(block.text for block in passage.blocks)
    if name == "ci_level":
        value = float(Decimal(repr(value)) * 100)
    if not places_of_number(value, text):
        raise UsageError(
            f"{name}: the {where} does not print {value:.15g}, and a fact may hold only numbers that its source does. "
            "Copy one that it prints, leave the column empty, or reject the fact"
        )


def follow_numbers(fact: Fact, changed: Collection[str]) -> None:
    for name in ("value", "ci_low", "ci_high"):
        if name in changed and hasattr(fact, f"{name}_text"):
            setattr(fact, f"{name}_text", _as_printed(getattr(fact, name), fact.quote))
    if isinstance(fact, Effect) and not {"p_value", "p_operator"}.isdisjoint(changed):
        _follow_p_value(fact, "p_operator" in changed)
    if type(fact) in _PRINTED_TOGETHER:
        _follow_cell(fact, changed, *_PRINTED_TOGETHER[type(fact)])
    if isinstance(fact, Dose):
        for name in _SCHEDULES.keys() & set(changed):
            _follow_schedule(fact, name)
    if isinstance(fact, Threshold):
        _follow_limit(fact, changed)


def _as_printed(value: float | None, quote: str) -> str | None:
    places = [] if value is None else places_of_number(value, quote)
    return min((quote[slice(*place)] for place in places), key=lambda words: words[0].isalpha(), default=None)


def _follow_p_value(effect: Effect, has_operator: bool) -> None:
    if effect.p_value is None:
        effect.p_operator = effect.p_text = None
        return
    places = places_of_number(effect.p_value, effect.quote)
    signs = [
        found and found[1] for place in places for found in [_OPERATOR.search(folded(effect.quote[: place.start]))]
    ]
    printed = [_OPERATORS.get(sign, sign) if sign else "=" for sign in signs]
    if not has_operator or not effect.p_operator:
        effect.p_operator = printed[-1] if printed else "="
    name = filed_as_p_value(effect.method, effect.p_comment, effect.ci_kind) or "p"
    effect.p_text = f"{name} {effect.p_operator} {_as_printed(effect.p_value, effect.quote) or effect.p_value}"


def _follow_cell(fact: Fact, changed: Collection[str], column: str, names: tuple[str, ...]) -> None:
    # A row without a cell, such as the registry's count of an event, is worded by its readers.
    if not (cell := getattr(fact, column)):
        return
    numbers = [value for name in names if (value := getattr(fact, name)) is not None]
    typed = [getattr(fact, name) for name in names if name in changed]
    has_old_denominator = "at_risk" in changed and "/" in cell
    if not has_old_denominator and all(value is not None and places_of_number(value, cell) for value in typed):
        return
    # A number that was extracted may be printed in a way that is not read here. The corrected ones are all found.
    if not (places := [found for value in numbers if (found := places_of_number(value, fact.quote))]):
        setattr(fact, column, None)
        return
    start, end = tightest(places)
    if isinstance(fact, Dose):
        end = unit.end if (unit := unit_at(fact.quote, folded(fact.quote), end)) else end
        fact.amount_text_start, fact.amount_text_end = fact.start_char + start, fact.start_char + end
    elif closing := _CLOSING.match(fact.quote, end):
        is_open = len(re.findall(r"[(\[]", fact.quote[start:end])) > len(re.findall(r"[)\]]", fact.quote[start:end]))
        end += len((closing[0] if is_open else closing[0].rstrip(")]")).rstrip())
    setattr(fact, column, fact.quote[start:end])


def _follow_schedule(dose: Dose, name: str) -> None:
    """ "Twice daily" prints no 2, so the dose's own grammar says what the quote's words come to."""
    column, read = _SCHEDULES[name]
    wanted, low = getattr(dose, name), folded(dose.quote)
    if wanted is None:
        setattr(dose, f"{name}_max", None)
        setattr(dose, column, None)
        return
    found: list[Reach] = []
    while reach := read(low, found[-1].end if found else 0, len(low)):
        found.append(reach)
    if not (reach := next((each for each in found if abs(each.least - wanted) < 0.005 * each.least), None)):
        known = "; ".join(f"{each.least:g} for “{dose.quote[each.start : each.end]}”" for each in found)
        raise UsageError(
            f"{name}: no words of the quote are read as {wanted:g}. "
            + (f"It gives {known}" if known else "Leave the column empty, or reject the fact")
        )
    setattr(dose, name, reach.least)
    setattr(dose, f"{name}_max", reach.most)
    setattr(dose, column, dose.quote[reach.start : reach.end])


def _follow_limit(threshold: Threshold, changed: Collection[str]) -> None:
    """Readers show a limit by its words, and "at least" is among them, so only the reviewer can say which they are."""
    if threshold.low is None and threshold.high is None:
        raise UsageError("a threshold needs low or high; reject one that has neither")
    for name in ("low", "high"):
        value = getattr(threshold, name)
        if value is None:
            setattr(threshold, f"{name}_inclusive", None)
        elif name in changed and not places_of_number(value, threshold.limit_text):
            raise UsageError(f"“{threshold.limit_text}” does not print {value:g}; correct limit_text too")
        elif name in changed and getattr(threshold, f"{name}_inclusive") is None:
            raise UsageError(f"say whether {value:g} itself is within the limit, with {name}_inclusive")
    limit = Span(threshold.limit_text_start, threshold.limit_text_end)
    if "limit_text" in changed and not threshold.start_char <= limit.start < limit.end <= threshold.end_char:
        raise UsageError(f"limit_text: the quote does not have the words “{threshold.limit_text}”")
