"""A stretch of a document's text as HTML, with some spans of it marked."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

from markupsafe import Markup, escape

from api.workspace.addresses import QUOTE_ANCHOR


class Marker:
    """Offsets are the document's. A Python string counts code points as they do, so no browser need count."""

    def __init__(self, text: str, offset: int, spans: Sequence[tuple[int, int]] = (), anchored: bool = False) -> None:
        self._text, self._offset, self._spans = text, offset, sorted(spans)
        self._anchor = f' id="{QUOTE_ANCHOR}" tabindex="-1" autofocus' if anchored else ""

    def text(self, start: int, end: int) -> str:
        return self._text[start - self._offset : end - self._offset]

    def marks(self, start: int, end: int) -> list[tuple[int, int]]:
        clipped = []
        for first, last in self._spans[bisect_right(self._spans, start, key=itemgetter(1)) :]:
            if first >= end:
                break
            if (first := max(first, start)) < (last := min(last, end)):
                clipped.append((first, last))
                start = last
        return clipped

    def html(self, start: int, end: int) -> Markup:
        pieces: list[str] = []
        for first, last in self.marks(start, end):
            pieces += (
                escape(self.text(start, first)),
                f"<mark{self._anchor}>",
                escape(self.text(first, last)),
                "</mark>",
            )
            start, self._anchor = last, ""
        return Markup("".join([*pieces, escape(self.text(start, end))]))
