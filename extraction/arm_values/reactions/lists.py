"""Names that are known by their place in a list, though no vocabulary or rule knows their words."""

import re
from collections.abc import Iterator, Sequence

from extraction.arm_values.organs import is_organ_system
from extraction.arm_values.reactions.words import Run, Word

_LONGEST_ITEM = 5  # words
_NEVER_IN_A_NAME = frozenset({"function", "brand"})
_NUMBERS_FOLLOW = re.compile(r" [<(]{0,2}[0-9][0-9.]{0,4}%?\)?(?: [<(]{0,2}[0-9]|$)")  # a table's row, set as text


def listed_names(text: str, words: Sequence[Word], runs: Sequence[Run]) -> Iterator[Run]:
    """A short item among reactions is a reaction, whole; so is the label of a row of numbers."""
    if len(runs) < 2 and not _NUMBERS_FOLLOW.search(text):
        return
    items = _items(words)
    covered = {index for first, last in runs for index in range(first, last + 1)}
    named = [last in covered or first in covered for first, last in items]
    for place, (first, last) in enumerate(items):
        is_listed = 0 < place < len(items) - 1 and "," in words[first].gap[-2:] and "," in words[last + 1].gap[-2:]
        is_row = len(items) == 1 and words[first].start < 2 and _NUMBERS_FOLLOW.match(text, words[last].end)
        is_placed = is_row or (is_listed and sum(named[place - 1 : place + 2]) >= 2)
        if is_placed and _may_be_name(text, words[first : last + 1]):
            yield first, last


def _may_be_name(text: str, item: Sequence[Word]) -> bool:
    if len(item) > _LONGEST_ITEM or any(not word.parts.isdisjoint(_NEVER_IN_A_NAME) for word in item):
        return False
    return len(item[-1].text) >= 3 and not is_organ_system(text[item[0].start : item[-1].end])


def _items(words: Sequence[Word]) -> list[Run]:
    """The stretches between punctuation, numbers and conjunctions."""
    items: list[Run] = []
    for index, word in enumerate(words):
        if word.text in ("and", "or"):
            continue
        if items and word.follows and items[-1][1] == index - 1:
            items[-1] = (items[-1][0], index)
        else:
            items.append((index, index))
    return items
