"""A sentence with its estimates, cut into the stretches of words that speak of each."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from extraction.effects.brackets import Brackets
from extraction.effects.estimates import Estimate
from extraction.effects.notation import plain
from extraction.patterns import Span
from extraction.reading import Reading
from extraction.sentences import Sentence
from schemas.concepts import NamedSpan

LONGEST_SENTENCE = 1500  # characters; a longer one is a flattened table or list, whose words tell nothing apart


class Place(NamedTuple):
    """Where the words about one estimate stand."""

    lead: Span  # before it or its bracket, from the estimate before
    label: Span  # before it inside its bracket: (women: OR 0.5)
    tail: Span  # between its measure's name and its value: the HR for death was
    after: Span  # after it, up to the next estimate or the end of its bracket
    in_brackets: bool
    shares_bracket: bool  # with the estimate before


class Passage:
    def __init__(self, text: str, offset: int, estimates: Sequence[Estimate], mentions: Sequence[NamedSpan]) -> None:
        self.text, self.offset, self.estimates = text, offset, estimates
        self.brackets = Brackets(text)
        self.outside = self.brackets.blanked()
        self.respectively = len(estimates) > 1 and "respective" in text.lower()
        self._mentions = [(m.start_char - offset, m.end_char - offset, m.family) for m in mentions]
        self.places = [self._place(index) for index in range(len(estimates))]

    def names_a(self, span: Span, *families: str) -> bool:
        return any(start < span[1] and span[0] < end and family in families for start, end, family in self._mentions)

    def words(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def level(self, span: Span) -> str:
        """The sentence with only this stretch left, less the brackets inside it, so that offsets hold."""
        return " " * span[0] + Brackets(self.words(span)).blanked()

    def _place(self, index: int) -> Place:
        estimate, previous = self.estimates[index], self.estimates[index - 1] if index else None
        name, value = estimate.name, estimate.value.start
        is_first = name is not None and (previous is None or previous.name != name)
        held = self.brackets.around(value)
        start = name.start if name and is_first and (not held or name.start > held[0]) else value
        since = 0
        if previous:
            last = max(previous.end, previous.p.number.end if previous.p and previous.p.number.end < start else 0)
            closed = self.brackets.around(last)
            since = closed[1] if closed and closed != held else last
        shares = bool(held and previous and self.brackets.around(previous.value.start) == held)
        limit = self.estimates[index + 1].start if index + 1 < len(self.estimates) else len(self.text)
        own = self.brackets.around(estimate.end - 1)
        after = own[1] if own and not held else estimate.end
        until = min(limit, held[1] - 1) if held else limit
        label_start = (since if shares else held[0] + 1) if held else start
        opening = re.compile(r"[^\w]*(?:and )?").match(self.text, label_start, start)
        return Place(
            lead=(since, max(since, held[0] if held else start)),
            label=(opening.end() if opening else start, start),
            tail=(name.end, value) if name and is_first else (value, value),
            after=(after, max(after, until)),
            in_brackets=bool(held),
            shares_bracket=shares,
        )


def passage_of(reading: Reading, sentence: Sentence, found: Sequence[Estimate] = ()) -> Passage | None:
    if len(sentence.text) > LONGEST_SENTENCE:
        return None
    return Passage(plain(sentence.text), sentence.start, found, reading.mentions_in(sentence.start, sentence.end))
