"""The depth of a list's items, from their markers and indents."""

from typing import NamedTuple

from msgspec import structs

from jobs.pdf.layout import MARKER, Item, Piece

# In thousandths of the page.
_SAME_INDENT = 9
_OTHER_COLUMN = 200


class _Level(NamedTuple):
    style: str
    left: int
    page: int


class Lists:
    """Follows one section's items in order."""

    def __init__(self) -> None:
        self._levels: list[_Level] = []
        self._last = ""

    def place(self, item: Item) -> tuple[int, list[Piece]]:
        """Its depth, 0 outside a list, and its pieces without a bullet. Numbers stay, since text cites them."""
        first, levels = item.pieces[0], self._levels
        if item.kind == "paragraph":
            # An item's own further paragraph is indented as its text is.
            outer = [level for level in levels if _SAME_INDENT < first.left - level.left < _OTHER_COLUMN]
            is_flush = all(piece.left >= first.left - 2 for piece in item.pieces if piece.page == first.page)
            self._levels = outer if is_flush and item.size else []
            return len(self._levels) + 1 if self._levels else 0, item.pieces
        if item.kind != "list_item":
            return 0, item.pieces
        marker = MARKER.match(item.text)
        style = "1" if not marker else marker["bullet"].strip() if marker["bullet"] else self._numbering(marker[0])
        self._enter(_Level(style, first.left, first.page))
        if not marker or not marker["bullet"]:
            return len(self._levels), item.pieces
        return len(self._levels), [structs.replace(first, text=first.text.lstrip()[1:]), *item.pieces[1:]]

    def _numbering(self, marker: str) -> str:
        name = marker.strip("()[]. ")
        styles = [level.style for level in self._levels]
        # After "h." comes the letter i.
        is_roman = name.strip("ivx") == "" and (len(name) > 1 or "i" in styles or (name == "i" and self._last != "h"))
        self._last = name
        return "1" if name.isdigit() else "i" if is_roman else "A" if name.isupper() else "a"

    def _enter(self, new: _Level) -> None:
        levels = self._levels
        for depth, level in reversed(list(enumerate(levels))):
            shift = new.left - level.left
            # Margins differ between columns, and between left and right pages.
            has_moved = abs(shift) > _OTHER_COLUMN or (level.page != new.page and level.style.isalnum())
            if level.style == new.style and (abs(shift) <= _SAME_INDENT + 6 * level.style.isalnum() or has_moved):
                levels[depth:] = [new]
                return
        while levels and _SAME_INDENT < levels[-1].left - new.left < _OTHER_COLUMN:
            levels.pop()
        if levels and abs(levels[-1].left - new.left) <= _SAME_INDENT and not levels[-1].style.isalnum():
            levels.pop()
        levels.append(new)
