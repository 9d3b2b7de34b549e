"""Other ways to write a query's words: the corpus's abbreviations, medical words for lay ones, American spelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from msgspec import Struct

from ontology.word_lists import english_words
from ontology.words import spelled
from retrieval.phrasing import rewordings
from retrieval.snapshot import Snapshot
from retrieval.words import terms_of

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_LONGEST = 6  # words
_READ = 60  # words of a query
_VOTES = 25  # definitions of an abbreviation


class Abbreviation(Struct):
    short: str
    short_key: str
    long: str
    long_key: str


def long_key(words: str) -> str:
    return " ".join(terms_of(words))


def other_words(text: str, snapshot: Snapshot) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Stretches of the text, none overlapping, each with what else it could be called."""
    words = list(_WORD.finditer(text))[:_READ]
    has_term = [any(terms_of(word[0])) for word in words]
    at = 0
    while at < len(words):
        for last in range(min(at + _LONGEST, len(words)) - 1, at - 1, -1):
            written = text[words[at].start() : words[last].end()]
            if has_term[at] and has_term[last] and (others := _others(written, last > at, snapshot)):
                yield written, others
                at = last
                break
        at += 1


def _others(written: str, is_several: bool, snapshot: Snapshot) -> tuple[str, ...]:
    key = long_key(written)
    found = list(_synonyms().get(key, ()))
    if " " in key:
        found += _usual(snapshot, "short", long_key=key)
    if (
        not is_several
        and len(written) <= 12
        and (not written[1:].islower() or (len(written) <= 6 and written.lower() not in english_words()))
    ):
        found += _usual(
            snapshot,
            "long",
            short_key=written.lower().removesuffix("s")
            if written[-2:-1].isupper() and written.endswith("s")
            else written.lower(),
        )
    if not is_several and written.isalpha() and len(written) > 5:
        found.append(" ".join(spelled(written)))
    return tuple({other_key: other for other in found if (other_key := long_key(other)) not in ("", key)}.values())


def _usual(snapshot: Snapshot, form: str, **key: str) -> list[str]:
    """The form that most definitions give, if most agree."""
    forms = [row[form] for row in islice(snapshot.select("abbreviations", [form], **key), _VOTES)]
    keys = {written: long_key(written) for written in set(forms)}
    votes = Counter(map(keys.get, forms)).most_common(1) if forms else ()
    return [next(each for each in forms if keys[each] == usual) for usual, count in votes if 2 * count > len(forms)]


@cache
def _synonyms() -> dict[str, list[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for asked, same, _ in rewordings():
        found[long_key(asked)] += same
    return dict(found)
