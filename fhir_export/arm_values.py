"""What a registry outcome's per-arm values say about an analysis of it: how many people, and in what unit."""

import re
from collections import defaultdict

from fhir_export.elements import Json, element, markdown
from fhir_export.source import Source
from retrieval.rows import Row

_OWN_SIZES = re.compile(r"\bn ?=", re.IGNORECASE)  # "Week 12 (n=45, 47)" overrides the outcome's denominators
_LEAD_IN = re.compile(r"^(?:change (?:from baseline )?(?:at|to) |at )")
_TIME_POINT = re.compile(r"baseline|(?:day|week|month|year|visit)s? [\d.-]+|[\d.]+[ -](?:day|week|month|year)s?")
_PART_OF_THE_PEOPLE = re.compile(r"\bsub-?(?:group|set|population)|\bstrat(?:um|a)\b|\bn ?= ?\d", re.IGNORECASE)
_SHARED_PEOPLE = re.compile(r"Model: (?!parallel|factorial)")
_TOLERANCE = 0.25  # of an estimate with no interval: how far adjustment may have moved it from the plain difference


def sample_size(source: Source, effect: Row) -> Json:
    """Each group's size as registered. Their sum only where they are separate people, all of whom were analysed."""
    results = [row for row in source.arm_results[effect["outcome_id"]] if row["arm"] in effect["arms"]]
    if len(_sizes(results)) > len(effect["arms"]):  # each class, such as a visit, has sizes of its own
        results = _of_named_class(results, effect["analysis_label"] or "")
    sizes = _sizes(results)
    classes = {_bare(row["class"] or "") for row in results}
    if (
        sorted(arm for arm, _, _ in sizes) != sorted(effect["arms"])
        or any(size is None for _, _, size in sizes)
        or any(_OWN_SIZES.search(f"{row['class']} {row['category']}") for row in results)
        or not sizes
    ):
        return {}
    total = sum(size for _, _, size in sizes)
    is_whole = len(classes) == 1 or all(map(_TIME_POINT.fullmatch, classes))  # other classes may be subgroups
    is_whole = is_whole and not _PART_OF_THE_PEOPLE.search(effect["analysis_label"] or "")
    listed = "; ".join(f"{arm}: {size}" for arm, _, size in sorted(sizes, key=lambda size: size[1]))
    return element(
        description=markdown(f"Participants analysed for this outcome. {listed}"),
        numberOfParticipants=total if is_whole and _may_add(source, effect, total) else None,
    )


def shares_outcome_unit(source: Source, effect: Row) -> bool:
    """The registry gives no unit for an estimate, which may be a logarithm, or a fraction beside percentages.

    It is in the outcome's unit if the groups' own values differ by about as much.
    """
    if effect["measure"] not in ("MD", "RD") or not effect["comparator"]:
        return False
    rows: defaultdict[int, dict[str, float | None]] = defaultdict(dict)
    for result in source.arm_results[effect["outcome_id"]]:
        rows[result["start_char"]][result["arm"]] = result["value"]
    slack = abs(effect["value"]) * _TOLERANCE
    low = effect["value"] - slack if effect["ci_low"] is None else effect["ci_low"]
    high = effect["value"] + slack if effect["ci_high"] is None else effect["ci_high"]
    pairs = ((values.get(effect["intervention"]), values.get(effect["comparator"])) for values in rows.values())
    return any(
        low <= (difference := ours - theirs) <= high and abs(difference - effect["value"]) <= 2 * slack
        for ours, theirs in pairs
        if ours is not None and theirs is not None
    )


def _sizes(results: list[Row]) -> set[tuple[str, str, int]]:
    return {(row["arm"], row["group_id"], row["analyzed"]) for row in results}


def _of_named_class(results: list[Row], label: str) -> list[Row]:
    """ "Week 4: ANCOVA with …" is an analysis of the class "Change at Week 4"."""
    opening = re.split(r":|\. |\.$", label)[0]
    return [row for row in results if row["class"] and _bare(row["class"]) == _bare(opening)]


def _bare(title: str) -> str:
    return _LEAD_IN.sub("", title.strip().casefold())


def _may_add(source: Source, effect: Row, total: int) -> bool:
    """A crossover's groups are the same people, and so may be those of a split body or a pooled arm."""
    if len(effect["arms"]) == 1:  # an analysis may name one group and still compare it with another
        return len({row["group_id"] for row in source.arm_results[effect["outcome_id"]]}) == 1
    enrolled = (source.study or {}).get("enrollment")
    is_pair = len(effect["arms"]) == 2
    return is_pair and not _SHARED_PEOPLE.search(source.design) and (enrolled is None or total <= enrolled)
