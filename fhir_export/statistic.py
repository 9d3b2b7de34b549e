"""One row of `effects` as an Evidence's statistic."""

import re
from decimal import Decimal

from fhir_export.arm_values import sample_size, shares_outcome_unit
from fhir_export.codes import CODINGS, coded
from fhir_export.elements import Json, decimal, element, markdown, notes, one_line, present, quotation, unit
from fhir_export.source import Source
from fhir_export.wording import (
    filed_probability,
    interval_words,
    is_registered,
    measure_name,
    number,
    p_words,
    result_words,
)
from retrieval.rows import Row
from schemas.facts import RATIOS

# "margin of 1.25", "the margin is a hazard ratio of 1.3"; not "threshold of 5 percentage points"
_RATIO_MARGIN = re.compile(
    r"(?:margin|non-?inferiority threshold)(?: of| is| was| ?=)? (?:an? \w+ ratio of )?"
    r"([0-9]\.[0-9]{1,3})(?![0-9]| ?%| percent| (?:to|and|or) [0-9]|[-–][0-9])",
    re.IGNORECASE,
)


def statistic(source: Source, effect: Row) -> Json:
    registered = is_registered(effect)
    has_unit = shares_outcome_unit(source, effect) if registered else effect["measure"] not in RATIOS
    units = unit(effect["outcome_unit"]) if has_unit else {}
    return element(
        extension=quotation(effect, source.text_address),
        description=markdown(result_words(effect)),
        note=notes(
            effect["analysis_label"] and f"About the analysis: {effect['analysis_label']}",
            effect["estimate_comment"] and f"About the estimate: {effect['estimate_comment']}",
            _direction_doubt(effect),
        ),
        statisticType=coded("measure", effect["measure"], measure_name(effect)),
        quantity={"value": number(effect, "value"), **units},
        sampleSize=sample_size(source, effect) if registered else None,
        attributeEstimate=present(_interval(effect, units), _p_value(effect)),
        modelCharacteristic=_model(effect),
    )


def _direction_doubt(effect: Row) -> str | None:
    if not (effect["intervention"] and effect["comparator"]):
        return "Which group is the reference was not identified, so the estimate's direction is in the quote alone."
    if not is_registered(effect) and effect["measure"] not in RATIOS:
        return "The groups are given by their roles. The source may have subtracted or divided the other way."
    return None


def _interval(effect: Row, units: Json) -> Json:
    if not (words := interval_words(effect)):
        return {}
    bounds = {end: f"ci_{end}" for end in ("low", "high") if effect[f"ci_{end}"] is not None}
    sides = effect["ci_sides"] and {"type": coded("estimate", "sides"), "quantity": {"value": effect["ci_sides"]}}
    return element(
        description=markdown(words),
        type=coded("estimate", effect["ci_kind"]) or {"text": "Interval of a kind that the source does not name"},
        level=effect["ci_level"] and decimal(effect["ci_level"]),
        range={end: {"value": number(effect, column), **units} for end, column in bounds.items()},
        attributeEstimate=present(sides),
    )


def _p_value(effect: Row) -> Json:
    if not (words := p_words(effect)):
        return {}
    comparator = None if effect["p_operator"] == "=" else effect["p_operator"]
    return element(
        description=markdown(words),
        note=notes(effect["p_comment"]),
        type={"text": kind} if (kind := filed_probability(effect)) else coded("estimate", "p"),
        quantity=element(value=number(effect, "p_value"), comparator=comparator),
    )


def _model(effect: Row) -> list[Json]:
    codes = present(
        effect["method"] and _method(effect["method"]),
        coded("hypothesis", effect["hypothesis"], effect["hypothesis_text"]),
        coded("event_basis", effect["event_basis"]),
    )
    margin = effect["margin_text"] and element(
        code=coded("model", "margin", effect["margin_text"]), value=_margin(effect)
    )
    return present(*({"code": code} for code in codes), margin)


def _method(name: str) -> Json:
    """Our code says that it is the method; HL7's, where the name is one of the registry's choices, says which."""
    codings = present(CODINGS.get(("method", name.lower())), CODINGS["model", "method"])
    return element(coding=codings, text=one_line(name))


def _margin(effect: Row) -> Json:
    """Only a ratio's: the words for a difference's margin seldom settle its sign and unit."""
    if effect["measure"] not in RATIOS or effect["hypothesis"] != "non_inferiority":
        return {}
    stated = set(_RATIO_MARGIN.findall(effect["margin_text"]))
    # A number under 0.5 is an absolute difference, though a ratio was estimated beside it.
    return {"value": margin} if len(stated) == 1 and (margin := Decimal(*stated)) >= Decimal("0.5") else {}
