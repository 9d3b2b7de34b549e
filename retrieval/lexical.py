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
_KEY_ANALYZER = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).build()
WORD_FIELDS = ("text", "rows", "title", "path", "facets", "names")
# The concepts that a chunk names, as often as it does; those and all above them; the same for its document's subject.
_KEY_FIELDS = ("concepts", "classes", "subjects", "tags")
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

    def add(
        self, doc_id: str, words: Mapping[str, str | None], keys: Mapping[str, Iterable[str]], **numbers: int | None
    ) -> None:
        document = tantivy.Document()
        document.add_text("doc_id", doc_id)
        for name, text in words.items():
            if text:
                document.add_text(name, _indexable(text))
        for name, held in keys.items():
            document.add_text(name, " ".join(map(_key, held)))
        for name, number in numbers.items():
            if number is not None:
                document.add_integer(name, number)
        self._writer.add_document(document)


def _key(text: str) -> str:
    return text.replace(" ", "_")


@contextmanager
def write_index(folder: Path, removed: Iterable[str] = ()) -> Iterator[LexicalWriter]:
    """Adds to the index in `folder`, or makes one there."""
    schema = tantivy.SchemaBuilder().add_text_field("doc_id", stored=True, tokenizer_name="raw", index_option="basic")
    for name in ("number", "year"):
        schema.add_integer_field(name, fast=True)
    for name in WORD_FIELDS:
        schema.add_text_field(name, tokenizer_name="medical")
    for name in _KEY_FIELDS:
        schema.add_text_field(name, tokenizer_name="keys", index_option="freq")
    folder.mkdir(exist_ok=True)
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("medical", _ANALYZER)
    index.register_tokenizer("keys", _KEY_ANALYZER)
    # One thread keeps documents in order, which settles ties the same way in every build.
    writer = index.writer(_WRITER_BYTES, num_threads=1)
    for doc_id in removed:
        writer.delete_documents_by_term("doc_id", doc_id)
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

    def with_all(self, text: str, field: str) -> list[str]:
        """The documents that have every word."""
        clauses = [(Occur.Must, Query.term_query(self._schema, field, word, "basic")) for word in index_words(text)]
        hits = self._searcher.search(Query.boolean_query(clauses), self.size or 1, count=False).hits
        return sorted({self._searcher.doc(address)["doc_id"][0] for _, address in hits})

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
