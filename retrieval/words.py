"""How text becomes the words that are indexed, and where a query's words stand in a passage."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

import tantivy
from tantivy import Filter

DATA = Path(__file__).parent / "data"
ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(64))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stopword("english"))
    .filter(Filter.stemmer("english"))
    .build()
)
_SPLITTER = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).build()
# The tokenizer takes a raised digit for part of a word, and would index 10⁹ as 109.
_RAISED_DIGIT = re.compile("[⁰¹²³⁴-⁹]")
_ACCENTED = re.compile("[À-ž]")
_TOKEN = re.compile(r"[0-9]+\.[0-9]+|[^\W_⁰¹²³⁴-⁹]+")
_WHOLE_TOKEN = re.compile(rf"(?<![^\W_])(?!(?<=[0-9]\.)[0-9])(?:{_TOKEN.pattern})")  # not the second 3 of 3.3


def index_words(text: str) -> list[str]:
    """Stemmed, in lower case, without stop words."""
    return ANALYZER.analyze(indexable(text))


def indexable(text: str) -> str:
    return text if text.isascii() else _RAISED_DIGIT.sub(" ", text)


def placed_words(text: str) -> list[tuple[int, str]]:
    """With their positions, in which a stop word leaves a gap."""
    return [(token.position, token.text) for token in ANALYZER.pre_tokenize(indexable(text)).tokens]


def spaced_words(text: str) -> str:
    """For an index that only splits at spaces. Each word that is left out is a `_`, which keeps the others' places."""
    return " ".join([_term(token) or "_" for token in _SPLITTER.analyze(indexable(text))])


def terms_of(text: str) -> Iterator[str]:
    """As `index_words`, but a decimal number stays whole."""
    return filter(None, map(_term, _TOKEN.findall(text)))


def matching_spans(terms: Collection[str], text: str) -> list[tuple[int, int]]:
    """Only the words that begin as a term does are stemmed; a stem may differ from its word in the last letter."""
    folded = (
        text.lower() if text.isascii() else _ACCENTED.sub(lambda letter: normalize("NFD", letter[0])[0], text).lower()
    )
    spans = set()
    for term in terms:
        opening, at = term[:-1] if len(term) > 3 else term, -1
        while (at := folded.find(opening, at + 1)) >= 0:
            if (word := _WHOLE_TOKEN.match(text, at)) and _term(word[0]) == term:
                spans.add(word.span())
    return sorted(spans)


@lru_cache(1 << 17)
def _term(token: str) -> str:
    return token if "." in token else "".join(ANALYZER.analyze(token))


def densest(spans: Sequence[tuple[int, int]], text: str, width: int = 240) -> int:
    """The start of the span from which the most different words follow within `width` characters."""
    words = [text[start:end].lower() for start, end in spans]
    starts = [start for start, _ in spans]
    varieties = [len(set(words[at : bisect_left(starts, start + width)])) for at, start in enumerate(starts)]
    return starts[varieties.index(max(varieties))] if spans else 0
