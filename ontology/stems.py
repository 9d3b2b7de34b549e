"""The class that a drug's nonproprietary name declares by its stem, as -gliflozin does."""

import re
from functools import cache

from ontology.word_lists import rows


def classes_by_stem(name: str) -> list[str]:
    """Names of classes. Only a one-word name is read: "enalapril diketopiperazine" is no ACE inhibitor."""
    return [group for stem, groups in _stems() if stem.fullmatch(name.lower()) for group in groups]


@cache
def _stems() -> list[tuple[re.Pattern[str], list[str]]]:
    return [(re.compile(f"[a-z]*(?:{stem})"), groups.split("|")) for stem, groups in rows("stems.tsv")]
