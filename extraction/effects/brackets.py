"""Which bracket each character of a sentence stands in."""

import re
from bisect import bisect_right

_MARK = re.compile(r"[(\[\])]")


class Brackets:
    def __init__(self, text: str) -> None:
        self._text = text
        self._places = [-1]
        self._outermost: list[int | None] = [None]  # from each place on
        self._depths = [0]
        self._closes: dict[int, int] = {}
        opened: list[int] = []
        for mark in _MARK.finditer(text):
            if mark[0] in "([":
                opened.append(mark.start())
            elif opened:
                self._closes[opened.pop()] = mark.end()
            self._places.append(mark.start() + (mark[0] in ")]"))
            self._outermost.append(opened[0] if opened else None)
            self._depths.append(len(opened))

    def depth(self, at: int) -> int:
        return self._depths[bisect_right(self._places, at) - 1]

    def around(self, at: int) -> tuple[int, int] | None:
        """The outermost bracket that holds a place, with its marks."""
        start = self._outermost[bisect_right(self._places, at) - 1]
        return None if start is None else (start, self._closes.get(start, len(self._text)))

    def blanked(self) -> str:
        """The sentence with spaces in place of all that is in brackets."""
        if not any(self._depths):
            return self._text
        edges = [0, *self._places[1:], len(self._text)]
        return "".join(
            " " * (end - start) if depth else self._text[start:end]
            for start, end, depth in zip(edges, edges[1:], self._depths, strict=False)
        )
