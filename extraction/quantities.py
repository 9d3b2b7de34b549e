"""Numbers and units as people print them, for doses and eligibility. Patterns here read `folded` text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ontology.units import read_unit
from ontology.word_lists import rows

_LOOKALIKES = dict(
    zip("İ＜＞﹤﹥˂˃≦≧⩽⩾＝（）：；，％～∼–—−‐‑‒µμ×✕’º˚⁄", "i<><><>≤≥≤≥=():;,%~~------uuxx'°°/", strict=True)
)
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")


def folded(text: str) -> str:
    """In lower case, on one line and with one form of each sign. Offsets stay as they were."""
    return _LOOKALIKE.sub(lambda sign: _LOOKALIKES[sign[0]], text).lower().replace("\n", " ")


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of these, branching by letter so that long lists stay fast. `*` ends a word's stem."""
    ordered = sorted(set(phrases), key=lambda phrase: (phrase[:1] == "*", phrase))
    branches = [
        (r"[a-z]*+" if first == "*" else re.escape(first)) + any_of(phrase[1:] for phrase in group)
        for first, group in groupby(filter(None, ordered), key=lambda phrase: phrase[0])
    ]
    optional = "?" if branches and "" in ordered else ""
    return f"(?:{'|'.join(branches)}){optional}" if len(branches) > 1 or optional else "".join(branches)


def word_lists(folder: Path, name: str = "wording.tsv") -> dict[str, list[str]]:
    """Each line of the file is a list's name and some of its phrases, separated by `|`."""
    lists: dict[str, list[str]] = defaultdict(list)
    for key, phrases in rows(name, folder):
        lists[key] += phrases.split("|")
    return dict(lists)


def whole(phrases: Iterable[str]) -> str:
    return rf"\b{any_of(phrases)}(?![a-z])"


def ending_at(pattern: re.Pattern[str], text: str, end: int, reach: int) -> re.Match[str] | None:
    """For a pattern that ends in `$`. Looking back no further than `reach` keeps a long line linear."""
    return pattern.search(text, max(0, end - reach), end)


_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_COUNTING} seventeen eighteen nineteen".split())} | {
    word: value * 10 for value, word in enumerate(_TENS.split(), 2)
}
# 1,500; 100 000; 2.5; 2·5; 1,5; .5
DIGITS = (
    r"(?:[1-9]\d{0,2}(?:,\d{3}){1,3}(?:\.\d{1,6})?|[1-9]\d{0,2}(?: \d00|, 000){1,2}"
    r"|\d{1,9}(?:[.·]\d{1,6}|,\d{1,2}(?!,\d)|(?<=0),\d{3})?|\.\d{1,6})(?!\d|[.·]\d)"
)
# three; twenty-four
NUMBER_WORD = rf"(?:{any_of(_TENS.split())}[- ]{any_of(_COUNTING.split()[1:10])}|{any_of(_WORDS)})\b"
NUMBER = rf"(?:{DIGITS}|{NUMBER_WORD})"
# Not the 1 of HbA1c, nor the 5 of 2.5.
NUMBER_START = r"(?<![\w^])(?<!u\+)(?<!\d[.·])(?:(?<![).])|(?!\.))"
TIME_UNIT = r"(?:minute|min|hour|hr|h|day|d|week|wk|month|mo|year|yr)s?\b"
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:, ?| )\d{3})+(?:\.\d+)?")


def read_number(text: str) -> float:
    """Of what `NUMBER` matched."""
    if text[0].isalpha():
        return float(sum(_WORDS[word] for word in re.split("[- ]", text)))
    if _GROUPED.fullmatch(text):
        return float(text.replace(",", "").replace(" ", ""))
    return float(text.replace(",", ".").replace("·", "."))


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
_INVERSE = r"[ .·⋅∙•]{1,3}(?:kg|min|h|d|day|m|[dm]?l|g) ?(?:\^?-|⁻)[12¹²]"  # ·kg⁻¹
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
