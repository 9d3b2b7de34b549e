"""The text that a model is shown, and the finding of the words that it points at."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct

from extraction.effects.notation import plain
from extraction.patterns import Span
from extraction.reading import Provenance, Reading
from schemas.documents import Block, Chunk
from schemas.facts import Fact
from schemas.identity import digest

Claim = TypeVar("Claim")
Row = TypeVar("Row", bound=Fact)
Words = Annotated[str, Meta(max_length=200)]
Quote = Annotated[str, Meta(max_length=1000)]
Number = Annotated[str, Meta(max_length=24)]
Refused = Literal["quotes", "numbers", "names", "codes"]

_IN_A_WORD = re.compile(r"(?<=[^\W_])(?=[^\W_])|(?<=[0-9])(?=[.,][0-9])|(?<=[0-9][.,])(?=[0-9])")
_LETTER = re.compile(r"[^\W\d_]")


class Shape(Struct, forbid_unknown_fields=True):
    pass


class Pointer(Shape):
    words: Words
    quote: Quote


class Refusal(Struct):
    what: Refused


class UnsupportedError(Exception):
    """The document does not bear out what the model claims."""

    def __init__(self, what: Refused) -> None:
        self.refusal = Refusal(what)


def checked(check: Callable[[Claim], Sequence[Struct]], claims: Sequence[Claim]) -> list[Struct]:
    """The rows of each claim, or a refusal in their place."""
    rows: list[Struct] = []
    for claim in claims:
        try:
            rows += check(claim)
        except UnsupportedError as error:
            rows.append(error.refusal)
    return rows


class ModelReading(Reading):
    """Its ids are never a grammar's, and are not numbered, since replies come in any order."""

    def cite(self, block: Block, start: int, end: int, *says: object) -> Provenance:
        cited = super().cite(block, start, end)
        cited["fact_id"] = digest(self.document.doc_id, block.locator, "model", *says)
        return cited

    def block_at(self, offset: int) -> Block:
        return self.blocks[max(0, bisect_right(self.blocks, offset, key=lambda block: block.start_char) - 1)]

    def statements(self, block: Block) -> list[Span]:
        """Its sentences, or a table's rows."""
        if block.block_type != "table":
            return [(sentence.start, sentence.end) for sentence in self.sentences(block)]
        return [(block.start_char + row.start(), block.start_char + row.end()) for row in re.finditer(".+", block.text)]


class Passage:
    """A chunk; if it continues a table, under that table's caption and header."""

    def __init__(self, reading: ModelReading, chunk: Chunk, since: int) -> None:
        """Chunks overlap. What begins before `since` is the earlier one's to ask about."""
        self.reading, self.section = reading, chunk.path
        self.own = max(since, chunk.start_char), chunk.end_char
        self._spans = [*self._table_head(chunk), (chunk.start_char, chunk.end_char)]
        self.text = "\n".join(map(self.words, self._spans))

    def shown(self, **further: object) -> dict[str, object]:
        return {"section": self.section, "passage": self.text} | further

    def words(self, span: Span) -> str:
        return self.reading.document.text[span[0] : span[1]]

    def owns(self, offset: int) -> bool:
        return self.own[0] <= offset < self.own[1]

    def held(self, facts: Sequence[Row]) -> list[Row]:
        """Those whose quotes reach into the chunk."""
        start, end = self._spans[-1]
        return [fact for fact in facts if fact.start_char < end and start < fact.end_char]

    def statements(self) -> Iterator[tuple[Block, Span]]:
        first, last = (bisect_right(self.reading.blocks, at, key=lambda block: block.start_char) for at in self.own)
        for block in self.reading.blocks[max(0, first - 1) : last]:
            yield from ((block, span) for span in self.reading.statements(block) if self.owns(span[0]))

    def quoted(self, quote: str) -> Span:
        """Where it stands: exactly once, and not as part of a word or number."""
        found = [place for span in self._spans for place in self._places(quote, span)]
        if len(found) != 1 or not self._is_whole(found[0]):
            raise UnsupportedError("quotes")
        return found[0]

    def find(self, words: str, within: Span | None = None) -> Span:
        """Where they first stand whole."""
        places = (place for span in ([within] if within else self._spans) for place in self._places(words, span))
        if not (found := next(filter(self._is_whole, places), None)):
            raise UnsupportedError("names")
        return found

    def named(self, pointer: Pointer) -> Span:
        span = self.find(pointer.words, self.quoted(pointer.quote))
        if not _LETTER.search(words := self.words(span)) or "\n" in words or " | " in words:
            raise UnsupportedError("names")
        return span

    def _places(self, words: str, within: Span) -> Iterator[Span]:
        """A model rarely copies the kind of a dash or space, so any will do. What is stored is the document's."""
        wanted, text, at = plain(words).strip(), plain(self.words(within)), -1
        while wanted and (at := text.find(wanted, at + 1)) >= 0:
            yield within[0] + at, within[0] + at + len(wanted)

    def _is_whole(self, span: Span) -> bool:
        margin = min(2, span[0])
        text = plain(self.words((span[0] - margin, span[1] + 2)))
        return not any(_IN_A_WORD.match(text, edge) for edge in (margin, margin + span[1] - span[0]))

    def _table_head(self, chunk: Chunk) -> list[Span]:
        table_id = self.reading.block_at(chunk.start_char).table_id if chunk.header else None
        head = []
        for table in (table for table in self.reading.tables if table.block.table_id == table_id):
            if table.caption:
                head.append((table.caption.start_char, table.caption.end_char))
            head += self.reading.statements(table.block)[: table.header_rows]
        return [span for span in head if span[1] <= chunk.start_char]
