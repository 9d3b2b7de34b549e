"""The sentences in which a paper states its own question: its title, its abstract and its methods."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from extraction.reading import Reading
from extraction.sentences import Sentence
from schemas.documents import PATH_SEPARATOR, Block

# `abstract` has no heading that tells more. `full_methods` are mostly of other things: only plain statements count.
Place = Literal["title", "abstract", "methods", "people", "treatments", "outcomes", "full_methods"]

_SECTIONS: list[tuple[re.Pattern[str], Place | None]] = [
    (re.compile(r"(?i)title"), "title"),
    (re.compile(r"(?i).*methods? (?:and|&) (?:results|findings)|.*principal findings"), "abstract"),
    (re.compile(r"(?i).*(?:method|design)"), "methods"),
    (
        re.compile(r"(?i).*(?:result|finding|conclusion|interpretation|discussion|funding|registration|limitation)"),
        None,
    ),
    (re.compile(r"(?i)(?:study )?(?:participants|patients|subjects|population)"), "people"),
    (re.compile(r"(?i)interventions?"), "treatments"),
    (re.compile(r"(?i)(?:main |primary )?(?:outcome|measure|end ?point)"), "outcomes"),
    (re.compile(r"(?i).*(?:aim|objective|purpose|abstract)|background|introduction|context|rationale"), "abstract"),
    (re.compile(r"(?i)importance|setting|keywords"), None),
]
_LABEL = re.compile(r"(?P<label>[A-Z][A-Za-z ,/&]{2,40}?) ?: +")
_LONGEST_LABEL = 4  # words, unless it is in capitals
_METHODS = re.compile(r"(?i)\bmethods?\b|study design|trial design")
_OF_OWN_WORK = re.compile(
    r"(?i)^to |\b(?:we|(?:this|present) (?:\w+ )?(?:study|trial)|aim\w*|objective|purpose|were|was|will|received"
    r"|underwent|randomi[sz]ed|randomly|outcomes? included?|primary (?:outcome|end ?point))\b"
)
_GIVES_A_RESULT = re.compile(
    r"\b[Pp] ?[<=>] ?0? ?[.·]|\b95 ?% ?(?:CI|confidence interval)[ ,:]+[-−\d]|\bsignificantly\b"
)
_READS_AS_RESULT = re.compile(
    r"(?i)\d ?%|\b(?:higher|lower|greater|increased|decreased|improved|similar|significant|showed|found|revealed"
    r"|observed|associated|suggests?|conclude)\b"
)
_PLAIN_STATEMENT = re.compile(
    r"andomi[sz]ed to|andomly (?:assigned|allocated)|(?:rimary|econdary) (?:\w+ )?(?:outcome|end ?point)"
    r"|were (?:eligible|enrolled|recruited)|[Ww]e (?:enrolled|recruited)"
)
_LONGEST_SENTENCE = 1500  # characters; a longer one is a list or a table that lost its form
_LONGEST_TITLE = 300


class Passage(NamedTuple):
    block: Block
    start: int
    text: str
    place: Place


def front_blocks(reading: Reading) -> list[Block]:
    """The title and the abstract. Plain text is all taken for an abstract."""
    is_text = reading.document.source == "text"
    return [
        block
        for block in reading.blocks
        if block.block_type == "title"
        or (block.block_type in ("paragraph", "list_item") and (is_text or block.path.startswith("Abstract")))
    ]


def passages(reading: Reading) -> Iterator[Passage]:
    place: Place | None = "abstract"
    for block in front_blocks(reading):
        if block.block_type == "title":
            yield _title(block, block.start_char, block.text)
            continue
        if block.path:
            place = _place(block.path.rpartition(PATH_SEPARATOR)[2], "abstract")
        for sentence in reading.sentences(block):
            skip = 0
            if (label := _LABEL.match(sentence.text)) and _is_label(label["label"]):
                place, skip = _place(label["label"], place), label.end()
            start, text = sentence.start + skip, sentence.text[skip:]
            if place == "title" or (not start and _reads_as_title(sentence)):
                place = "abstract"
                yield _title(block, start, text)
            elif place and _states_the_question(text, place):
                yield Passage(block, start, text, place)
    if reading.document.source != "text":
        yield from _full_methods(reading)


def _full_methods(reading: Reading) -> Iterator[Passage]:
    for block in reading.blocks:
        in_methods = block.block_type == "paragraph" and _METHODS.search(block.path.partition(PATH_SEPARATOR)[0])
        if in_methods and _PLAIN_STATEMENT.search(block.text):
            for sentence in reading.sentences(block):
                if len(sentence.text) <= _LONGEST_SENTENCE and _PLAIN_STATEMENT.search(sentence.text):
                    yield Passage(block, sentence.start, sentence.text, "full_methods")


def _states_the_question(text: str, place: Place) -> bool:
    if len(text) > _LONGEST_SENTENCE or _GIVES_A_RESULT.search(text):
        return False
    if place != "abstract" or _PLAIN_STATEMENT.search(text):
        return True
    return bool(_OF_OWN_WORK.search(text)) and not _READS_AS_RESULT.search(text)


def _title(block: Block, start: int, text: str) -> Passage:
    """PubMed puts a translated title in square brackets."""
    if text.startswith("[") and text.rstrip(". ").endswith("]"):
        start, text = start + 1, text.rstrip(". ")[1:-1]
    return Passage(block, start, text if len(text) <= _LONGEST_SENTENCE else "", "title")


@lru_cache(maxsize=1 << 10)
def _place(heading: str, otherwise: Place | None) -> Place | None:
    return next((place for pattern, place in _SECTIONS if pattern.match(heading)), otherwise)


def _is_label(words: str) -> bool:
    """Unlike "Outcomes included:"."""
    is_short = len(words.split()) <= _LONGEST_LABEL and not words.endswith(("ed", "were", "was", "are"))
    return (words.isupper() or is_short) and any(pattern.match(words) for pattern, _ in _SECTIONS)


def _reads_as_title(sentence: Sentence) -> bool:
    has_verb = re.search(r"(?i)\b(?:is|are|was|were|has|have|we|received)\b", sentence.text)
    return len(sentence.text) <= _LONGEST_TITLE and not has_verb
