"""A sentence as its population and its other phrases, each with the evidence for what it names."""

import re
from typing import NamedTuple

from extraction.patterns import lowered
from extraction.pico.frames import OUTCOME_FRAMES, Frame, frames
from extraction.pico.lexicon import Odds, odds
from extraction.pico.passages import Passage, Place
from extraction.pico.people import is_number, people_phrases
from extraction.pico.phrases import content_words, noun_phrases
from extraction.pico.words import Span, Words, split_words, word_class
from extraction.reading import Reading

_ENROLS = re.compile(
    r"(?i)\b(?:random|enrol|recruit|eligib|includ|participat|studied|assigned|allocated|divided|trial|study|underwent"
    r"|received|completed|treated|entered|selected|involv|sample|conducted|carried out)"
)
_EXCLUDES = re.compile(r"(?i)\bexclu[ds]")
_ANALYSIS = re.compile(
    r"\b(?:regression|statistic\w+|anova|analys[ie]s of (?:co)?variance|t[- ]+tests?|nct\d|blinded to|masked to)"
)
_FRAME_OF_PLACE: dict[Place, Frame] = {"treatments": "treatment", "outcomes": "outcome"}
_SHARES = ("number", "proportion", "percentage", "rate")
_FULL_DESCRIPTION = 6  # words


class Phrase(NamedTuple):
    span: Span
    content: list[str]
    frame: Frame | None
    odds: Odds
    names_treatment: bool  # it holds a drug of the catalog, or ends as "sequential therapy" does


class Sentence(NamedTuple):
    passage: Passage
    words: Words
    people: list[Span]
    phrases: list[Phrase]
    is_of_analysis: bool
    is_of_trial: bool


def read_sentence(passage: Passage, reading: Reading, is_of_trial: bool) -> Sentence:
    words = split_words(passage.text, passage.start)
    lower, framed = words.lower, frames(words)
    people: list[Span] = []
    phrases: list[Phrase] = []
    for start, end in people_phrases(words):
        if lower[start - 1] == "of" and lower[start - 2] in _SHARES and framed[start] in OUTCOME_FRAMES:
            # "the proportion of patients who died" is an outcome
            phrases.append(Phrase((start, end), lower[start:end], "outcome", Odds(0, 1, 0), False))
        elif _is_population(passage, words, (start, end)):
            people.append((start, end))
    taken = {index for span in [*people, *(phrase.span for phrase in phrases)] for index in range(*span)}
    for span in noun_phrases(words):
        content, head = content_words(words, span), lower[span[1] - 1]
        if content and taken.isdisjoint(range(*span)) and head not in word_class("people", "method"):
            is_drug = any(found.family in ("drug", "drug_class") for found in reading.mentions_in(*words.offsets(span)))
            frame = framed[span[1] - 1] or _FRAME_OF_PLACE.get(passage.place)
            phrases.append(Phrase(span, content, frame, odds(content), is_drug or head in word_class("treatment")))
    phrases.sort(key=lambda phrase: phrase.span)
    return Sentence(passage, words, people, phrases, bool(_ANALYSIS.search(lowered(passage.text))), is_of_trial)


def _is_population(passage: Passage, words: Words, span: Span) -> bool:
    start, end = span
    if passage.place in ("title", "people"):
        return True
    if _EXCLUDES.search(passage.text) or passage.place == "outcomes":
        return False
    if passage.place == "methods" and start <= 1 and end - start >= _FULL_DESCRIPTION:
        return True
    is_counted = any(map(is_number, words.lower[start : start + 4]))
    return (is_counted or end - start > 2) and (bool(_ENROLS.search(passage.text)) or (is_counted and start == 0))
