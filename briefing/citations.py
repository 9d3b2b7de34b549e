"""Statements from one document, each checked against its text as it is cited."""

from bisect import bisect_right
from typing import Any

from briefing.dossier import Statement
from retrieval.snapshot import Snapshot
from schemas.documents import CELL_SEPARATOR
from schemas.errors import MedkgError


class Citations:
    def __init__(self, snapshot: Snapshot, doc_id: str) -> None:
        self._doc_id = doc_id
        self._text = snapshot.text(doc_id)
        self._blocks = snapshot.rows("blocks", doc_id=doc_id)

    def of_fact(self, row: dict[str, Any]) -> Statement:
        """Adds the path, and for a table's row the header and denominators that say what its cells are."""
        if self._text[row["start_char"] : row["end_char"]] != row["quote"]:
            raise MedkgError(f"a quote from {self._doc_id} does not match its text; run `med verify`")
        block = self._blocks[bisect_right(self._blocks, row["start_char"], key=lambda block: block["start_char"]) - 1]
        above = self._text[block["start_char"] : row["start_char"]].split("\n")[:-1]
        counted = f"{row.get('units_analyzed_type') or 'Participants'} analyzed"
        denominators = (counted, f"{counted}: {row.get('class')}")
        header = above[: block["header_rows"]] + [
            line for line in above if line.partition(CELL_SEPARATOR)[0] in denominators
        ]
        return row | {"path": block["path"], "header": "\n".join(header) or None}

    def of_block(self, locator_end: str, **columns: object) -> Statement | None:
        for block in self._blocks:
            if block["locator"].endswith(locator_end):
                span = {name: block[name] for name in ("doc_id", "start_char", "end_char", "path")}
                return columns | span | {"quote": self._text[block["start_char"] : block["end_char"]], "header": None}
        return None
