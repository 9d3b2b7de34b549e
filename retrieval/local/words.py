"""The word indexes in tantivy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import cast

import tantivy
from tantivy import FieldType, Occur, Query

from retrieval.lexical import (
    KEY_FIELDS,
    WORD_FIELDS,
    Best,
    Condition,
    Entry,
    Keys,
    Match,
    Phrase,
    Term,
    Years,
    index_key,
    is_phrase,
    phrase_terms,
)
from retrieval.words import ANALYZER, index_words, indexable, placed_words

_KEY_ANALYZER = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).build()
_WRITER_BYTES = 128_000_000


class LexicalWriter:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def add(self, entry: Entry) -> None:
        document = tantivy.Document()
        document.add_text("doc_id", entry.doc_id)
        for name, text in entry.words.items():
            if text:
                document.add_text(name, indexable(text))
        for name, held in entry.keys.items():
            document.add_text(name, index_key(name, "\n".join(held)))
        for name, number in (("number", entry.number), ("year", entry.year)):
            if number is not None:
                document.add_integer(name, number)
        self._writer.add_document(document)


@contextmanager
def write_index(folder: Path, removed: Iterable[str] = ()) -> Iterator[LexicalWriter]:
    """Adds to the index in `folder`, or makes one there."""
    schema = tantivy.SchemaBuilder().add_text_field("doc_id", stored=True, tokenizer_name="raw", index_option="basic")
    for name in ("number", "year"):
        schema.add_integer_field(name, fast=True)
    for name in WORD_FIELDS:
        schema.add_text_field(name, tokenizer_name="medical")
    for name in KEY_FIELDS:
        schema.add_text_field(name, tokenizer_name="keys", index_option="freq")
    folder.mkdir(exist_ok=True)
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("medical", ANALYZER)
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
        self._frequency = cache(lambda field: lru_cache(1 << 16)(partial(self._searcher.doc_freq, field)))
        self._scored = lru_cache(1 << 13)(self._query)  # queries share words, and each word is a query of every field
        self._required = lru_cache(64)(self._clause)  # a query searches many times under the same conditions

    def frequency(self, field: str) -> Callable[[str], int]:
        return self._frequency(field)

    def best(self, match: Match, conditions: Sequence[Condition], limit: int) -> tuple[list[int], list[float]]:
        hits = self._searcher.search(self._meeting(self._query(match), conditions), limit, count=False).hits
        return self._numbers(hits), [score for score, _ in hits]

    def passing(self, conditions: Sequence[Condition], limit: int | None = None) -> list[int]:
        query = self._meeting(Query.all_query(), conditions)
        return self._numbers(self._searcher.search(query, limit or self.size or 1, count=False).hits)

    def with_all(self, text: str, field: str) -> list[str]:
        clauses = [(Occur.Must, self._term(field, word)) for word in index_words(text)]
        hits = self._searcher.search(Query.boolean_query(clauses), self.size or 1, count=False).hits
        return sorted({self._searcher.doc(address)["doc_id"][0] for _, address in hits})

    def _query(self, match: Match) -> Query:
        if isinstance(match, Term):
            return Query.boost_query(self._term(match.field, match.text), match.weight)
        # A term that no chunk has would only cost time.
        present = (
            part
            for part in match.parts
            if not isinstance(part, Term)
            or (part.field in WORD_FIELDS and not part.text.isalnum())
            or self._frequency(part.field)(index_key(part.field, part.text))
        )
        parts = [self._query(part) if isinstance(part, Term) else self._scored(part) for part in present]
        if len(parts) == 1:
            return parts[0]
        if isinstance(match, Best):
            return Query.disjunction_max_query(parts, match.share)
        return Query.boolean_query([(Occur.Should, part) for part in parts])

    def _term(self, field: str, term: str) -> Query:
        if is_phrase(field, term):
            return Query.phrase_query(self._schema, field, list(placed_words(term)))
        return Query.term_query(self._schema, field, index_key(field, term), "freq")

    def _meeting(self, scored: Query, conditions: Sequence[Condition]) -> Query:
        return Query.boolean_query([(Occur.Must, scored), *map(self._required, conditions)]) if conditions else scored

    def _clause(self, condition: Condition) -> tuple[Occur, Query]:
        occur = Occur.MustNot if isinstance(condition, Keys) and condition.absent else Occur.Must
        return occur, Query.const_score_query(self._condition(condition), 0.0)

    def _condition(self, condition: Condition) -> Query:
        match condition:
            case Years(first, last):
                return Query.range_query(self._schema, "year", FieldType.Integer, first, last)
            case Keys(fields, keys):
                # Not a `term_set_query`, which compiles an automaton in every search, for 0.2 ms.
                choices = [
                    Query.term_query(self._schema, field, index_key(field, key), "basic")
                    for field in fields
                    for key in keys
                ]
            case Phrase():
                choices = [self._term(term.field, term.text) for term in phrase_terms(condition)]
        return Query.boolean_query([(Occur.Should, choice) for choice in choices])

    def _numbers(self, hits: list[tuple[float, tantivy.DocAddress]]) -> list[int]:
        return cast(list[int], self._searcher.fast_field_values("number", [address for _, address in hits]))
