"""What a bare "difference" is a difference of: means, proportions, or neither."""

import re

from schemas.facts import Measure

_POINTS = re.compile(r"(?i)percentage[- ]points?|\bpp\b")
_CONTINUOUS = re.compile(
    r"(?i)\bmeans?\b|\blsm?\b|least[- ]squares|a1c|ha?emoglobin|change|\bscores?\b|\blevels?\b|±|\bSD\b|average"
    r"|ejection fraction|\b(?:body )?weight (?:loss|fell|rose|(?:in|de)creased)\b"
)
_SHARES = re.compile(
    r"(?i)proportion|(?:percent(?:age)?|%) (?:of )?(?:pat|sub|part|wom|child)|respon(?:se|der)|incidence|mortality"
    r"|\bcure|success"
    r"|remission|relapse|recurrence|death|no\. of \w+ \(%\)"
    r"|occurred|achiev|prevalence|\bn/N\b|\b(?:n|no)\b[.,]? ?\(?%|[0-9] ?(?:/|of) ?[0-9]{1,6}\b.{0,30}%"
    r"|\bsurvival\b|[0-9] [(\[][0-9.]{1,5} ?%[)\]]"
)
_RATES = re.compile(r"(?i)\brates?\b|\brisk\b|% (?:of|vs|versus|in|and)\b|(?<![-0-9.])[0-9.]+% [0-9.]+%")
_MEDIAN = re.compile(r"(?i)\bmedians?\b(?! (?:follow|of [0-9]))")
_PER_PERSON_TIME = re.compile(r"(?i)per (?:[0-9, ]{2,8})?(?:patient|person)")


def difference_measure(unit: str, *contexts: str, in_prose: bool = False) -> Measure:
    """`contexts` run from the nearest words to the farthest. A difference that none of them explains is OTHER."""
    percent = "%" in unit or "percent" in unit or unit == "pp"
    for context in contexts:
        shares, continuous = _SHARES.search(context), _CONTINUOUS.search(context)
        if _PER_PERSON_TIME.search(context) or (
            _MEDIAN.search(context) and not percent and not re.search(r"(?i)\bmean", context)
        ):
            return "OTHER"
        if unit and not percent:  # a difference in kg or mmHg is never one of proportions
            continue
        counts_people = percent or re.search(r"(?i)(?:percentage|proportion) of (?:pat|sub|part)", context)
        if shares and (not continuous or (counts_people and not re.search(r"(?i)\bmeans?\b|change", context))):
            return "RD"
        if continuous:
            return "MD"
        if _POINTS.search(context) or ((percent or "%" in context.replace("95%", "")) and _RATES.search(context)):
            return "RD"
    if _POINTS.search(unit):
        return "RD"
    return (
        "MD"
        if not percent
        and (
            unit
            or (
                in_prose
                and "effect" not in contexts[0][:40]
                and "%" not in re.sub(r"9[0-9.]{1,9} ?%", "", contexts[-1])
            )
        )
        else "OTHER"
    )
