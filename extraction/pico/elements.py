"""What a phrase names, judged by the wording before it, by its own words, and by the rest of the paper."""

from collections.abc import Iterator, Set

from extraction.pico.frames import OUTCOME_FRAMES, Frame
from extraction.pico.lexicon import odds
from extraction.pico.phrases import is_abbreviation
from extraction.pico.sentences import Phrase, Sentence
from extraction.pico.words import word_class
from schemas.pico import PicoElement

# The chance that the lexicon must give a phrase. The plainer the wording around it, the less is asked.
_ANY, _SOME, _FAIR, EVEN, _LIKELY, _HIGH, _SURE, _NEVER = 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 2.0
_AS_TREATMENT: dict[Frame | None, float] = {"treatment": _FAIR, None: _HIGH, "other": _SURE, "measured": _SURE}
_AS_OUTCOME: dict[Frame | None, float] = {"outcome": _ANY, "measured": _SOME, "instrument": _SOME, None: _HIGH}
VERSUS = ("versus", "vs")
_WHEN = ("at", "after", "before", "during", "within", "until")
_WHERE = ("on", "in", "for", "from", "by")


def element_of(phrase: Phrase, sentence: Sentence, named: Set[str]) -> PicoElement | None:
    """`named` are the words by which the paper calls its treatments."""
    is_named = phrase.content[-1] in named and phrase.odds.outcome < EVEN
    if phrase.odds.outcome >= _least_as_outcome(phrase, sentence) and not is_named:
        return "outcome"
    # Outside a trial, a drug or an operation is as often the setting as the thing tested.
    if not sentence.is_of_trial and phrase.frame != "treatment" and not is_named and not _heads_title(phrase, sentence):
        return None
    if _is_comparator(sentence.words.lower[slice(*phrase.span)]) and phrase.frame != "outcome":
        return "comparator"
    least = _least_as_treatment(phrase, sentence)
    is_known = not named.isdisjoint(phrase.content) or (phrase.names_treatment and phrase.frame not in OUTCOME_FRAMES)
    return "intervention" if phrase.odds.treatment >= least or (is_known and phrase.odds.outcome < _HIGH) else None


def treatment_names(sentence: Sentence) -> Iterator[str]:
    """The telling words of the treatments that a title or an allocation names, to know them by elsewhere."""
    for phrase in sentence.phrases:
        is_announced = sentence.passage.place == "title" or phrase.frame == "treatment"
        if is_announced and element_of(phrase, sentence, frozenset()) == "intervention":
            yield from (word for word in phrase.content if odds([word]).treatment > _LIKELY)
            yield from (word.lower() for word in sentence.words.printed[slice(*phrase.span)] if is_abbreviation(word))


def _least_as_outcome(phrase: Phrase, sentence: Sentence) -> float:
    place = sentence.passage.place
    frame = "other" if sentence.words.lower[phrase.span[0] - 1] in _WHEN else phrase.frame
    if place == "title" or (sentence.is_of_analysis and frame != "outcome"):
        return _NEVER
    if place == "methods" and sentence.words.lower[phrase.span[1] - 1] in word_class("instrument"):
        return _SOME
    return _AS_OUTCOME.get(frame, _SURE) if frame in OUTCOME_FRAMES or place in ("methods", "outcomes") else _NEVER


def _least_as_treatment(phrase: Phrase, sentence: Sentence) -> float:
    (start, end), lower = phrase.span, sentence.words.lower
    before, in_title = lower[start - 1], sentence.passage.place == "title"
    first_announced = next((other for other in sentence.phrases if other.frame == "treatment"), None)
    if lower[end] in VERSUS or (in_title and phrase is first_announced and before in ("of", *VERSUS)):
        return _ANY  # "X versus", "Effects of X"
    if in_title and start == 0:
        return _FAIR
    least = _AS_TREATMENT.get(phrase.frame, _NEVER)
    if lower[end - 1] in ("group", "arm") or (in_title and before in ("with", "using", "following", "by")):
        return min(least, EVEN)
    return _HIGH if phrase.frame == "treatment" and before in _WHEN + _WHERE else least


def _heads_title(phrase: Phrase, sentence: Sentence) -> bool:
    is_treatment = phrase.names_treatment or phrase.odds.treatment > EVEN
    return sentence.passage.place == "title" and is_treatment and phrase in sentence.phrases[:2]


def _is_comparator(lower: list[str]) -> bool:
    first = next(word for word in lower if word not in ("a", "an", "the"))
    return "placebo" in lower or (first in word_class("comparator") and lower[-1] != "trial")
