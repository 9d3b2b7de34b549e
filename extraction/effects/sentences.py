"""Effects from a document's sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from extraction.effects import circumstances
from extraction.effects.arm_spans import arm_names
from extraction.effects.arms import comparisons
from extraction.effects.attribution import is_cited, is_discussion
from extraction.effects.earlier_arms import earlier_comparison
from extraction.effects.estimates import Estimate
from extraction.effects.measures import Name, defines_rr_as_rate_ratio, difference_measure, hints
from extraction.effects.notation import plain
from extraction.effects.outcomes import outcomes
from extraction.effects.passage import Passage
from extraction.effects.prose import estimates
from extraction.effects.rows import Context, effect_row
from extraction.reading import Reading, Sentence
from schemas.facts import Effect, Measure

_LONGEST_SENTENCE = 1500  # characters; a longer one is a flattened table or list, whose words tell nothing apart
_SENTENCES_BACK = 3
_USUAL_SENTENCE = 600
_FULL_STOP = re.compile(r"\.(?<!vs\.)(?<! al\.)(?<=[a-z0-9%)\]]\.) (?=[A-Z][a-z]+ [a-z])")
_METHODS = re.compile(r"(?i)[0-9. ]*(?:\w+ and )?methods?\b(?! and (?:results|findings))")
_DIGIT = re.compile(r"[0-9]")


def sentence_effects(reading: Reading) -> Iterator[Effect]:
    known_arms = cache(lambda: arm_names(reading.document.text))
    rr_is_rate_ratio = cache(lambda: defines_rr_as_rate_ratio(reading.document.text))
    own: set[tuple[object, ...]] = set()
    for block in reading.blocks:
        if block.block_type in ("table", "heading") or not hints(block.text):
            continue
        sentences = [piece for sentence in reading.sentences(block) for piece in _pieces(sentence)]
        for index, sentence in enumerate(sentences):
            text = plain(sentence.text)
            if not _DIGIT.search(text) or not (found := estimates(text)):
                continue
            if _METHODS.match(block.path) and not any(estimate.interval or estimate.p for estimate in found):
                continue  # what a trial was designed to find
            contexts = [_measured(text, estimate, rr_is_rate_ratio()) for estimate in found]
            if len(text) <= _LONGEST_SENTENCE:
                before = reversed(sentences[max(0, index - _SENTENCES_BACK) : index])
                earlier = (_passage(reading, each, ()) for each in before if len(each.text) <= _LONGEST_SENTENCE)
                _describe(_passage(reading, sentence, found), earlier, contexts, known_arms())
            for estimate, context in zip(found, contexts, strict=True):
                _attribute(reading, sentence, estimate, context, own)
                yield effect_row(reading, block, _quote(sentence, estimate), sentence.start, estimate, context)


def _pieces(sentence: Sentence) -> Iterator[Sentence]:
    """A bracket that is never closed, or a numbered list, runs several sentences together."""
    start = 0
    for stop in _FULL_STOP.finditer(sentence.text) if len(sentence.text) > _USUAL_SENTENCE else ():
        yield Sentence(
            sentence.start + start,
            sentence.start + stop.end() - 1,
            sentence.text[start : stop.end() - 1],
            sentence.block,
        )
        start = stop.end()
    yield Sentence(sentence.start + start, sentence.end, sentence.text[start:], sentence.block)


def _passage(reading: Reading, sentence: Sentence, found: Sequence[Estimate]) -> Passage:
    return Passage(plain(sentence.text), sentence.start, found, reading.mentions_in(sentence.start, sentence.end))


def _quote(sentence: Sentence, estimate: Estimate) -> tuple[int, int]:
    """The sentence; of an endless one, the part around the estimate."""
    start = sentence.start + max(0, estimate.start - _LONGEST_SENTENCE)
    return start, min(sentence.end, sentence.start + estimate.end + _LONGEST_SENTENCE)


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
    start = max(0, name.start - _LONGEST_SENTENCE // 4, estimate.end - _LONGEST_SENTENCE)
    return difference_measure(
        estimate.unit,
        text[name.start : min(estimate.value.start, name.start + _LONGEST_SENTENCE)],
        text[start : estimate.end + len("] percentage points")],
        in_prose=True,
    )


def _describe(
    passage: Passage, earlier: Iterable[Passage], contexts: list[Context], known_arms: frozenset[str]
) -> None:
    named = outcomes(passage)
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
        context.hypothesis, context.margin = (
            circumstances.hypothesis(passage.text, estimate),
            circumstances.margin(passage.text),
        )
        context.outcome_type = circumstances.outcome_type(passage.words((place.lead[0], place.tail[1])))
    compared = comparisons(passage, named, known_arms)
    carried = (
        None
        if any(len(each.arms) == 2 for each in compared)
        else earlier_comparison(passage, named, earlier, known_arms)
    )
    for context, comparison in zip(contexts, compared, strict=True):
        context.comparison = carried or comparison
