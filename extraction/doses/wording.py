"""The word lists of doses, as patterns."""

import re
from pathlib import Path

from extraction.patterns import whole
from ontology.word_lists import classes

WORDS = {name: whole(phrases) for name, phrases in classes("wording.tsv", Path(__file__).parent, "|").items()}


def named_choice(prefix: str) -> re.Pattern[str]:
    """Of the lists `route PO`, `route IV` and so on. A match's `lastgroup` is the second word.

    The IV of "class III-IV" is no route.
    """
    lists = {name.split()[1]: words for name, words in WORDS.items() if name.startswith(f"{prefix} ")}
    return re.compile(
        r"\b(?<!ii-)(?<!class )(?<!grade )(?<!stage )(?:"
        + "|".join(f"(?P<{name}>{words})" for name, words in lists.items())
        + ")"
    )
