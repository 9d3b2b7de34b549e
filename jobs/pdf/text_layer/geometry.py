"""Rectangles in points, with the text upright and y growing downwards."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol


class Placed(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def right(self) -> float: ...
    @property
    def bottom(self) -> float: ...


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, inner: Placed) -> bool:
        """Its centre."""
        x, y = (inner.left + inner.right) / 2, (inner.top + inner.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def grown(self, by: float) -> "Rect":
        return Rect(self.left - by, self.top - by, self.right + by, self.bottom + by)


def around(parts: Iterable[Placed]) -> Rect:
    lefts, tops, rights, bottoms = zip(*((p.left, p.top, p.right, p.bottom) for p in parts), strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


def shared_width(one: Placed, other: Placed) -> float:
    """Negative for a gap."""
    return min(one.right, other.right) - max(one.left, other.left)


def shared_height(one: Placed, other: Placed) -> float:
    return min(one.bottom, other.bottom) - max(one.top, other.top)


def meet(one: Placed, other: Placed, within: float = 0) -> bool:
    return shared_width(one, other) >= -within and shared_height(one, other) >= -within


def turned(box: Placed, quarters: int) -> Rect:
    """About the origin, clockwise."""
    left, top, right, bottom = box.left, box.top, box.right, box.bottom
    for _ in range(quarters % 4):
        left, top, right, bottom = -bottom, left, -top, right
    return Rect(left, top, right, bottom)
