"""An estimate and its context as an `Effect`."""

from dataclasses import dataclass

from extraction.attribution import as_cited
from extraction.effects.estimates import Estimate, Printed
from extraction.effects.roles import Comparison
from extraction.gates import effect_flags
from extraction.patterns import Span
from extraction.reading import Reading
from schemas.documents import Block
from schemas.facts import Effect, Flag, Hypothesis, Measure, OutcomeType


@dataclass(slots=True)
class Context:
    """Its spans count from the same place as the estimate's."""

    measure: Measure
    measure_span: Span
    outcome: Span | None = None
    comparison: Comparison = Comparison()  # noqa: RUF009 (a named tuple does not change)
    population: Span | None = None
    time_frame: Span | None = None
    margin: Span | None = None
    hypothesis: Hypothesis | None = None
    outcome_type: OutcomeType | None = None
    analysis_label: str | None = None
    cited: bool = False


def effect_row(
    reading: Reading, block: Block, quote: Span, offset: int, estimate: Estimate, context: Context
) -> Effect:
    """`offset` is where in the document the estimate's spans count from."""

    def words(span: Span | None) -> str | None:
        return reading.document.text[offset + span[0] : offset + span[1]] if span else None

    def printed(number: Printed | None) -> str | None:
        return words((number.start, number.end)) if number else None

    interval, p, comparison = estimate.interval, estimate.p, context.comparison
    low, high = (interval.low, interval.high) if interval else (None, None)
    label = estimate.label if interval else None
    effect = Effect(
        **reading.cite(block, *quote, "effect", context.measure, *map(printed, (estimate.value, low, high))),
        measure=context.measure,
        measure_text=words(context.measure_span),
        value=estimate.value.value,
        value_text=printed(estimate.value),
        ci_low=low.value if low else None,
        ci_low_text=printed(low),
        ci_high=high.value if high else None,
        ci_high_text=printed(high),
        ci_level=label.level if label else None,
        ci_sides=label.sides if label else None,
        ci_kind=("credible" if label.credible else "confidence") if label else None,
        p_operator=p.operator if p else None,
        p_value=p.number.value if p else None,
        p_text=f"p {p.operator} {printed(p.number)}" if p else None,
        outcome_unit=estimate.unit or None,
        outcome_type=context.outcome_type,
        arms=[name for arm in comparison.arms if (name := words(arm))],
        analysis_label=context.analysis_label,
        hypothesis=context.hypothesis,
        margin_text=words(context.margin) if context.hypothesis in ("non_inferiority", "equivalence") else None,
    )
    for field, span in (
        ("outcome", context.outcome),
        ("intervention", comparison.intervention),
        ("comparator", comparison.comparator),
        ("population", context.population),
        ("time_frame", context.time_frame),
    ):
        if span:
            setattr(effect, field, words(span))
            setattr(effect, f"{field}_start", offset + span[0])
            setattr(effect, f"{field}_end", offset + span[1])
    effect.flags = [*effect_flags(effect), *[Flag.UNREAD_NUMBER] * estimate.doubtful]
    return as_cited(effect) if context.cited else effect
