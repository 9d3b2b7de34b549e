"""Making patterns from word lists, and the text that they read."""

import re
from collections.abc import Iterable
from itertools import groupby

_LOOKALIKES = dict(
    zip("İ＜＞﹤﹥˂˃≦≧⩽⩾＝（）：；，％～∼–—−‐‑‒µμ×✕’º˚⁄", "i<><><>≤≥≤≥=():;,%~~------uuxx'°°/", strict=True)
)
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")


def folded(text: str) -> str:
    """In lower case, on one line and with one form of each sign. Offsets stay as they were."""
    return _LOOKALIKE.sub(lambda sign: _LOOKALIKES[sign[0]], text).lower().replace("\n", " ")


def any_of(phrases: Iterable[str], ending: str = "[a-z]*+") -> str:
    """A pattern for the longest of these, branching by letter so that long lists stay fast. `*` ends a word's stem."""
    ordered = sorted(set(phrases), key=lambda phrase: (phrase[:1] == "*", phrase))
    branches = [
        (ending if first == "*" else re.escape(first)) + any_of((phrase[1:] for phrase in group), ending)
        for first, group in groupby(filter(None, ordered), key=lambda phrase: phrase[0])
    ]
    optional = "?" if branches and "" in ordered else ""
    return f"(?:{'|'.join(branches)}){optional}" if len(branches) > 1 or optional else "".join(branches)


def whole(phrases: Iterable[str]) -> str:
    return rf"\b{any_of(phrases)}(?![a-z])"


def ending_at(pattern: re.Pattern[str], text: str, end: int, reach: int) -> re.Match[str] | None:
    """For a pattern that ends in `$`. Looking back no further than `reach` keeps a long line linear."""
    return pattern.search(text, max(0, end - reach), end)
