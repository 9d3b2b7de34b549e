"""The quotes that a page cites, numbered in its order, and where each source is on the web."""

from typing import NamedTuple

from briefing.citations import Passage, Source, Statement, passage_key
from briefing.dossier import Dossier


class Quote(NamedTuple):
    number: int
    statement: Statement
    passage: Passage
    source: Source


class Quotes:
    """The cells of one row share a quote."""

    def __init__(self, dossier: Dossier) -> None:
        self._dossier = dossier
        self._urls = {each.doc_id: each.url for each in dossier.coverage.sources}
        self._urls |= {doc_id: source.url for doc_id, source in dossier.sources.items()}
        self._cited: dict[str, Quote] = {}

    @property
    def cited(self) -> list[Quote]:
        return list(self._cited.values())

    def number(self, statement: Statement) -> int:
        if (key := passage_key(statement)) not in self._cited:
            source = self._dossier.sources[statement["doc_id"]]
            self._cited[key] = Quote(len(self._cited) + 1, statement, self._dossier.passages[key], source)
        return self._cited[key].number

    def url(self, doc_id: str) -> str | None:
        """A record may state any address, and only the web's is safe to link to."""
        url = self._urls.get(doc_id)
        return url if url and url.startswith(("https://", "http://")) else None
