"""What a heading, a row's label or a caption says its numbers are: `n (%)`, `%`, `mean (SD)`, `median (95% CI)`."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Share = Literal["count_percent", "percent_count", "percent", "count"]

_PEOPLE = r"(?:patients?|subjects?|participants?|pts|women|men|children|infants|cases|responders)"
_COUNT = r"(?:\b(?:n|no|number|count|frequency)\b\.?(?! ?=)|\(n\))"
_PERCENT = r"(?:%|\bpercent(?:ages?)?\b|\bper cent\b)"
_OF_PEOPLE = rf"(?: of (?:{_PEOPLE}|events))?"
_TOTAL = r"(?: ?/ ?(?:n|m|total(?: no\.?| number)?))?"  # no./total no.
_COUNT_PERCENT = (
    rf"{_COUNT}{_TOTAL}{_OF_PEOPLE}(?: with (?:an )?events?)?,? ?(?:and )?[(\[/]? ?{_PERCENT}[)\]]?{_OF_PEOPLE}"
)
_PERCENT_COUNT = rf"{_PERCENT}{_OF_PEOPLE},? ?[(\[](?:n|no\.?|number){_TOTAL}[)\]]"
# A sign after a number belongs to that number: "≥5%", "95% CI".
_PERCENT_ALONE = (
    r"(?:frequency rate,? )?"
    r"(?:(?<![0-9])(?<![0-9] )%|(?<=[0-9] )%(?! ?(?:ci|of|or|and|in|conf)\b)|(?<![0-9] )\bpercent(?:ages?)?\b)"
    rf"(?! ?(?:change|reduction|predicted))(?: \(%\))?{_OF_PEOPLE}"
)
_COUNT_ALONE = (
    rf"\b(?:no\.?|number|n) of (?:{_PEOPLE}|events)|(?:^|(?<=[,(—] )|(?<=\())(?:n|no\.?|number){_TOTAL}(?=\)?$)"
)
_SHARE = re.compile(
    rf"(?P<count_percent>{_COUNT_PERCENT})|(?P<percent_count>{_PERCENT_COUNT})"
    rf"|(?P<percent>{_PERCENT_ALONE})|(?P<count>{_COUNT_ALONE})",
    re.IGNORECASE,
)
_SHARES: tuple[Share, ...] = ("count_percent", "percent_count", "percent", "count")
# The groups are named as the registry names these statistics.
_AVERAGE = re.compile(
    r"\b(?:(?P<LEAST_SQUARES_MEAN>(?:ls|least[- ]squares?) ?means?|lsm)|(?P<GEOMETRIC_MEAN>geometric means?|gm[tc])"
    r"|(?P<MEDIAN>medians?)|(?P<MEAN>(?<!of the )means?(?! arterial| corpuscular)|average|^m(?=$| ?[(±])))\b",
    re.IGNORECASE,
)
_SPREAD = re.compile(
    r"\b(?:(?P<deviation>s\.?d\b\.?|standard deviations?)|s\.?e\.?m?\b\.?|standard errors?)", re.IGNORECASE
)
_LIMITS = re.compile(
    r"(?:(?P<level>[89][0-9](?:\.[0-9]{1,2})?) ?% ?|\b)(?P<confidence>c\.?i\.?s?\b|confidence (?:interval|limit)s?)"
    r"|\b(?P<quartiles>iqr|inter-?quartile ranges?|q1 ?[-–,;] ?q3|25(?:th)?.{1,5}75(?:th)? percentiles?)"
    r"|\b(?:ranges?|min(?:imum)?\.? ?[-–,;] ?max(?:imum)?)\b",
    re.IGNORECASE,
)
_EXPOSURE = re.compile(
    r"\b(?:per|/) ?1,?00+\b|(?:patient|person|subject|participant)[- ‐]?(?:years?|months?)|\b(?:pys?|eair)\b",
    re.IGNORECASE,
)
_NOT_PEOPLE = re.compile(r"^(?:eyes|teeth|lesions|cycles|episodes|visits)\b", re.IGNORECASE)
_LEFT_OVER = re.compile(r"[(\[][ ,;:±/(\[]{0,8}[)\]](?: ?\])?")
_DANGLING = re.compile(r",(?=,)| ±(?= [^0-9])|[,;](?=\))|(?<=\()[,;] ")
_UNIT_OF_PERCENT = re.compile(r"\(% [a-z]")
_NEGATIVE = re.compile("[-−][0-9]")
_EDGES = " ,;:—–-−±/•·"


class Form(NamedTuple):
    share: Share | None = None
    average: str | None = None
    spread: str | None = None
    limits: str | None = None
    counts_events: bool = False  # rather than people
    per_exposure: bool = False
    names_pair: bool = False  # "Male/female", over cells that only look like `n/N`

    @property
    def is_stated(self) -> bool:
        return bool(self.share or self.average or self.spread or self.limits)


@lru_cache(maxsize=1 << 14)
def form_of(words: str) -> Form:
    """Words that name two averages, spreads or intervals leave open which is meant."""
    shares = {found.lastgroup: found[0] for found in _SHARE.finditer(words)}
    share = next((share for share in _SHARES if share in shares), None)
    return Form(
        share,
        _only({found.lastgroup for found in _AVERAGE.finditer(words)}),
        _only({"Standard Deviation" if found["deviation"] else "Standard Error" for found in _SPREAD.finditer(words)}),
        _only({_limits_name(found) for found in _LIMITS.finditer(words)}),
        share == "count" and ("events" in shares[share].lower() or _NOT_PEOPLE.search(words) is not None),
        _EXPOSURE.search(words) is not None,
        "/%" in words or ("/" in words and not share),
    )


@lru_cache(maxsize=1 << 14)
def without_form(words: str) -> str:
    """`Death, n (%)` as `Death`."""
    for pattern in (_LIMITS, _SHARE, _SPREAD, _AVERAGE):
        words = pattern.sub(_blanked, words)
    return tidy(words)


def tidy(words: str) -> str:
    """Mends the punctuation that is left where words were taken out."""
    words = " ".join(_LEFT_OVER.sub(" ", words).split()).replace("( ", "(").replace(" )", ")").replace(" ,", ",")
    words = _DANGLING.sub("", words)
    if words.count("(") != words.count(")"):
        words = words.strip("() ")
    return words.rstrip(_EDGES) if _NEGATIVE.match(words) else words.strip(_EDGES)


def _blanked(found: re.Match[str]) -> str:
    """A sign that belongs to a unit stays: "(% of energy)"."""
    is_unit = found[0] == "%" and _UNIT_OF_PERCENT.match(found.string, max(found.start() - 1, 0))
    return found[0] if is_unit else " "


def _limits_name(found: re.Match[str]) -> str:
    if found["confidence"]:
        return f"{found['level']}% Confidence Interval" if found["level"] else "Confidence Interval"
    return "Inter-Quartile Range" if found["quartiles"] else "Full Range"


def _only(names: set[str | None]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None
