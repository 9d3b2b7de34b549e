"""BM25 over chunks, and the index of the names by which a trial is known. A query is words, never syntax."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import tantivy
from tantivy import Filter, Occur, Query

_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(64))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stopword("english"))
    .filter(Filter.stemmer("english"))
    .build()
)
CHUNK_FIELDS = {"text": 1.0, "title": 0.5, "path": 0.5, "header": 0.5, "facets": 0.3}  # weights
TRIAL_FIELDS = ("names",)
# The tokenizer takes a raised digit for part of a word, and would index 10⁹ as 109.
_RAISED_DIGIT = re.compile("[⁰¹²³⁴-⁹]")
_DECIMAL = re.compile(r"([0-9]+)\.([0-9]+)")
_WRITER_BYTES = 128_000_000


def index_words(text: str) -> list[str]:
    """Stemmed, in lower case, without stop words."""
    return _ANALYZER.analyze(_indexable(text))


def _indexable(text: str) -> str:
    return text if text.isascii() else _RAISED_DIGIT.sub(" ", text)


class LexicalWriter:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def add(self, number: int, fields: Mapping[str, str | None]) -> None:
        document = tantivy.Document()
        document.add_unsigned("number", number)
        for name, text in fields.items():
            if text:
                document.add_text(name, _indexable(text))
        self._writer.add_document(document)


@contextmanager
def write_index(folder: Path, fields: Iterable[str]) -> Iterator[LexicalWriter]:
    schema = tantivy.SchemaBuilder().add_unsigned_field("number", fast=True)
    for name in fields:
        schema.add_text_field(name, tokenizer_name="medical")
    folder.mkdir()
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("medical", _ANALYZER)
    # One thread keeps documents in order, which settles ties the same way in every build.
    writer = index.writer(_WRITER_BYTES, num_threads=1)
    yield LexicalWriter(writer)
    writer.commit()
    writer.wait_merging_threads()


class LexicalIndex:
    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()
        self.size = self._searcher.num_docs

    def best(self, text: str, weights: Mapping[str, float], limit: int) -> dict[int, float]:
        """Scores of the entries that best match any of the words. A decimal number must match whole."""
        words = dict.fromkeys(index_words(_DECIMAL.sub(" ", text)))
        clauses = []
        for field, weight in weights.items():
            queries = [Query.term_query(self._schema, field, word, "freq") for word in words]
            queries += [Query.phrase_query(self._schema, field, list(number)) for number in _DECIMAL.findall(text)]
            clauses += [(Occur.Should, Query.boost_query(query, weight)) for query in queries]
        return self._run(clauses, limit)

    def with_all(self, text: str, field: str) -> list[int]:
        clauses = [(Occur.Must, Query.term_query(self._schema, field, word, "basic")) for word in index_words(text)]
        return sorted(self._run(clauses, self.size))

    def _run(self, clauses: list[tuple[Occur, Query]], limit: int) -> dict[int, float]:
        if not clauses or not limit:
            return {}
        hits = self._searcher.search(Query.boolean_query(clauses), limit, count=False).hits
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        return {int(number or 0): score for number, (score, _) in zip(numbers, hits, strict=True)}


def matching_spans(query: str, text: str) -> list[tuple[int, int]]:
    """Where the query's words stand in `text`, in any of their forms."""
    words, numbers = set(index_words(_DECIMAL.sub(" ", query))), set(_DECIMAL.findall(query))
    tokens = _ANALYZER.pre_tokenize(_indexable(text)).tokens
    spans = [(token.char_offset_from, token.char_offset_to) for token in tokens if token.text in words]
    decimals = [found.span() for found in _DECIMAL.finditer(text) if found.groups() in numbers]
    return sorted(
        decimals + [span for span in spans if not any(start < span[1] and span[0] < end for start, end in decimals)]
    )
