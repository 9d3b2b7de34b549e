"""Numbers and units as people print them, for doses and eligibility. Patterns here read `folded` text."""

import re
from functools import lru_cache
from typing import NamedTuple

from extraction.numerals import GROUPED, plain_number
from extraction.patterns import any_of, folded
from ontology.units import read_unit
from ontology.word_lists import rows

_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_COUNTING} seventeen eighteen nineteen".split())} | {
    word: value * 10 for value, word in enumerate(_TENS.split(), 2)
}
# 1,500; 100 000; 2.5; 2·5; 1,5; .5
DIGITS = (
    rf"(?:{GROUPED}(?:\.\d{{1,6}})?|[1-9]\d{{0,2}}(?: \d00|, 000){{1,2}}"
    r"|\d{1,9}(?:[.·]\d{1,6}|,\d{1,2}(?!,\d)|(?<=0),\d{3})?|\.\d{1,6})(?!\d|[.·]\d)"
)
# three; twenty-four
NUMBER_WORD = rf"(?:{any_of(_TENS.split())}[- ]{any_of(_COUNTING.split()[1:10])}|{any_of(_WORDS)})\b"
NUMBER = rf"(?:{DIGITS}|{NUMBER_WORD})"
# Not the 1 of HbA1c, nor the 5 of 2.5.
NUMBER_START = r"(?<![\w^])(?<!u\+)(?<!\d[.·])(?:(?<![).])|(?!\.))"
TIME_UNIT = r"(?:minute|min|hour|hr|h|day|d|week|wk|month|mo|year|yr)s?\b"
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:, ?| )\d{3})+(?:\.\d+)?")


def read_number(text: str) -> float:
    """Of what `NUMBER` matched."""
    if text[0].isalpha():
        return float(sum(_WORDS[word] for word in re.split("[- ]", text)))
    return float(plain_number(text, decimal_comma=not _THOUSANDS.fullmatch(text)))


def is_ambiguous_number(text: str) -> bool:
    """100.000 is a hundred in Boston and a hundred thousand in Berlin."""
    return re.fullmatch(r"[1-9]\d{0,2}\.\d00", text) is not None


class Unit(NamedTuple):
    code: str | None  # None where it is shaped like a unit but is none that we know
    start: int
    end: int


_SPELLINGS = [folded(spelling) for _, spellings in rows("unit_aliases.tsv") for spelling in spellings.split("|")]
_AREA = r"(?:1[.,]73 ?)?[cm]?m ?(?:\^ ?|\*\*?)?[23²³](?![\d.]\d)|1[.,]73(?: ?m\b)?"  # m2, mm^3, 1.73 m 2
_ATOM = rf"(?:{_AREA}|met(?:er|re)s? squared?|mm ?hg|{any_of(_SPELLINGS)}(?:\(s\))?)(?![a-z])"
_POWER = r"(?:[x*] ?)?10 ?(?:(?:\^|\*\*?|e) ?\d{1,2}|[¹²³⁴⁵⁶⁷⁸⁹]{1,2})|[x*]? ?10 ?(?:[369]|12)(?= ?/)"  # x 10^9
_BELOW = rf"(?: ?/ ?| per |/per )(?:{_ATOM}|\d[\d.]{{0,4}}[ -]?{_ATOM})"  # /kg, per 24 hours
_INVERSE = r"[ .·⋅∙•]{1,3}(?:kg|min|h|d|day|m|[dm]?l|g) ?(?:(?:\^?-|⁻)[12¹²]|\(-[12]\))"  # ·kg⁻¹, kg(-1)
_UNIT = re.compile(
    rf"[ -]?(?P<unit>(?:(?:{_POWER})(?: ?{_ATOM})?|{_ATOM}(?: ?\((?:mg|mcg|ug|g|iu|ml|kg)\))?|(?={_BELOW}))"
    rf"(?:{_BELOW}|{_INVERSE}){{0,4}})"
)
_FLATTENED_POWER = re.compile(r"^[x*×]? ?10 ?\^? ?([369]|12)(?= ?/)", re.IGNORECASE)


def unit_at(text: str, low: str, position: int) -> Unit | None:
    """The unit that follows a number. `low` is `text`, folded."""
    found = _UNIT.match(low, position)
    if not found or not found["unit"]:
        return None
    return Unit(_code(text[found.start("unit") : found.end()]), *found.span("unit"))


@lru_cache(maxsize=4096)
def _code(printed: str) -> str | None:
    printed = re.sub(r" ?\([a-zµμ]{1,3}\)", "", printed, flags=re.IGNORECASE)  # milligrams (mg)
    printed = _FLATTENED_POWER.sub(r"10^\1", printed.replace("％", "%").replace("⁄", "/").replace("/per ", "/"))
    printed = re.sub(r"met(?:er|re)s? squared?", "m2", printed)
    code = read_unit(re.sub(r"(?<=m) ?\*+(?=[23])", "", printed))
    return code and code.replace("/(24.h)", "/d")
