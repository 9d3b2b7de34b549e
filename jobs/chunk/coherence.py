"""Where a section's subject changes, as the vectors of neighbouring sentences show."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from inference.encoder import open_encoder
from jobs.chunk.units import Unit
from schemas.settings import Settings

SHORTEST = 0.5  # of the target: a chunk that a change of subject may end
_SHORTEST_REST = 0.25

# From a section's units and its target to the offsets of those that begin another subject.
Shifts = Callable[[Sequence[Unit], int], set[int]]


def subject_shifts(text: str, settings: Settings, alive: Callable[[], None]) -> Shifts:
    encoder, chunking = open_encoder(settings.encoder), settings.chunking

    def shifts(units: Sequence[Unit], target: int) -> set[int]:
        seams = [(text[a.start : a.end], text[b.start : b.end], b) for a, b in _seams(text, units, target)]
        encode = encoder.prepare(words for before, after, _ in seams for words in (before, after))
        found = set()
        for before, after, unit in seams:
            least = chunking.list_cosine if unit.block.block_type == "list_item" else chunking.prose_cosine
            if encode(before) @ encode(after) < least:
                found.add(unit.start)
            alive()
        return found

    return shifts


def _seams(text: str, units: Sequence[Unit], target: int) -> Iterator[tuple[Unit, Unit]]:
    """The neighbours that a cut could part. No others are encoded, and most sections have none."""
    if any(unit.block.table_id or "/analyses/" in unit.block.locator for unit in units):
        return  # an outcome stays with its table and its analyses
    total = sum(unit.tokens for unit in units)
    for (before, after), tokens in zip(pairwise(units), accumulate(unit.tokens for unit in units), strict=False):
        has_room = tokens >= SHORTEST * target and total - tokens >= _SHORTEST_REST * target
        # Not a list from the words that lead into it.
        is_like = before.block.block_type == after.block.block_type and text[before.end - 1] != ":"
        if has_room and is_like and after.block.block_type in ("paragraph", "list_item"):
            yield before, after
