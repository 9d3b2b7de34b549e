"""The words that open and close a list of criteria."""

import re

from extraction.eligibility.lines import Line
from extraction.eligibility.wording import WORDS
from extraction.patterns import folded
from schemas.eligibility import Kind

_LONGEST_HEADING = 160
_EXCLUSION = re.compile(
    r"\b(?:exclu(?:sion|ded)|non[- ]?inclusion|ineligib|not (?:be )?(?:eligible|included|enrolled))"
)
_INCLUSION = re.compile(r"(?<!non-)(?<!non )\binclusion")
_KIND = r"(?:non[- ]?in|in|ex)clusions?"
_WORD = r"[\w/+'-]{1,25}"
# Key exclusion criteria; 4.1 Inclusion; Criteria for exclusion; Inclusion criteria (donors)
_TITLE = re.compile(
    rf"(?:[ivx]{{1,4}}\b)?[\W\d]{{0,8}}(?:(?:{_WORD}:? ){{0,8}}{_KIND} criteri\w{{1,2}}"
    rf"(?: ?\([^()]{{1,60}}\)|(?: (?:for|of|in) |(?: ?[-–] ?| )specific )[^.:]{{1,80}})?"
    rf"|(?:(?:key|main|major|general|patient|subject|study) )?{_KIND}|(?:{_WORD} )?criteria "
    rf"(?:for|of) {_KIND})\W{{0,4}}"
)
# Patients are excluded if any of the following apply:
_ANNOUNCES = re.compile(
    rf"^exclusions? (?!of)|{_KIND} criteri|for {_KIND}"
    r"|(?:be|are) (?:excluded|ineligible|not eligible) (?:from [^:]{1,30})?if|not be (?:included|enrolled)"
)
_EXCEPTION = re.compile(r"except|not exclu|not (?:an? )?exclusion|\bnote\b")
_LEAD_IN = re.compile(
    r"(?:other|additional|further|note).{0,40}(?:clusion|criteria).{0,40}\bappl(?:y|ies)\b.{0,30}"
    r"|(?:.{0,120}\b(?:all|any|each|none)(?: one)? of the following"
    r"|.{0,80}following (?:\w+ ){0,2}(?:criteria|requirements))"
    r"(?: \w{1,14}){0,16}\W{0,3}|n/?a\.?|none\.?|or|and|and/or|\W*"
)
_ABOUT_ENTRY = re.compile(
    r"eligib|clu(?:de|sion)|enrol|particip|entry|^(?:\w+ ){0,3}(?:must|who|meet\w*|with) (?:\w+ )?(?:all|any)"
)
_OTHER_SECTION = re.compile(rf"[\W\d]{{0,8}}{WORDS['other_section']}(?: \w+)? ?(?::|$)")
# The exclusion criteria were as follows:
_CRITERIA_WERE = re.compile(
    rf"(?<!and )(?<!or )(?<!/)\b(?:{_KIND} criteri\w{{1,2}}|criteria for {_KIND})"
    rf"(?: (?:for|of|in) (?:{_WORD} ){{0,4}}?{_WORD})?"
    r"(?:(?: (?:will|also))? (?:were|are|was|is|be|included?|includes|comprised?|consisted of)\b"
    r"(?! (?:\w+ly |not |also )?(?:\w+ed|met|chosen|kept|shown|given|set|similar|identical|the same)\b"
    r"(?! (?!in|by|to|on|as|at|else|prev|and|for)\w))"
    r"(?: as follows| the following)?:?|:) ?"
)
_WERE_EXCLUDED = re.compile(
    r"\b(?:were|was|are|be) (?:also )?(?:excluded|ineligible|not eligible)\b|\bwe (?:also )?excluded\b"
)
_WERE_ELIGIBLE = re.compile(
    r"\b(?:were|was|are|be) (?:considered )?(?:eligible|included (?:\w+ ){0,3}if)\b|^eligible \w+ (?:were|are|had|must)"
)


def heading_kind(title: str) -> Kind | None:
    """None for "Inclusion and exclusion criteria", and for "Follow-up after inclusion"."""
    low = folded(title[:_LONGEST_HEADING])
    return _kind(low) if _TITLE.fullmatch(low) or ("criteri" in low and "clusion" in low) else None


def line_heading(text: str) -> Kind | None:
    if len(text) > _LONGEST_HEADING or ("clu" not in (low := folded(text)) and "eligib" not in low):
        return None
    announces = low.endswith(":") and _ANNOUNCES.search(low) and not _EXCEPTION.search(low)
    return (
        _kind(low)
        if announces or (_TITLE.fullmatch(low) and not re.search(r"\b(?:meets?|any|no|not)\b", low))
        else None
    )


def _kind(low: str) -> Kind | None:
    excludes, includes = _EXCLUSION.search(low), _INCLUSION.search(low)
    return None if bool(excludes) == bool(includes) else "exclusion" if excludes else "inclusion"


def is_lead_in(line: Line) -> bool:
    """Words that introduce the whole list, or stand in for it, and ask nothing themselves."""
    low = folded(line.text)
    if len(low) > 2 * _LONGEST_HEADING or not _LEAD_IN.fullmatch(low):
        return False
    return "following" not in low or (line.level[0] == 0 and _ABOUT_ENTRY.search(low) is not None)


def ends_criteria(line: Line, after_list: bool) -> bool:
    if line.block.block_type == "list_item" and not line.style:
        return False
    is_prose = line.block.block_type == "paragraph" and not line.style and not line.text.endswith(":")
    is_aside = len(line.text) <= len("and/or") or line.text.lower().startswith("note")
    return (after_list and is_prose and not is_aside) or _OTHER_SECTION.match(folded(line.text)) is not None


def stated_kind(sentence: str, under_heading: bool) -> tuple[Kind, int] | None:
    """The kind that a sentence of a paper gives itself, and where its criteria begin."""
    low = folded(sentence)
    if (found := _CRITERIA_WERE.search(low)) and (kind := _kind(found[0])):
        return kind, found.end()
    if under_heading and _WERE_EXCLUDED.search(low):
        return "exclusion", 0
    return ("inclusion", 0) if under_heading and _WERE_ELIGIBLE.search(low) else None
