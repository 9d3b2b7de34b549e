"""Effects from a document's sentences."""

import re
from collections.abc import Iterator
from functools import cache

from extraction.attribution import is_cited, is_discussion
from extraction.effects import circumstances
from extraction.effects.arm_spans import arm_names
from extraction.effects.arms import comparisons
from extraction.effects.differences import difference_measure
from extraction.effects.earlier_arms import compares, nearby_arms
from extraction.effects.estimates import Estimate
from extraction.effects.measures import Name, defines_rr_as_rate_ratio, hints
from extraction.effects.notation import plain
from extraction.effects.outcomes import outcomes
from extraction.effects.passage import LONGEST_SENTENCE, Passage, passage_of
from extraction.effects.prose import estimates
from extraction.effects.randomisation import design_for, designs
from extraction.effects.roles import by_control
from extraction.effects.rows import Context, effect_row
from extraction.patterns import Span
from extraction.reading import Reading
from extraction.sentences import Sentence
from schemas.facts import Effect, Measure

_SENTENCES_BACK = 3
_METHODS = re.compile(r"(?i)[0-9. ]{0,20}(?:\w+ and )?methods?\b(?! and (?:results|findings))")
_DIGIT = re.compile(r"[0-9]")


def sentence_effects(reading: Reading) -> Iterator[Effect]:
    known_arms = cache(lambda: arm_names(reading.document.text))
    rr_is_rate_ratio = cache(lambda: defines_rr_as_rate_ratio(reading.document.text))
    stated = cache(lambda: designs(reading))
    own: set[tuple[object, ...]] = set()
    for block in reading.blocks:
        if block.block_type in ("table", "heading") or not hints(block.text):
            continue
        sentences = reading.sentences(block)
        for index, sentence in enumerate(sentences):
            if not _DIGIT.search(sentence.text) or not (found := estimates(text := plain(sentence.text))):
                continue
            if _METHODS.match(block.path) and not any(estimate.interval or estimate.p for estimate in found):
                continue  # what a trial was designed to find
            contexts = [_measured(text, estimate, rr_is_rate_ratio()) for estimate in found]
            for estimate, context in zip(found, contexts, strict=True):
                _attribute(reading, sentence, estimate, context, own)
            if passage := passage_of(reading, sentence, found):
                _describe(passage, contexts, known_arms())
                if not any(len(context.comparison.arms) == 2 for context in contexts):
                    before = sentences[max(0, index - _SENTENCES_BACK) : index]
                    _carry_arms(
                        reading, passage, before, design_for(reading, stated(), sentence), contexts, known_arms()
                    )
            for estimate, context in zip(found, contexts, strict=True):
                yield effect_row(reading, block, _quote(sentence, estimate), sentence.start, estimate, context)


def _quote(sentence: Sentence, estimate: Estimate) -> tuple[int, int]:
    """The sentence; of an endless one, the part around the estimate."""
    start = sentence.start + max(0, estimate.start - LONGEST_SENTENCE)
    return start, min(sentence.end, sentence.start + estimate.end + LONGEST_SENTENCE)


def _attribute(
    reading: Reading, sentence: Sentence, estimate: Estimate, context: Context, own: set[tuple[object, ...]]
) -> None:
    low = estimate.interval and estimate.interval.low
    said = (context.measure, estimate.value.value)
    is_repeat = is_discussion(sentence.block.path) and (*said, low.value if low else None) in own
    start, end = _quote(sentence, estimate)
    quoted = Sentence(start, end, reading.document.text[start:end], sentence.block)
    context.cited = is_cited(reading.document, quoted, sentence.start + estimate.start - start, is_repeat)
    if not context.cited:
        own |= {(*said, low.value if low else None), (*said, None)}


def _measured(text: str, estimate: Estimate, rr_is_rate_ratio: bool) -> Context:
    name = estimate.name
    assert name
    return Context(_measure(text, name, estimate, rr_is_rate_ratio), (name.start, name.end))


def _measure(text: str, name: Name, estimate: Estimate, rr_is_rate_ratio: bool) -> Measure:
    if name.kind == "RR" and name.abbreviated and rr_is_rate_ratio:
        return "RATE_RATIO"
    if name.kind != "DIFFERENCE":
        return name.kind
    start = max(0, name.start - LONGEST_SENTENCE // 4, estimate.end - LONGEST_SENTENCE)
    return difference_measure(
        estimate.unit,
        text[name.start : min(estimate.value.start, name.start + LONGEST_SENTENCE)],
        text[start : estimate.end + len("] percentage points")],
        in_prose=True,
    )


def _describe(passage: Passage, contexts: list[Context], known_arms: frozenset[str]) -> None:
    named, margin = outcomes(passage), circumstances.margin(passage.text)
    for context, estimate, place, *described in zip(
        contexts,
        passage.estimates,
        passage.places,
        named,
        circumstances.populations(passage),
        circumstances.time_frames(passage),
        strict=True,
    ):
        context.outcome, context.population, context.time_frame = described
        context.hypothesis, context.margin = circumstances.hypothesis(passage.text, estimate), margin
        context.outcome_type = circumstances.outcome_type(passage.words((place.lead[0], place.tail[1])))
    for context, comparison in zip(contexts, comparisons(passage, named, known_arms), strict=True):
        context.comparison = comparison


def _carry_arms(
    reading: Reading,
    passage: Passage,
    before: list[Sentence],
    design: list[Span],
    contexts: list[Context],
    known: frozenset[str],
) -> None:
    earlier = filter(None, (passage_of(reading, sentence) for sentence in reversed(before)))
    randomised = {
        (start - passage.offset, end - passage.offset): plain(reading.document.text[start:end]) for start, end in design
    }
    named, in_label = [context.outcome for context in contexts], reading.document.is_label
    for pair in (
        nearby_arms(passage, earlier, known),
        {} if any(context.cited for context in contexts) else randomised,
    ):
        if compares(passage, pair, named, known, in_label and pair is randomised):
            for context, estimate in zip(contexts, passage.estimates, strict=True):
                context.comparison = by_control(passage, estimate, pair)
            return
