"""The word lists of doses, as patterns."""

import re
from pathlib import Path

from extraction.patterns import named_choice, whole
from ontology.word_lists import classes

_LISTS = classes("wording.tsv", Path(__file__).parent, "|")
WORDS = {name: whole(phrases) for name, phrases in _LISTS.items()}


def one_of(kind: str) -> re.Pattern[str]:
    """Of the lists `route PO`, `route IV` and so on. A match's `lastgroup` is the second word.

    The IV of "class III-IV" is no route.
    """
    lists = {name.split()[1]: phrases for name, phrases in _LISTS.items() if name.startswith(f"{kind} ")}
    return re.compile(rf"\b(?=\w)(?<!ii-)(?<!class )(?<!grade )(?<!stage ){named_choice(lists)}")
