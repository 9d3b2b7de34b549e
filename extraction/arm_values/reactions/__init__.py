"""Finds the words that name a reaction: a head with its modifiers, a measure that rose or fell, an item of a list."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from extraction.arm_values.organs import is_organ_total
from extraction.arm_values.reactions.coordination import placed_name, shared_names
from extraction.arm_values.reactions.lists import listed_names
from extraction.arm_values.reactions.words import MEASURED, Run, Word, words_of
from extraction.arm_values.terms import ctcae_codes
from extraction.reading import Reading
from extraction.sentences import Sentence
from ontology.linking.candidates import known_key
from ontology.words import name_key
from schemas.concepts import FINDINGS

_MOST_MODIFIERS = 4


class Reaction(Struct, frozen=True, order=True, gc=False):
    start: int  # in the sentence
    end: int
    name: str  # the words there, with any that they share with a neighbour
    is_shared: bool = False  # one of several names that share words, and so any number that follows

    @property
    def key(self) -> int:
        return known_key(self.name)


def reactions_in(reading: Reading, sentence: Sentence) -> list[Reaction]:
    """In order, none overlapping."""
    text, words = sentence.text, words_of(sentence.text)
    runs = [*_by_catalog(reading, sentence, words), *_by_grammar(words)]
    runs = _merged([(_leftmost(words, first), _rightmost(words, last)) for first, last in set(runs)])
    runs = _merged([*runs, *listed_names(text, words, runs), *_compounds(words, runs)])
    taken = {index for first, last in runs for index in range(first, last + 1)}
    found: list[Reaction] = []
    for first, last in runs:
        while (
            first < last
            and "degree" in words[first].parts
            and name_key(text[words[first].start : words[last].end]) not in ctcae_codes()
        ):
            first += 1
        start, end = words[first].start, words[last].end
        if is_organ_total(text[start:end]) or all("vague" in word.parts for word in words[first : last + 1]):
            continue
        if first == last and first - 1 in taken and words[first].gap == " (" and words[first].text.isupper():
            continue  # the short form of the name before it
        name = "death" if "dying" in words[last].parts and first == last else text[start:end]
        if first == last and found:
            name = (
                placed_name(text, words, last, found[-1].name if found[-1].end > words[max(first - 2, 0)].start else "")
                or name
            )
        shared = [
            Reaction(word.start, word.end, name, True) for word, name in shared_names(text, words, first, last, taken)
        ]
        found += [*shared, Reaction(start, end, name, bool(shared))]
    return sorted(found)


def _by_catalog(reading: Reading, sentence: Sentence, words: list[Word]) -> Iterator[Run]:
    """Also marks the words that name substances, which can be measured but modify nothing."""
    mentions = reading.mentions_in(sentence.start, sentence.end)
    if not mentions:
        return
    firsts = {word.start: index for index, word in enumerate(words)}
    lasts = {word.end: index for index, word in enumerate(words)}
    for mention in mentions:
        if (last := lasts.get(mention.end_char - sentence.start)) is None:
            continue
        first, parts = firsts.get(mention.start_char - sentence.start, last), words[last].parts
        if mention.family in FINDINGS:
            is_adjective = "modifier" in parts and parts.isdisjoint(("head", "noun"))
            is_measure = all("measure" in word.parts for word in words[first : last + 1])
            if (
                "," not in mention.quote
                and not is_measure
                and (first < last or not ("general" in parts or is_adjective))
            ):
                yield first, last
        elif mention.family in ("drug", "lab") and "measure" not in parts and "head" not in parts:
            for index in range(first, last + 1):
                if mention.family == "lab" or first == last:
                    words[index] = replace(words[index], parts=words[index].parts - {"medical"} | {"substance"})


def _by_grammar(words: Sequence[Word]) -> Iterator[Run]:
    for index, word in enumerate(words):
        parts = word.parts
        if not parts:
            continue
        if "head" in parts:
            yield index, index
        elif "noun" in parts:
            # Skin reactions; cardiovascular adverse reactions
            first = index - (word.follows and words[index - 1].text.lower() == "adverse")
            if _leftmost(words, first) < first:
                yield first, index
        if "change" in parts or "shift" in parts:
            yield from _changed_measure(words, index)


def _changed_measure(words: Sequence[Word], index: int) -> Iterator[Run]:
    """Increased ALT; ALT increased; increases in ALT."""
    word = words[index]
    if word.follows and words[index - 1].text.lower() in ("dose", "dosage"):
        return
    joins = "shift" in word.parts and index + 1 < len(words) and words[index + 1].text.lower() in ("in", "of")
    before, after = _measure(words, index, -1), _measure(words, index + joins, 1)
    opens_next_item = before < index and word.text.islower() and words[after].text.istitle()
    if after > index + joins and (joins or "change" in word.parts) and not opens_next_item:
        if word.text.lower() in ("low", "high") and "measure" not in words[after].parts:
            return
        yield index, after
    elif before < index and word.text.lower() not in ("low", "high") and not _is_verb(words, index):
        yield before, index


def _is_verb(words: Sequence[Word], index: int) -> bool:
    """As in "Drug increases the risk"."""
    following = words[index + 1] if index + 1 < len(words) else None
    return bool(following and following.follows and (following.text.lower() == "the" or "measure" in following.parts))


def _measure(words: Sequence[Word], index: int, step: int) -> int:
    """How far the name of a measure runs from there, in that direction."""
    reached = index
    for _ in range(_MOST_MODIFIERS):
        beside = index + step
        if not 0 <= beside < len(words) or not words[max(index, beside)].follows:
            break
        if words[max(index, beside)].text.istitle() and words[min(index, beside)].text.islower():
            break  # the next row of a table that was set as text
        parts = words[beside].parts
        if "measure" in parts or (not parts.isdisjoint(MEASURED) and (step < 0 or "modifier" not in parts)):
            reached = beside
        elif "modifier" not in parts:
            break
        index = beside
    return reached


def _leftmost(words: Sequence[Word], index: int) -> int:
    for _ in range(_MOST_MODIFIERS):
        word = words[index]
        if not word.follows or "modifier" not in (before := words[index - 1]).parts:
            break
        if word.text.istitle() and before.text.islower():
            break  # a title that has run into the text before it
        index -= 1
    return index


def _rightmost(words: Sequence[Word], index: int) -> int:
    """Rash macular; swelling of the tongue."""
    ahead = []
    for word in words[index + 1 : index + 1 + _MOST_MODIFIERS]:
        if not word.follows:
            break
        ahead.append(word)
    texts = [word.text.lower() for word in ahead]
    if texts[:2] == ["of", "the"] and ahead[2:] and "place" in ahead[2].parts:
        return index + 3
    if texts[:1] == ["syndrome"]:
        return index + 1
    is_last = len(ahead) == 1 or (texts[1:2] in (["and"], ["or"]) and texts[0] in ("upper", "lower"))
    if is_last and "modifier" in ahead[0].parts and ahead[0].text.istitle() <= words[index].text.istitle():
        return index + 1
    return index


def _compounds(words: Sequence[Word], runs: Sequence[Run]) -> Iterator[Run]:
    """Two names with only a space between are one: "arteriovenous fistula thrombosis"."""
    for (first, end), (start, last) in pairwise(runs):
        if (
            start == end + 1 == last
            and words[start].follows
            and words[start].text.islower()
            and "dying" not in words[end].parts
        ):
            yield first, last


def _merged(runs: Sequence[Run]) -> list[Run]:
    merged: list[Run] = []
    for first, last in sorted(runs):
        if merged and first <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return merged
