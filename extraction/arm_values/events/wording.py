"""What the words around an adverse event say of it, in a table or in prose, and the row that they make."""

import re
from functools import lru_cache
from typing import TypedDict

from extraction.arm_values.shares import Proportion
from extraction.numerals import POINT_DIGITS, plain_number

_EVENTS = (
    r"(?:(?:adverse|side)[- ](?:drug )?(?:events?|reactions?|effects?|experiences?)|(?-i:(?:TE|TR|S)?AEs?|ADRs?))\b"
)
_KIND = (
    r"(?:any|all|total|overall|at least (?:one|1)|one or more|[≥>] ?1|serious|severe|mild|moderate|fatal|non-?serious"
    r"|(?:study )?(?:treatment|drug)[- ‐](?:related|emergent)|related|patients|subjects|participants|with|who|had|of"
    r"|an?"
    r"|reporting|experiencing|number|percentage|grades? \S{1,5}(?: or \w{1,7})?)"
)
# Any adverse event, Serious TEAEs, Discontinued due to an AE, Deaths, Total
_AGGREGATE = re.compile(
    rf"(?:{_KIND} ){{0,8}}(?:{_EVENTS}(?! of special)|(?:events?|reactions?|toxicit(?:y|ies)|deaths?)$)"
    r"|(?:total|overall|any|all)\b(?! (?:bilirubin|cholesterol|protein|body))"
    r"|.{0,60}\b(?:discontinu|withdraw|leading to|led to)|all[- ]cause",
    re.IGNORECASE,
)
# All TEAEs, Treatment-related, Any cause: over a column, these say which events it counts and not in whom.
_KIND_OF_EVENTS = re.compile(
    rf"(?:{_KIND} ){{1,8}}{_EVENTS}|(?:(?:study )?(?:treatment|drug)[- ‐])?(?:un)?related"
    r"|(?:all|any)[- ]caus(?:e|ality)",
    re.IGNORECASE,
)
_SERIOUS = re.compile(r"\b(?P<negated>non[- ‐]?)?serious\b|(?-i:\b(?:TE)?SAEs?\b)", re.IGNORECASE)
# "Adverse events and serious adverse events" lists both.
_MIXED = re.compile(
    rf"{_EVENTS}.{{0,40}}\b(?:and|or|including)\b.{{0,20}}(?:serious|SAE)|serious (?:\w+ ){{0,2}}(?:and|or)\b",
    re.IGNORECASE,
)
_AT_LEAST = r"(?:[≥>˃] ?=?|at least|(?:greater|more) than(?: or equal to)?|over)"
_THRESHOLD = re.compile(
    rf"{_AT_LEAST} ?(?P<after>{POINT_DIGITS}) ?(?:%|percent)"
    rf"|(?P<before>(?<![0-9.]){POINT_DIGITS}) ?% or (?:more|greater|higher)",
    re.IGNORECASE,
)
# "≥5% higher than placebo" is a gap between arms.
_GAP_AFTER = re.compile(
    r"\)? ?(?:higher|greater|more (?:than|freq)|difference|over|above|than|increase|decrease)", re.IGNORECASE
)
_GAP_BEFORE = re.compile(r"difference|higher incidence|exceed|greater than (?:placebo|control) by", re.IGNORECASE)
# The rate is then of only those events that had this consequence or cause.
_QUALIFIER = re.compile(
    r"\b(?:(?:lead(?:ing)?|led) to|result(?:ing|ed) in|requir(?:ing|ed)|associated with|reasons? for"
    r"|caus(?:es?|ing)(?: of| for)?)"
    r" (?:[\w-]+ ){0,4}(?:discontinuations?|interruptions?|reductions?|withdrawal|delays?|modifications?|death"
    r"|hospitali[sz]ation)"
    r"|\bdiscontinu\w+|\b(?:dos(?:e|age) )(?:interruption|reduction|modification|delay)s?|\bfatal\b"
    r"|\bdeaths? (?:due to|from)"
    r"|\b(?:treatment|drug)[- ‐]related",
    re.IGNORECASE,
)


class Numbers(TypedDict):
    affected: int | None
    at_risk: int | None
    percent: float | None
    percent_operator: str | None


def numbers_of(share: Proportion) -> Numbers:
    percent = share.percent
    return {
        "affected": share.affected,
        "at_risk": share.size,
        "percent": percent.value if percent and not percent.operator else None,
        "percent_operator": percent.operator if percent else None,
    }


@lru_cache(maxsize=1 << 13)
def is_aggregate(term: str) -> bool:
    return _AGGREGATE.match(term) is not None


@lru_cache(maxsize=1 << 12)
def is_kind_of_events(heading: str) -> bool:
    return _KIND_OF_EVENTS.fullmatch(heading) is not None


@lru_cache(maxsize=1 << 10)
def seriousness(*wordings: str) -> bool | None:
    """By the first of the wordings that speaks of it."""
    for words in wordings:
        if found := _SERIOUS.search(words):
            return None if _MIXED.search(words) else not found["negated"]
    return None


def threshold_of(caption: str) -> float | None:
    """Null where the caption gives several, such as one for all grades and one for grades 3 and 4."""
    stated = {
        float(plain_number(found["after"] or found["before"]))
        for found in _THRESHOLD.finditer(caption)
        if not _GAP_AFTER.match(caption, found.end()) and not _GAP_BEFORE.search(caption, 0, found.start())
    }
    return stated.pop() if len(stated) == 1 else None


def qualifier(words: str) -> str | None:
    found = _QUALIFIER.search(words)
    return found[0] if found else None
