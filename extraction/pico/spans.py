"""From judged phrases to whole spans: joined where they belong together, and trimmed of doses and group names."""

from collections.abc import Set

from extraction.pico.elements import EVEN, VERSUS, element_of
from extraction.pico.people import is_number
from extraction.pico.sentences import Phrase, Sentence
from extraction.pico.words import Span, Words, word_class
from schemas.pico import PicoElement

_TREATMENTS = ("intervention", "comparator")
_PLUS = ("plus", "+")
_NOT_OF_THE_NAME = frozenset({"group", "groups", "arm", "arms", "daily", "twice", "once", "trial"})
_MARKS_AN_ASIDE = frozenset({"=", "group", "arm", "(", "[", "primary", "secondary"})
_LONGEST_BRACKET = 25  # words


def sentence_spans(sentence: Sentence, named: Set[str]) -> list[tuple[Span, PicoElement]]:
    lower = sentence.words.lower
    spans: list[tuple[Span, PicoElement]] = []
    for phrase in sentence.phrases:
        (start, end), element = phrase.span, element_of(phrase, sentence, named)
        (_, previous_end), previous = spans[-1] if spans else ((0, 0), None)
        link = " ".join(lower[previous_end:start]) if previous and start - previous_end <= 2 else ""
        if _continues(previous, link, element):
            (start, _), element = spans.pop()[0], element if element == "comparator" else previous
        elif link:
            element = _beside(previous, link, element, phrase)
        if element == "comparator" and lower[end] in _PLUS and "placebo" not in lower[start : end + 2]:
            element = "intervention"  # "usual care plus doxycycline"
        if element in _TREATMENTS:
            start, end = _treatment_extent(lower, start, end)
        start = max(start, spans[-1][0][1] if spans else 0)
        if element and start < end:
            spans.append(((start, _with_bracket(sentence.words, end, element)), element))
    return sorted([*spans, *((span, "population") for span in sentence.people)])


def _continues(previous: PicoElement | None, link: str, element: PicoElement | None) -> bool:
    """As in "the incidence of falls", "time to death" and "an infusion of insulin"."""
    if previous == "outcome":
        return link in ("of", "to") or (link in ("for", "in", "from") and element == "outcome")
    return previous == "intervention" and link == "of"


def _beside(previous: PicoElement | None, link: str, element: PicoElement | None, phrase: Phrase) -> PicoElement | None:
    """The items of a list are of one kind. "Placebo plus insulin" is all comparator."""
    if previous in _TREATMENTS and link in _PLUS and (element or phrase.odds.outcome < EVEN):
        return previous
    if element or link not in ("and", ",", ", and", "or", ", or", *VERSUS):
        return element
    if previous == "outcome":
        return "outcome" if phrase.odds.outcome > EVEN else None
    return "intervention" if link in ("or", *VERSUS) or phrase.odds.treatment > EVEN else None


def _treatment_extent(lower: list[str], start: int, end: int) -> Span:
    """Without a dose after it or the "group" that had it, but with the amount in "14 mg of mitoxantrone"."""
    doses = (
        index for index in range(start + 1, end) if _is_dose(lower, index) and lower[index - 1] not in ("a", "the")
    )
    last = next(doses, end)
    while last > start and lower[last - 1] in _NOT_OF_THE_NAME:
        last -= 1
    if last < end and lower[start] in ("the", "a"):
        return start + 1, last
    has_amount = start >= 3 and lower[start - 1] == "of" and _is_dose(lower, start - 3)
    return start - 3 if has_amount else start, last


def _is_dose(lower: list[str], index: int) -> bool:
    unit = lower[index + 1].partition("/")[0]
    return is_number(lower[index]) and (unit in word_class("unit") or unit in ("dose", "doses"))


def _with_bracket(words: Words, end: int, element: PicoElement) -> int:
    """A bracket that names or explains belongs to the span; one that gives a count or a dose does not."""
    if words.lower[end] not in ("(", "["):
        return end
    close = end
    while words.depths[close + 1] and close - end < _LONGEST_BRACKET and words.lower[close] not in (")", "]"):
        close += 1
    inside = words.lower[end + 1 : close]
    is_dose = element != "outcome" and any(word[0].isdigit() for word in inside)
    is_whole = words.lower[close] in (")", "]")
    return close + 1 if is_whole and not is_dose and _MARKS_AN_ASIDE.isdisjoint(inside) else end
