"""One arm's value as it is printed: `12 (4.0%)`, `12/300`, `7.1 ± 0.4`, `9.2 (95% CI 7.1 to 11.0)`, `<1`."""

import re
from functools import lru_cache
from unicodedata import normalize

from msgspec import Struct

from extraction.numerals import POINT_DIGITS, WHOLE, plain_number, plain_operator

_UNSIGNED = rf"{POINT_DIGITS}(?![0-9])"
_SIGNED = rf"(?:[-−–‑+] ?)?{_UNSIGNED}"
_LIMIT = rf"{_SIGNED}|N[EARC]|N/A|[Nn]ot (?:reached|estimable)"  # 7.1, NE
_OPERATOR = r"[<˂>≤≥]"
_PEOPLE = r"(?: (?:patients?|participants?|subjects?))?"
_OF = r"(?: ?/ ?| (?:out )?of (?:the )?)"  # 12/300, 12 of 300
_NAME = r"(?:[89][0-9](?:\.[0-9]{1,2})? ?% )?(?:CI|confidence interval|IQR|interquartile range|range|SD|SEM?)"
_VALUE = re.compile(
    rf"(?:(?P<operator>{_OPERATOR}) ?)?(?P<lead>{_SIGNED})(?P<percent> ?%)?(?:{_OF}(?P<of>{WHOLE}))?{_PEOPLE}"
    rf"(?: ?(?:±|\+/[-−]) ?(?P<spread>{_UNSIGNED})%?)?"
    rf"(?: ?[(\[] ?(?:(?P<name>{_NAME})[:,=]? ?)?(?:"
    rf"(?P<low>{_LIMIT})\+?%?(?P<between> to | ?[,;] ?| ?[-–−—‑] ?)(?P<high>{_LIMIT})\+?%?"  # (7.1 to 11.0)
    rf"|(?:(?P<second_operator>{_OPERATOR}|±) ?)?(?P<second>{_UNSIGNED})"  # (4.0%), (12/300), (<1)
    rf"(?P<second_percent> ?%)?(?:{_OF}(?P<second_of>{WHOLE}))?"
    r") ?[)\]])?"
    rf"(?:[;,]? ?[(\[]?[nN] ?= ?(?P<size>{WHOLE})[)\]]?)?"  # (n = 40)
)
# Diarrhea¹, Rash^a,b, 5*, [note 2]; but not m² or 10⁹
_MARK = re.compile(
    r" ?(?![\sa-zA-Z0-9.,()%])"  # what no mark opens with, which is most characters
    r"(?:\^(?:[a-z]{1,3}\b|[0-9]{1,2}|\[\w{1,2}\]|[^\s0-9a-z(]{1,2})(?:, ?\^?(?:[a-z]|[0-9]{1,2})\b){0,5}"
    r"|[*∗†‡§¶#‖Þßð♠♥♦$®™]++"
    r"|\[note [0-9]{1,2}\]|(?<!\bm)(?<![cm]m)(?<![^0-9.]10)(?<!^10)(?<![¹²³⁰-⁹⁻])⁽?[¹²³⁰⁴-⁹]++⁾?),?(?:(?<!,)"
    r"|(?=[*†‡§¶#^]|$))"
)
_ONE_MARK = re.compile(r"[0-9]+|\*+|[^\s^,()\[\]]")
_LONGEST_VALUE = 80  # characters


class Number(Struct, frozen=True, gc=False):
    text: str
    value: float
    operator: str | None = None
    is_percent: bool = False
    of: int | None = None  # the denominator of `12/300`
    decimals: int = 0

    @property
    def is_count(self) -> bool:
        return self.text[0].isdigit() and not (self.decimals or self.operator or self.is_percent)


class Printed(Struct, frozen=True, gc=False):
    lead: Number
    second: Number | None = None  # one number in brackets: a percentage, a count or a spread
    spread: float | None = None  # after ±
    limits: tuple[float | None, float | None] | None = None
    name: str = ""  # what the brackets call their content
    size: int | None = None

    @property
    def states_size(self) -> bool:
        return bool(self.size or self.lead.of or (self.second and self.second.of))

    @property
    def is_bare(self) -> bool:
        return self.second is None and self.spread is None and self.limits is None and self.lead.of is None


@lru_cache(maxsize=1 << 15)
def unmarked(text: str) -> str:
    """Without footnote marks."""
    return _MARK.sub("", text).strip()


def marks_in(text: str) -> list[str]:
    """Each footnote mark, with a raised digit as a plain one."""
    return _ONE_MARK.findall(normalize("NFKC", " ".join(_MARK.findall(text)).replace("note", "")))


@lru_cache(maxsize=1 << 15)
def read_cell(text: str) -> Printed | None:
    """None unless the whole text is one value."""
    found = _VALUE.fullmatch(unmarked(text)) if len(text) <= _LONGEST_VALUE else None
    return _printed(found) if found else None


def read_at(text: str, start: int) -> tuple[Printed, int] | None:
    """The value that begins there, and where it ends."""
    found = _VALUE.match(text, start)
    return (printed, found.end()) if found and (printed := _printed(found)) else None


def whole(text: str) -> int:
    return int(plain_number(text))


def _printed(found: re.Match[str]) -> Printed | None:
    lead = _number(found["lead"], found["operator"], found["percent"], found["of"])
    spread = _float(found["spread"]) if found["spread"] else None
    second = limits = None
    if found["second_operator"] == "±":
        spread = _float(found["second"])
    elif found["second"]:
        second = _number(found["second"], found["second_operator"], found["second_percent"], found["second_of"])
    elif found["low"]:
        if found["between"] == "," and found["low"].isdigit() and found["high"].isdigit():
            if not (lead.is_count and found[0].endswith("%)")):
                return None  # "4 (3,5)" holds two limits or one decimal
            second = _number(f"{found['low']}.{found['high']}", None, "%", None)  # 11 (30,6%)
        else:
            low, high = (None if text[0].isalpha() else _float(text) for text in found.group("low", "high"))
            limits = low, high
    size = found["size"]
    if size and lead.is_percent and not (second or limits) and "N" not in found[0]:
        second, size = _number(size, None, None, None), None  # in "30% (n = 17)" the 17 may be those affected
    if any(number and number.of is not None and not number.is_count for number in (lead, second)):
        return None
    return Printed(lead, second, spread, limits, found["name"] or "", whole(size) if size else None)


def _number(text: str, operator: str | None, percent: str | None, of: str | None) -> Number:
    operator, plain = operator and plain_operator(operator), plain_number(text)
    return Number(text, float(plain), operator, bool(percent), whole(of) if of else None, len(plain.partition(".")[2]))


def _float(text: str) -> float:
    return float(plain_number(text))
