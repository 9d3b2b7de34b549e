"""Where a text calls a trial by its acronym.

Acronyms are everyday words too, so SELECT or "the select trial" is a trial, and "select" is not.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from ontology.word_lists import english_words
from ontology.words import name_key
from retrieval.phrasing import plain, rewordings, word_runs
from retrieval.rows import Row, SnapshotRows

_CALLED_TRIAL = re.compile(r"[- ](?:trial|study)\b", re.IGNORECASE)
_HYPHEN = re.compile(r"(?<=\w)-\w")
_SHORTEST = 4  # letters; a shorter one must be called a trial
_FEW, _READ = 2, 25  # definitions of an abbreviation


class Acronym(NamedTuple):
    span: tuple[int, int]
    trials: list[Row]  # of `trial_names`; several, if they share it
    is_certain: bool  # "iron hfpef" and "a CRT trial" may be names, or only describe


def acronyms_in(text: str, snapshot: SnapshotRows) -> Iterator[Acronym]:
    """The longest first. None overlap."""
    runs, taken = word_runs(text), list[tuple[int, int]]()
    known = snapshot.rows("trial_names", names={name for _, name in runs})
    for (start, end), name in runs if known else ():
        trials = [row for row in known if name in row["names"]]
        if not trials or any(start < right and left < end for left, right in taken):
            continue
        is_called = bool(_CALLED_TRIAL.match(text, end))
        # EMPA-KIDNEY is not the trial called EMPA.
        if (start and _HYPHEN.match(text, start - 1)) or (_HYPHEN.match(text, end) and not is_called):
            continue
        first, *others = text[start:end].split()
        has_capitals = first[1:] != first[1:].lower()
        stands_out = has_capitals and (not text.isupper() or plain(text) == name)
        is_distinct = stands_out or not english_words().issuperset(name.split())
        if is_called or (is_distinct and len(name) >= _SHORTEST and not is_medical(name, snapshot)):
            taken.append((start, end))
            is_styled = has_capitals and not any(map(str.islower, others))
            yield Acronym((start, end), trials, (is_called or is_styled) and len(name) >= _SHORTEST)


def is_medical(name: str, snapshot: SnapshotRows) -> bool:
    """Some trials are called after their condition or device, as HFpEF or TAVI."""
    # Vocabularies list SELECT and PRISM as brands and syndromes.
    if name in _reworded() or (name not in english_words() and snapshot.catalog.with_key(name_key(name))):
        return True
    # Papers spell out a trial's name too, but with capitals.
    defined = list(islice(snapshot.select("abbreviations", ["long"], short_key=name.replace(" ", "-")), _READ))
    return len(defined) > _FEW and any(row["long"].islower() for row in defined)


@cache
def _reworded() -> frozenset[str]:
    return frozenset(plain(each.asked) + plural for each in rewordings() for plural in ("", "s"))
