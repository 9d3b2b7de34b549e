"""Where a text prints a number or some words. A correction may say only what is found here."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from extraction.patterns import folded
from extraction.quantities import NUMBER_WORD, read_number
from jobs.review.passages import Span

_POINT = "[.·•∙⋅‧]"
# Not the 1 of HbA1c, nor the 74 of 0.74; but the 0.9 of "0.7to0.9".
_START = rf"(?:(?<![^\W_])|(?<=\dto))(?<!\d{_POINT})"
_END = rf"(?!\d|{_POINT}\d)"
_EXPONENT = r"(?: ?(?:e|[x*] ?10 ?\^?) ?(?P<exponent>[-+]?\d{1,3}|⁻[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}))?"
# A comma may group thousands, be a decimal point or part two numbers. The reviewer has seen which.
_READINGS = {
    ",": re.compile(rf"{_START}(?P<digits>[1-9]\d{{0,2}}(?:[, \u2009\u202f\xa0]\d{{3}})+(?:\.\d+)?){_END}"),
    ".": re.compile(rf"{_START}(?P<digits>\d+,\d+){_END}"),
    "": re.compile(rf"{_START}(?P<digits>\d+(?:{_POINT}\d+)?|{_POINT}\d+){_EXPONENT}{_END}"),
}
_WORD = re.compile(rf"\b{NUMBER_WORD}")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def places_of_number(value: float, text: str) -> list[Span]:
    return sorted({span for number, span in _numbers(folded(text)) if number == value})


def tightest(places: Sequence[Sequence[Span]]) -> Span:
    """The shortest stretch that has one place of each."""

    def around(anchor: Span) -> Span:
        chosen = [min(others, key=lambda other: abs(other.start - anchor.start)) for others in places]
        return Span(min(span.start for span in chosen), max(span.end for span in chosen))

    return min(map(around, places[0]), key=lambda span: span.end - span.start)


def nearest_words(words: str, text: str, near: Span) -> Span | None:
    """Whole words, in any letter case and with any white space between them."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    found = (Span(*match.span()) for match in re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", text, re.IGNORECASE))
    return min(found, key=lambda span: max(near.start - span.start, span.end - near.end, 0), default=None)


def _numbers(low: str) -> Iterator[tuple[float, Span]]:
    for word in _WORD.finditer(low):
        yield read_number(word[0]), Span(*word.span())
    for comma, pattern in _READINGS.items():
        for found in pattern.finditer(low):
            digits = re.sub(r"[,\s]", "." if comma == "." else "", re.sub(_POINT, ".", found["digits"]))
            exponent = int((found.groupdict().get("exponent") or "0").translate(_SUPERSCRIPTS))
            yield from _signed(float(Decimal(digits).scaleb(exponent)), Span(*found.span()), low)


def _signed(size: float, span: Span, low: str) -> Iterator[tuple[float, Span]]:
    """The dash of "0.7-0.9" is no sign, that of "(-0.9" is one, and those of "0.7 -0.9" and "- 0.9" may be either."""
    before = low[max(span.start - 3, 0) : span.start]
    dash = re.search(r"- ?$", before)
    lead = before[: dash.start()] if dash else ""
    if dash and not re.search(r"[\d%]$", lead):
        yield -size, Span(span.start - len(dash[0]), span.end)
    if not dash or dash[0] != "-" or re.search(r"(?:[\d%] ?|\w)$", lead):
        yield size, span
