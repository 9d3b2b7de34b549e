"""A sentence as words, and the closed classes of words that give it its shape."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ontology.word_lists import classes

# "double-blind", "Alzheimer's", "mg/dL", "4,444" and "0.5" are one word each.
# Text that was split into tokens has spaces there too.
_JOINER = r"[-‐‑–'’/]| [-/] | ' (?=s\b)|(?<=\d)(?:[.,·]| \. )(?=\d)"
_WORD = re.compile(rf"(?i:standards? of care|treatment as usual)\b|\w++(?:(?:{_JOINER})\w++)*+|\S")
_CLASSES = classes("word_classes.tsv", Path(__file__).parent)
Span = tuple[int, int]  # the first word, and the one after the last


class Words(NamedTuple):
    """Parallel lists. `lower` ends with empty strings, so that looking a little past either end is safe."""

    lower: list[str]
    printed: list[str]
    starts: list[int]
    depths: list[int]  # of brackets; a bracket counts as inside itself

    def offsets(self, span: Span) -> tuple[int, int]:
        return self.starts[span[0]], self.starts[span[1] - 1] + len(self.printed[span[1] - 1])


def split_words(text: str, offset: int = 0) -> Words:
    found = list(_WORD.finditer(text))
    printed = [word[0] for word in found]
    depths, depth = [], 0
    for word in printed:
        depth += word in ("(", "[")
        depths.append(depth)
        depth -= depth > 0 and word in (")", "]")
    lower = [word.lower().replace(" ", "") for word in printed]
    return Words([*lower, "", "", ""], printed, [offset + word.start() for word in found], [*depths, 0, 0, 0])


@cache
def word_class(*names: str) -> frozenset[str]:
    """The words of these classes in word_classes.tsv."""
    return frozenset(word for name in names for word in _CLASSES[name])
