"""A document's criteria as the characteristics of one EvidenceVariable."""

import re
from collections import defaultdict
from collections.abc import Mapping

from fhir_export.codes import coded
from fhir_export.elements import Json, decimal, element, markdown, notes, one_line, present, quotation, unit
from fhir_export.source import Source
from retrieval.rows import Row

_PLAIN_HEADING = re.compile(r"(?:key |main |general |major )?(?:in|ex)clusion(?: criteria)?:?", re.IGNORECASE)
_SMALL_WORDS = frozenset(
    ["", "a", "an", "the", "of", "is", "be", "must", "with", "patients", "subjects", "aged", "old"]
)
_UNIT_NAMES = {"a": "years", "mo": "months", "{ULN}": "times the upper limit of normal"}
_NUMBER = re.compile(r"[0-9]*\.?[0-9]+")
_UNSTATED_LOGIC = (
    "A combination with the code dataset lists the limits and items within a criterion. "
    "How they join, and what else the criterion asks, is in its description alone."
)

Members = Mapping[str | None, list[Row]]


def eligibility_variable(source: Source, entry: Row) -> Json:
    # What only a model takes for a criterion is no sign that the list is incomplete.
    criteria = [row for row in source.rows("criteria") if "model_asserted" not in row["flags"]]
    sound = [criterion for criterion in criteria if not criterion["flags"]]
    known = {criterion["fact_id"] for criterion in sound}
    children: defaultdict[str | None, list[Row]] = defaultdict(list)
    for criterion in sound:
        children[criterion["parent_id"] if criterion["parent_id"] in known else None].append(criterion)
    limits: defaultdict[str | None, list[Row]] = defaultdict(list)
    for threshold in sorted(source.rows("thresholds"), key=lambda row: row["limit_text_start"]):
        limits[threshold["criterion_id"]].append(threshold)
    characteristics = [_criterion(source, row, None, children, limits) for row in children[None]]
    left_out = len(criteria) - len(sound)
    return source.artifact(
        entry,
        note=notes(
            f"Incomplete: the source has {left_out} more criteria, whose reading is in doubt." if left_out else None,
            _UNSTATED_LOGIC if any("definitionByCombination" in each for each in characteristics) else None,
        ),
        actual=False,
        characteristic=characteristics,
    )


def _criterion(source: Source, criterion: Row, parent: Row | None, children: Members, limits: Members) -> Json:
    thresholds, items = limits[criterion["fact_id"]], children[criterion["fact_id"]]
    members = [
        *(_threshold(source, threshold) for threshold in thresholds if not threshold["flags"]),
        *(_criterion(source, item, criterion, children, limits) for item in items),
    ]
    definition: Json = {}
    if len(thresholds) == 1 and members and not items and _says_only(criterion, thresholds[0]):
        definition = {name: value for name, value in members[0].items() if name.startswith("definition")}
    elif members:
        definition = {"definitionByCombination": {"code": "dataset", "characteristic": members}}
    heading = None if parent or _PLAIN_HEADING.fullmatch(criterion["heading"] or "inclusion") else criterion["heading"]
    return element(
        extension=quotation(criterion, source.text_address),
        linkId=criterion["fact_id"],
        description=markdown(criterion["quote"]),
        note=notes(heading and f"Listed under: {heading}"),
        # Only the outermost says so: an excluded member of an excluded combination would be a double negative.
        exclude=None if parent else criterion["kind"] == "exclusion",
        **definition,
    )


def _says_only(criterion: Row, threshold: Row) -> bool:
    """ "eGFR < 30" is defined by its limit. "eGFR < 30 or on dialysis" and "no eGFR < 30" are not."""
    rest = criterion["quote"].casefold().replace(threshold["limit_text"].casefold(), " ")
    rest = rest.replace((threshold["subject"] or " ").casefold(), " ").replace("sex: all", " ")
    return bool(threshold["subject"]) and _SMALL_WORDS.issuperset(re.split(r"[\W_]+", rest))


def _threshold(source: Source, threshold: Row) -> Json:
    subject = threshold["subject"] or "Measure not identified"
    measure = next(iter(source.concepts([threshold["concept_id"]], subject)), None)
    measure = measure or coded("context", "age" if subject.lower() == "age" else None, subject)
    printed = threshold["unit_text"] if _is_printed_unit(threshold) else None
    units = unit(printed or _UNIT_NAMES.get(threshold["unit"]), threshold["unit"])
    bounds = {
        end: {"value": decimal(threshold[end], _printed(threshold, end)), **units}
        for end in ("low", "high")
        if threshold[end] is not None
    }
    described = element(
        description=markdown(" ".join(present(threshold["subject"], threshold["limit_text"], threshold["applies_to"])))
    )
    if len(bounds) == 2 and threshold["low_inclusive"] and threshold["high_inclusive"]:
        return {**described, "definitionByTypeAndValue": {"type": measure, "valueRange": bounds}}
    # A Range includes its ends, so any other limit is a quantity with a comparator.
    signs = {"low": ">=" if threshold["low_inclusive"] else ">", "high": "<=" if threshold["high_inclusive"] else "<"}
    sides = [
        {"definitionByTypeAndValue": {"type": measure, "valueQuantity": {**bound, "comparator": signs[end]}}}
        for end, bound in bounds.items()
    ]
    both = {"definitionByCombination": {"code": "all-of", "characteristic": sides}}
    return {**described, **(sides[0] if len(sides) == 1 else both)}


def _is_printed_unit(threshold: Row) -> bool:
    """ "6 months to 5 years" is given in one unit, which the words at hand may not be."""
    return not threshold["unit"] or unit(one_line(threshold["unit_text"])).get("code") == threshold["unit"]


def _printed(threshold: Row, end: str) -> str | None:
    return next((text for text in _NUMBER.findall(threshold["limit_text"]) if float(text) == threshold[end]), None)
