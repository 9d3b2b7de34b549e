"""Which numeric limits say on their own what they seem to. The rest need their criterion around them."""

import re

from retrieval.rows import Row

_OR = r"\bor\b(?! (?:equal|more|less|above|below|older|greater|higher))"
_NEGATION = re.compile(r"\b(?:no|never|absence|without|unless|except)\b[^.;]*$", re.IGNORECASE)
# What may stand between a test and its limit. "Creatinine kinase" is not creatinine.
_LINK = re.compile(r"(?:\([^()]*\)|\b(?:of|is|be|must|values?|levels?|range|concentration)\b|\W)*+", re.IGNORECASE)
_BEFORE = re.compile(rf"{_OR}|\b(?:either|if|one of|any of)\b", re.IGNORECASE)
_AFTER = re.compile(rf"^.{{0,12}}{_OR}|\bor [A-Z(\d]|\bOR\b|and/or|\bbut\b|\bup to\b|\bor$")
_OF_SOME = re.compile(r"sub-?stud|cohort|\b(?:part|arm|group) [A-Z0-9]\b|\bonly\b", re.IGNORECASE)
_CHANGE = re.compile(r"\b(?:decrease|increase|drop|fall|rise|change|reduction|decline|difference)s?\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|unless|despite|only)\b", re.IGNORECASE)
_AND = re.compile(r"\W*(?:and(?! ?/)|with|while|when|in (?:patients|subjects|those))\b", re.IGNORECASE)
_AND_BEFORE = re.compile(r"\d[^.;]{0,16}\band (?:(?!\bor\b)[^.;])*$", re.IGNORECASE)  # after another limit
_BESIDE = 24  # characters
_NEAR = 70  # characters


def is_plain(limit: Row, criterion: Row) -> bool:
    """It is of its subject and not of a change in that; and it is not denied, as in "no earlier LVEF ≤ 40%"."""
    if limit["flags"] or not limit["unit"] or _NEGATION.search(_before(limit, criterion)):
        return False
    start = criterion["start_char"]
    first = min(limit["subject_start"] or limit["limit_text_start"], limit["limit_text_start"]) - start
    if _CHANGE.search(criterion["quote"], max(first - _BESIDE, 0), limit["limit_text_end"] - start + _BESIDE // 2):
        return False
    between = (
        criterion["quote"][limit["subject_end"] - start : limit["limit_text_start"] - start]
        if limit["subject_end"]
        else ""
    )
    return bool(_LINK.fullmatch(between))


def is_binding(limit: Row, criterion: Row) -> bool:
    """Everyone had to meet it: it is no alternative to another, and not for only some."""
    after = criterion["quote"][limit["limit_text_end"] - criterion["start_char"] :][:_NEAR]
    is_alternative = _BEFORE.search(_before(limit, criterion)) or _AFTER.search(after)
    is_of_some = (
        limit["applies_to"] or criterion["depth"] > 1 or _OF_SOME.search(f"{criterion['heading']} {criterion['quote']}")
    )
    return is_plain(limit, criterion) and not (is_alternative or is_of_some)


def is_sufficient(limit: Row, criterion: Row) -> bool:
    """It alone kept a patient out: it holds for all, and nothing else had to be true with it."""
    after = criterion["quote"][limit["limit_text_end"] - criterion["start_char"] :][:_NEAR]
    is_conditional = (
        _CONDITION.search(criterion["quote"]) or _AND.match(after) or _AND_BEFORE.search(_before(limit, criterion))
    )
    return not (is_conditional or limit["applies_to"] or _OF_SOME.search(criterion["heading"] or ""))


def _before(limit: Row, criterion: Row) -> str:
    return str(criterion["quote"][: limit["limit_text_start"] - criterion["start_char"]][-2 * _NEAR :])
