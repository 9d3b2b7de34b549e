"""Making patterns from word lists, and the text that they read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

Span = tuple[int, int]  # of characters: the first, and the one after the last

_LOOKALIKES = dict(
    zip("İ＜＞﹤﹥˂˃≦≧⩽⩾＝（）：；，％～∼–—−‐‑‒µμ×✕’º˚⁄", "i<><><>≤≥≤≥=():;,%~~------uuxx'°°/", strict=True)
)
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")
_OPENING = 3  # letters


def folded(text: str) -> str:
    """In lower case, on one line and with one form of each sign. Offsets stay as they were."""
    if not text.isascii():
        text = _LOOKALIKE.sub(lambda sign: _LOOKALIKES[sign[0]], text)
    return text.lower().replace("\n", " ")


def lowered(text: str) -> str:
    """With its offsets as they were. A long list of choices runs twice as fast on this as it does ignoring case."""
    return text.replace("İ", "i").lower()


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


def named_choice(lists: Mapping[str, Sequence[str]]) -> str:
    """A pattern for a phrase of any list, whose name is then the match's `lastgroup`."""
    openings = any_of(phrase[:_OPENING].rstrip("*") for phrases in lists.values() for phrase in phrases)
    # Most words are ruled out by how they open, and not by each list in turn.
    return rf"\b(?={openings})(?:{'|'.join(f'(?P<{name}>{whole(phrases)})' for name, phrases in lists.items())})"


def ending_at(pattern: re.Pattern[str], text: str, end: int, reach: int) -> re.Match[str] | None:
    """For a pattern that ends in `$`. Looking back no further than `reach` keeps a long line linear."""
    return pattern.search(text, max(0, end - reach), end)
