"""Names that share words with their neighbour: `bacterial, fungal and viral infections`, `increases in ALT and AST`."""

import re
from collections.abc import Iterator, Sequence

from extraction.arm_values.reactions.words import MEASURED, Word

# Injection site reactions (e.g., pain, redness and …
_SITE_LIST = re.compile(
    r"\b(?P<site>\w+[- ]site) reactions?,? (?:\(|including|such as)[^.;:()]{0,8}\.?(?:g\.)?[^.;:()]*$", re.IGNORECASE
)
_SITE_REACH = 200  # characters
_MOST_SHARERS = 6
_CONJUNCTIONS = ("and", "or")


def shared_names(
    text: str, words: Sequence[Word], first: int, last: int, taken: set[int]
) -> Iterator[tuple[Word, str]]:
    """Each word outside any name that shares the name's head, with the name that it stands for."""
    name = words[first : last + 1]
    if len(name) < 2:
        return
    head = text[name[1].start : name[-1].end]
    opening = text[name[0].start : name[-1].start]
    if "shift" in name[-1].parts or "change" in name[-1].parts:  # ALT and AST elevations
        yield from ((word, f"{word.text} {name[-1].text}") for word in _beside(words, first, -1, MEASURED, taken))
    elif "shift" in name[0].parts or "change" in name[0].parts:  # increases in ALT and AST
        opening = text[name[0].start : name[1 + (name[1].text in ("in", "of") and len(name) > 2)].start]
        yield from ((word, opening + word.text) for word in _beside(words, last, 1, MEASURED - {"medical"}, taken))
    elif "place" in name[-1].parts and opening.endswith(" the "):  # swelling of the face, lips or tongue
        yield from ((word, opening + word.text) for word in _beside(words, last, 1, frozenset({"place"}), taken))
    elif "modifier" in name[0].parts:
        yield from ((word, f"{word.text} {head}") for word in _beside(words, first, -1, frozenset({"modifier"}), taken))


def placed_name(text: str, words: Sequence[Word], index: int, name_before: str) -> str | None:
    """A lone word with the place that the words before it give: `abdominal pain/discomfort`."""
    word = words[index]
    site = text.rfind("site reaction", max(word.start - _SITE_REACH, 0), word.start)
    if site >= 0 and (found := _SITE_LIST.search(text, max(word.start - _SITE_REACH, 0), word.start)):
        return f"{found['site']} {word.text}"
    is_joined = word.gap == "/" or (
        word.follows and words[index - 1].text in _CONJUNCTIONS and words[index - 1].follows
    )
    place = name_before.rpartition(" ")[0]
    return f"{place} {word.text}" if is_joined and "sharer" in word.parts and place and " " not in place else None


def _beside(words: Sequence[Word], index: int, step: int, parts: frozenset[str], taken: set[int]) -> Iterator[Word]:
    """The single words of a list that runs on from there."""
    for _ in range(_MOST_SHARERS):
        beside = index + step
        while 0 <= beside < len(words) and words[beside].text in _CONJUNCTIONS and abs(beside - index) <= 2:
            beside += step
        if not 0 <= beside < len(words) or beside in taken or words[beside].parts.isdisjoint(parts):
            return
        gaps = [word.gap for word in words[min(index, beside) + 1 : max(index, beside) + 1]]
        if gaps == [" "] or any(gap not in (" ", ", ", "/") for gap in gaps):
            return
        if (
            step > 0
            and beside + 1 < len(words)
            and words[beside + 1].follows
            and "function" not in words[beside + 1].parts
        ):
            return  # it opens a longer name
        yield words[beside]
        index = beside
