"""From a place in a study's results to the words that the parser wrote for it."""

from collections.abc import Sequence

from extraction.reading import Provenance
from schemas.documents import Block
from schemas.identity import digest


class Quotes:
    def __init__(self, study_id: str, root: str, blocks: Sequence[Block]) -> None:
        self.study_id = study_id
        self._root = root
        self._spans: dict[str, tuple[int, str]] = {}
        for block in blocks:
            self._spans[block.locator] = block.start_char, block.text
            start = block.start_char
            for locator, line in zip(block.row_locators, block.text.split("\n"), strict=False):
                self._spans[locator] = start, line
                start += len(line) + 1

    def cite(self, row: str, within: str, *says: object) -> Provenance:
        """`row` points below `resultsSection` to a block or a table row, and `within` on from there to the fact."""
        start, quote = self._spans[self._root + row]
        return {
            "fact_id": digest(self.study_id, row + within, *says),
            "study_id": self.study_id,
            "start_char": start,
            "end_char": start + len(quote),
            "quote": quote,
            "locator": self._root + row + within,
        }
