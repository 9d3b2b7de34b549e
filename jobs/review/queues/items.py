"""A queue and its items."""

from collections.abc import Sequence

from msgspec import Struct

from jobs.review.finding import Address


class Item(Struct, frozen=True):
    fact_view: str
    fact_id: str
    doc_id: str
    words: str
    reason: str
    against: Sequence[Address] = ()  # of a conflict, what the other sources say

    @property
    def address(self) -> Address:
        return Address(self.fact_view, self.fact_id, self.doc_id)


class Queue(Struct):
    name: str
    waiting: int
    items: list[Item]  # the first of them
