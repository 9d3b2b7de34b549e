"""What an analysis measures and tests, from the registry's free text."""

import re
from functools import lru_cache

from extraction.registry.record import Analysis, Measure
from schemas.facts import RATIOS, EventBasis, Hypothesis
from schemas.facts import Measure as EffectMeasure

_DIFFERENCE = r"(?:\bdif\b|\bdiff)"
# The first that fits the parameter's name decides.
_MEASURES: tuple[tuple[str, EffectMeasure], ...] = (
    (r"\b(?:log|ln)(?!istic|[- ]?rank)|\bratio of .{0,200} ratios\b|\breduction\b", "OTHER"),  # Hazard Ratio, log
    (r"\bwin[- ]ratio", "WIN_RATIO"),
    (r"hazards? ratio|^cox proportional hazards?$|^(?:adjusted )?hr$", "HR"),
    (r"odds[- ]ratio|^(?:adjusted )?or$", "OR"),  # Posterior median odds ratio
    (r"\brates? ratio|ratio of (?:\w+ ){0,2}rates?\b", "RATE_RATIO"),  # Ratio of exacerbation rate
    (r"risk ratio|relative risk", "RR"),
    (r"\bratio|geom|median|hodges|\brank|relative", "OTHER"),
    (r"standardi[sz]ed mean diff|cohen'?s d\b|hedges'? g\b|^smd$", "SMD"),
    (r"risk diff", "RD"),
    (rf"^(?=.*(?:mean|\blsm\b))(?=.*{_DIFFERENCE})", "MD"),  # Difference in the Least Squares Means
)
_ANY_DIFFERENCE = re.compile(_DIFFERENCE, re.IGNORECASE)
_OF_PROPORTIONS = re.compile(r"%|percent|proportion|(?:response|cure) rate", re.IGNORECASE)
_SHARE_OF_PEOPLE = re.compile(
    r"(?:%|percent\w{0,9}|proportion) (?:of )?(?:\w+ )?(?:particip|patients|subjects)", re.IGNORECASE
)
_NON_INFERIOR = re.compile(r"non[- ]?inferior", re.IGNORECASE)
_P_IS_FOR = r"(?:^|\bp[- ]?values?\b[^.;]{0,40}?\b(?:for|of) |\btest (?:for|of) )(?:the )?"  # P-value is for the …
_FIRST_EVENT = re.compile(
    r"time (?:\w+ ){0,4}first|first (?:occurrence|event)|(?:occurr?(?:ed|s)|c[ao]mes?) first", re.IGNORECASE
)
_RECURRENT_MODEL = re.compile(
    r"anders[eo]n[- ]gill|lwyy|proportional rates|negative[- ]binomial|joint fra", re.IGNORECASE
)
_RECURRENT_EVENTS = re.compile(r"first and (?:recurrent|subsequent)|recurrent events", re.IGNORECASE)
_HYPOTHESES: dict[str, Hypothesis] = {
    "SUPERIORITY": "superiority",
    "NON_INFERIORITY": "non_inferiority",
    "EQUIVALENCE": "equivalence",
}


def effect_measure(outcome: Measure, analysis: Analysis) -> EffectMeasure | None:
    name = analysis.param_type
    if not name:
        return "OTHER" if analysis.param_value else None
    measure = _named(name)
    # The form offers no win ratio, so it is filed under another ratio. Above 1 it favours the drug.
    if re.search(r"\bwin[- ]ratio", analysis.statistical_method or "", re.IGNORECASE) and "ratio" in name.lower():
        return "WIN_RATIO"
    if measure or not _ANY_DIFFERENCE.search(name):
        return measure or "OTHER"
    # "Treatment difference" and "Difference in Percent" take their meaning from what the outcome reports.
    if _SHARE_OF_PEOPLE.search(outcome.unit_of_measure or "") or (
        counts_people(outcome) and _OF_PROPORTIONS.search(name)
    ):
        return "RD"
    return (
        "MD" if outcome.param_type in ("MEAN", "LEAST_SQUARES_MEAN") and not _OF_PROPORTIONS.search(name) else "OTHER"
    )


@lru_cache(maxsize=1 << 10)
def _named(name: str) -> EffectMeasure | None:
    return next((measure for pattern, measure in _MEASURES if re.search(pattern, name, re.IGNORECASE)), None)


def counts_people(outcome: Measure) -> bool:
    return outcome.param_type == "COUNT_OF_PARTICIPANTS" or (outcome.unit_of_measure or "").lower() == "participants"


def hypothesis(analysis: Analysis) -> Hypothesis | None:
    """Older records choose between two-way types, which the analysis's own comments may settle."""
    code = (analysis.non_inferiority_type or "").removesuffix("_LEGACY")
    if code in _HYPOTHESES:
        return _HYPOTHESES[code]
    comments = " ".join(
        filter(None, [analysis.non_inferiority_comment, analysis.p_value_comment, analysis.group_description])
    )
    says_non_inferior, says_superior = _NON_INFERIOR.search(comments), "superior" in comments.lower()
    if code == "NON_INFERIORITY_OR_EQUIVALENCE" or analysis.tested_non_inferiority:
        return "equivalence" if "equivalence" in comments.lower() and not says_non_inferior else "non_inferiority"
    if (says_non_inferior and not says_superior) or tests_a_margin(analysis):
        return "non_inferiority"
    if code == "SUPERIORITY_OR_OTHER" and says_superior and not says_non_inferior:
        return "superiority"
    return "other" if code else None


def tests_a_margin(analysis: Analysis) -> bool:
    """By what is said of the p-value itself, which can contradict the registered type."""
    said = analysis.p_value_comment or ""
    return bool(re.search(rf"{_P_IS_FOR}non[- ]?inferior", said, re.IGNORECASE)) and not re.search(
        rf"{_P_IS_FOR}superior", said, re.IGNORECASE
    )


def event_basis(outcome: Measure, analysis: Analysis, measure: EffectMeasure | None) -> EventBasis | None:
    """One outcome's analyses can differ: beside recurrent hospitalisations may stand a Cox model of death alone."""
    if measure in RATIOS and _RECURRENT_MODEL.search(analysis.statistical_method or ""):
        about_death = re.fullmatch(r"(?:\w+ )?death", analysis.group_description or "", re.IGNORECASE)
        return None if about_death else "recurrent"
    if _RECURRENT_EVENTS.search(outcome.title):
        return "recurrent" if measure == "RATE_RATIO" else None
    return "first" if measure == "HR" and _FIRST_EVENT.search(outcome.title) else None


def is_credible_interval(analysis: Analysis) -> bool:
    said = " ".join(filter(None, [analysis.param_type, analysis.statistical_method, analysis.estimate_comment]))
    return re.search(r"bayesian|posterior (?!wall)|credible|\bCrI\b|\bHPD\b", said, re.IGNORECASE) is not None
