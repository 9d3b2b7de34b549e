"""Which of an analysis's two groups is the comparator. The registry does not say, and order means nothing."""

import re
from collections.abc import Callable, Sequence

from extraction.registry.groups import COMPARATOR_TYPES, is_control, is_placebo, mentions_placebo, treatment_words
from extraction.registry.measures import counts_people
from extraction.registry.numbers import count, number
from extraction.registry.record import Analysis, ArmGroup, Group, Measure
from schemas.facts import Measure as EffectMeasure

_INACTIVE_TYPES = COMPARATOR_TYPES - {"ACTIVE_COMPARATOR"}
# The estimate is taken as the reverse of ours when it is within this share of the reversed per-arm values.
_TOLERANCE = 0.25
# Each pair of groups has patterns of its own, which are slow to compile.
_MAY_ORDER = re.compile(" minus | [-−–] |numerator|/|relative to| over |divided by")
_COUNTS_SURVIVORS = re.compile(r"free|without|surviv|alive|\bno\b|censor|kaplan|probability", re.IGNORECASE)


def choose_comparator(first: Group, second: Group, arms: Sequence[ArmGroup]) -> tuple[Group, Group] | None:
    """(intervention, comparator); None when nothing tells them apart, or their names and registered types disagree."""
    one, other = first.title, second.title
    by_name = (
        lambda name, rival: is_placebo(name) and not is_placebo(rival),
        lambda name, rival: is_control(name) and not is_control(rival),
        _lacks_the_add_on,
    )
    named = next(filter(None, (_reference(one, other, rule) for rule in by_name)), None)
    registered = _reference(
        one, other, lambda name, rival: _is_registered_comparator(_arm_types(name, arms), _arm_types(rival, arms))
    )
    # A bare placebo is a comparator whatever type the arm that it resembles has.
    if named and registered and named != registered and not (is_placebo(named) and len(named.split()) == 1):
        return None
    reference = named or registered or _reference(one, other, _has_placebo_for_the_add_on)
    return None if reference is None else (first, second) if reference == other else (second, first)


def _reference(one: str, other: str, is_reference_of: Callable[[str, str], bool]) -> str | None:
    forward, backward = is_reference_of(other, one), is_reference_of(one, other)
    return None if forward == backward else other if forward else one


def _lacks_the_add_on(name: str, rival: str) -> bool:
    """`Metformin + Placebo` against `Dapagliflozin + Metformin`."""
    combined = re.search(r"\+|/|\b(?:plus|and|with)\b", rival, re.IGNORECASE)
    return bool(combined and treatment_words(name)) and treatment_words(name) < treatment_words(rival)


def _has_placebo_for_the_add_on(name: str, rival: str) -> bool:
    """`Arm A (Chemotherapy and Placebo)` against `Arm B (Chemotherapy and Bevacizumab)`."""
    return mentions_placebo(name) and not mentions_placebo(rival) and treatment_words(name) <= treatment_words(rival)


def _is_registered_comparator(types: set[str | None], rival_types: set[str | None]) -> bool:
    if not types or not rival_types:
        return False
    against_experimental = types <= COMPARATOR_TYPES and rival_types == {"EXPERIMENTAL"}
    return against_experimental or (types <= _INACTIVE_TYPES and rival_types.isdisjoint(_INACTIVE_TYPES))


def _arm_types(title: str, arms: Sequence[ArmGroup]) -> set[str | None]:
    """The types of the registered arms that a results group's title fits best, by label and by what they receive."""
    if named := [arm for arm in arms if arm.label.lower() == title.lower()]:
        return {arm.type for arm in named}
    words = {word for word in treatment_words(title) if len(word) > 2}
    fits = []
    for arm in arms:
        own = treatment_words(arm.label).union(
            *(treatment_words(name.partition(": ")[2]) for name in arm.intervention_names)
        )
        # Results often shorten names: "Dapa", "Exen + Met".
        fits.append(sum(any(known.startswith(word) for known in own) for word in words))
    best = max(fits, default=0)
    return {arm.type for arm, fit in zip(arms, fits, strict=True) if fit == best} if best else set()


def runs_backwards(
    outcome: Measure, analysis: Analysis, measure: EffectMeasure | None, intervention: Group, comparator: Group
) -> bool:
    """Whether the record shows that its estimate is of the comparator against the intervention."""
    return _says_backwards(analysis, intervention, comparator) or _counts_backwards(
        outcome, analysis, measure, intervention, comparator
    )


def _says_backwards(analysis: Analysis, intervention: Group, comparator: Group) -> bool:
    """`Placebo minus Drug`, `(placebo - drug)`, `Placebo is the numerator`, `Placebo/Drug`."""
    comments = " ".join(
        filter(None, [analysis.param_type, analysis.estimate_comment, analysis.group_description])
    ).lower()
    ours, theirs = _distinctive(intervention, comparator), _distinctive(comparator, intervention)
    if not (ours and theirs and _MAY_ORDER.search(comments)):
        return False
    gap = r"[^.;:]{0,25}?"
    subtracted = rf"{theirs}(?:{gap} minus {gap}|(?: group| arm)? [-−–] ){ours}"
    reverse = rf"{subtracted}|{theirs}(?: \w+){{0,2}} (?:is|as|in) (?:in )?the numerator"
    forward = rf"{ours}(?:{gap} minus {gap}|{gap}[-−–/] ?){theirs}"
    divided = rf"{theirs}(?: ?/ ?| (?:relative to|over|divided by) ){ours}"  # elsewhere a slash only lists the groups
    said = re.search(reverse, comments) or re.search(divided, (analysis.estimate_comment or "").lower())
    return bool(said) and not re.search(forward, comments)


def _distinctive(group: Group, rival: Group) -> str:
    """A pattern for the words that one group's title has and the other's lacks."""
    words = treatment_words(group.title) - treatment_words(rival.title)
    if mentions_placebo(group.title) and not mentions_placebo(rival.title):
        words |= {"placebo"}
    return rf"\b(?:{'|'.join(map(re.escape, sorted(words)))})\b" if words else ""


def _counts_backwards(
    outcome: Measure, analysis: Analysis, measure: EffectMeasure | None, intervention: Group, comparator: Group
) -> bool:
    """An outcome with several rows of values does not say which of them an estimate is of."""
    rows = [category for measure_class in outcome.classes for category in measure_class.categories]
    estimate = number(analysis.param_value)
    if not rows or not estimate:
        return False
    if len(rows) > 1:
        return (
            measure == "MD"
            and not counts_people(outcome)
            and _opposes_every_row(outcome, analysis, intervention, comparator)
        )
    values = {measurement.group_id: number(measurement.value) for measurement in rows[0].measurements}
    ours, theirs = values.get(intervention.id), values.get(comparator.id)
    if ours is None or theirs is None:
        return False
    if counts_people(outcome):
        sizes = {size.group_id: count(size.value) for denominator in outcome.denoms[:1] for size in denominator.counts}
        our_size, their_size = sizes.get(intervention.id), sizes.get(comparator.id)
        if not our_size or not their_size:
            return False
        ours, theirs = 100 * ours / our_size, 100 * theirs / their_size
    elif measure in ("HR", "OR", "RR") and "percent" not in (outcome.unit_of_measure or "").lower():
        return False
    low, high = number(analysis.ci_lower_limit), number(analysis.ci_upper_limit)
    if (
        measure == "MD"
        and estimate * (ours - theirs) < 0
        and low is not None
        and high is not None
        and not low <= ours - theirs <= high
    ):
        return True  # more than adjustment can explain
    if measure in ("MD", "RD"):
        return abs(estimate - (theirs - ours)) <= _TOLERANCE * abs(estimate)
    if measure == "HR" and _COUNTS_SURVIVORS.search(f"{outcome.title} {outcome.unit_of_measure} {rows[0].title}"):
        return False
    if measure in ("HR", "OR", "RR") and 0 < ours < 100 and 0 < theirs < 100:
        reverse = theirs / ours if measure != "OR" else theirs / (100 - theirs) / (ours / (100 - ours))
        return abs(estimate - reverse) < _TOLERANCE * abs(estimate - 1)
    return False


def _opposes_every_row(outcome: Measure, analysis: Analysis, intervention: Group, comparator: Group) -> bool:
    """No row's difference is on its interval's side of zero, and one's reverse is within the interval."""
    low, high = number(analysis.ci_lower_limit), number(analysis.ci_upper_limit)
    if low is None or high is None or low * high <= 0:
        return False
    differences = []
    for row in (category for measure_class in outcome.classes for category in measure_class.categories):
        values = {measurement.group_id: number(measurement.value) for measurement in row.measurements}
        ours, theirs = values.get(intervention.id), values.get(comparator.id)
        if ours is not None and theirs is not None:
            differences.append(ours - theirs)
    return all(each * low < 0 for each in differences) and any(low <= -each <= high for each in differences)
