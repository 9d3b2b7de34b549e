"""Values that a sentence sets side by side, each with its arm where one stands beside it.

12% vs 4%          31 (8%) of patients receiving Drug and 9 (2%) in the placebo group          Drug 2.2%, placebo 1%
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from extraction.arm_values.cues import cues
from extraction.arm_values.entries import CONTROL
from extraction.arm_values.printed import Printed, read_at, whole
from extraction.numerals import WHOLE

_NOT_A_NAME = rf"{cues('not_a_name')}\b"
_NAME_WORD = (
    rf"(?!{_NOT_A_NAME})(?:[0-9][0-9.]{{0,5}}[ -]?(?:mg|mcg|g|[µμ]g|IU)\b(?:/\w{{1,4}})?|[^\W\d_][\w/+‐-]{{0,30}}+)"
)
_JOINS = r"(?: (?:plus|\+|in combination with|with(?= [a-z]+(?:mab|nib|platin|taxel)\b)))? "
NAME = rf"{_NAME_WORD}(?:{_JOINS}{_NAME_WORD}){{0,4}}"  # Drug 10 mg plus metformin
_PEOPLE = r"(?:patients|subjects|participants|women|men|children|infants|those|recipients)"
_GIVEN = (
    r"(?:receiving|treated with|taking|given|on|who received|that received"
    r"|(?:randomi[sz]ed|assigned|allocated) to(?: receive)?)"
)
_ARM_AFTER = re.compile(
    rf"(?: (?:of|in|for|among)(?: the| all)?(?: (?P<size>{WHOLE}))?(?= (?:[\w/+‐-]{{1,40}} ){{0,3}}{_PEOPLE}))?(?:"
    rf" (?P<treated>{NAME}(?<=[-‐]treated)|{NAME}(?= treated {_PEOPLE})"
    rf"|placebo(?= {_PEOPLE}))(?: treated)? {_PEOPLE}"  # Drug-treated patients
    rf"|(?: {_PEOPLE})?(?: (?:in|for|of|on) (?:the )?(?P<group>{NAME} (?:groups?|arms?)\b"
    rf"|(?:group|arm) \w{{1,3}}\b)"  # in the Drug group
    rf"| {_GIVEN} (?P<given>{NAME})|(?<!patients)(?<!subjects) (?:with|for) (?P<with>{NAME}))?)",
    re.IGNORECASE,
)
# The regimen is more than the name that was read.
_NAME_GOES_ON = re.compile(
    r" (?:every|once|twice|orally|with|plus|in combination|followed|or|and(?! (?:in |by )?[0-9<]))\b|[/+]"
)
_LIST_GOES_ON = re.compile(r"[),.;\]]|$| (?:in|for|with|and|respectively)\b| \(")
_ARM_BEFORE = re.compile(rf"(?P<arm>{NAME})[:,]? $", re.IGNORECASE)
_BETWEEN = re.compile(
    r",? ?(?P<word>vs\.?|v\.?|versus|(?:as )?compared (?:with|to)|and|but|[,;])(?: in| by)? (?:only )?", re.IGNORECASE
)
_VALUE_START = re.compile(r"(?:(?<=[ (\[])|^)(?:[<≤] ?|[-−])?[0-9]")
_UNIT = re.compile(
    r" (?P<unit>(?:month|week|day|hour|minute|year|point)s?|mm ?Hg|kg|cm|mm|m[lL]|min|h|(?:m?g|mmol)/d?[lL])\b"
)
_TREATED = re.compile("[-‐]treated$")
_NAME_REACH = 60  # characters


class Item(NamedTuple):
    printed: Printed
    text: str
    arm: str | None
    unit: str | None


class Series(NamedTuple):
    start: int
    end: int
    items: list[Item]
    is_contrast: bool  # joined by "versus" or "compared with"


def series_in(text: str) -> Iterator[Series]:
    position = 0
    while found := _VALUE_START.search(text, position):
        series = _series_at(text, found.start())
        position = series.end if series else found.end()
        if series:
            yield series


def _series_at(text: str, start: int) -> Series | None:
    items: list[Item] = []
    position, end, is_contrast = start, start, False
    bracket = text.rfind("(", max(start - _NAME_REACH, 0), start)
    opening = _ARM_BEFORE.fullmatch(text, bracket + 1, start) if bracket >= 0 else None
    lead_arm = opening["arm"] if opening else None
    word = ""
    while read := _item_at(text, position):
        item, after = read
        if items and word in ("and", ",", ";", "but") and bool(item.arm or lead_arm) != bool(items[-1].arm):
            break
        if (
            items
            and word in ("and", ",", ";", "but")
            and not (item.arm or lead_arm or _LIST_GOES_ON.match(text, after))
        ):
            break  # "in 20% of patients; 2% had grade 3"
        items.append(item._replace(arm=item.arm or lead_arm))
        end, is_contrast = after, is_contrast or word.startswith(("v", "as", "compared"))
        if not (between := _BETWEEN.match(text, after)):
            break
        position, word = between.end(), between["word"].lower()
        if lead_arm:
            following = _VALUE_START.search(text, position, position + _NAME_REACH)
            named = following and _ARM_BEFORE.fullmatch(text, position, following.start())
            if not following or not named:
                break
            lead_arm, position = named["arm"], following.start()
    if opening and lead_arm:
        # "(Drug 2%, placebo 1%)" names arms; "(nausea 2%, rash 1%)" does not.
        is_by_arm = len(items) > 1 and any(CONTROL.search(item.arm or "") for item in items)
        return Series(opening.start(), end, items, True) if is_by_arm else None
    return Series(start, end, items, is_contrast) if items else None


def _item_at(text: str, start: int) -> tuple[Item, int] | None:
    if not (read := read_at(text, start)):
        return None
    printed, end = read
    unit = _UNIT.match(text, end)
    if unit:
        end = unit.end()
        # 9.2 months (95% CI 7.1 to 11.0)
        if printed.is_bare and (whole_value := read_at(text[start : unit.start()] + text[end : end + _NAME_REACH], 0)):
            printed, end = whole_value[0], start + whole_value[1] + len(unit[0])
    if text[end : end + 1].isalnum() or text[end : end + 1] in ("-", "–", "/") or text.startswith(" to ", end):
        return None
    value_text, arm = text[start:end], None
    if after := _ARM_AFTER.match(text, end):
        arm = next(filter(None, after.group("treated", "group", "given", "with")), None)
        end = after.end()
        if not (after["group"] or after["treated"]) and _NAME_GOES_ON.match(text, end):
            arm = None
        if after["size"] and printed.size is None:
            printed = replace(printed, size=whole(after["size"]))
    return Item(printed, value_text, arm and _TREATED.sub("", arm), unit["unit"] if unit else None), end
