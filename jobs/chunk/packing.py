"""Packs a document's units into chunks, cutting at its clinical boundaries."""

from collections.abc import Iterator, Sequence

from jobs.chunk.coherence import SHORTEST, Shifts
from jobs.chunk.units import Unit, units
from schemas.documents import PATH_SEPARATOR, Block, Chunk, Document
from schemas.identity import digest

_ARTICLE_TOKENS = 600
_LABEL_TOKENS = 450
_REGISTRY_TOKENS = {"Eligibility": 300, "Results": 600, "Adverse events": 600}
_REGISTRY_OTHER_TOKENS = 400
_SLACK = 1.15  # a chunk may run this far over its target
_OVERLAP = 0.15  # of the target: the sentences repeated after a cut in prose
_OPENERS = ("title", "heading", "caption")  # never the last thing in a chunk, if there is more to come


def chunk_document(document: Document, blocks: Sequence[Block], shifts: Shifts | None = None) -> list[Chunk]:
    headers = _table_headers(blocks)
    chunks = []
    for section in _sections(blocks, tables_stand_alone=document.source != "ctgov"):
        for packed in _pack(section, _target(document, section[-1].path), shifts):
            first, start, end = packed[0].block, packed[0].start, packed[-1].end
            text = document.text[start:end]
            continues_table = first.block_type == "footnote" or (
                first.block_type == "table" and start > first.start_char
            )
            chunks.append(
                Chunk(
                    chunk_id=digest(document.doc_id, start, text),
                    path=_shared_path([unit.block for unit in packed]),
                    start_char=start,
                    end_char=end,
                    text=text,
                    tokens=sum(unit.tokens for unit in packed),
                    header=headers.get(first.table_id) if continues_table else None,
                )
            )
    return chunks


def _target(document: Document, path: str) -> int:
    if document.source == "ctgov":
        return _REGISTRY_TOKENS.get(path.partition(PATH_SEPARATOR)[0], _REGISTRY_OTHER_TOKENS)
    return _LABEL_TOKENS if document.is_label else _ARTICLE_TOKENS


def _sections(blocks: Sequence[Block], tables_stand_alone: bool) -> Iterator[list[Block]]:
    """A heading starts one, and so does a table, except in a registry outcome: there it stays with its analyses."""
    section: list[Block] = []
    last_key, has_content = None, False
    for block in blocks:
        # An abstract is one passage, whatever its labels.
        path = "Abstract" if block.path.startswith(f"Abstract{PATH_SEPARATOR}") else block.path
        key = path, block.section_code, block.table_id if tables_stand_alone else None
        if key != last_key and has_content:
            yield section
            section, has_content = [], False
        section.append(block)
        last_key, has_content = key, has_content or block.block_type not in ("title", "heading")
    if section:
        yield section


def _pack(section: Sequence[Block], target: int, shifts: Shifts | None) -> Iterator[list[Unit]]:
    packed: list[Unit] = []
    tokens, has_content = 0, False
    pieces = list(units(section, target))
    new_subjects = shifts(pieces, target) if shifts else ()
    for unit in pieces:
        # A table's notes give its denominators, so they stay with its last rows if they can.
        room = target * (2 if unit.block.block_type == "footnote" and unit.block.table_id else _SLACK)
        if unit.start in new_subjects and tokens >= SHORTEST * target:
            yield packed  # with no overlap, which would only be of the other subject
            packed, tokens, has_content = [], 0, False
        elif tokens + unit.tokens > room and (has_content or tokens > room):
            openers = _trailing_openers(packed) if has_content else []
            yield packed[: len(packed) - len(openers)]
            packed = openers or (_overlap(packed, target) if unit.is_sentence else [])
            tokens, has_content = sum(kept.tokens for kept in packed), False
        packed.append(unit)
        tokens += unit.tokens
        has_content = has_content or unit.block.block_type not in _OPENERS
    if packed:
        yield packed


def _trailing_openers(packed: list[Unit]) -> list[Unit]:
    count = next(index for index, unit in enumerate(reversed(packed)) if unit.block.block_type not in _OPENERS)
    return packed[len(packed) - count :]


def _overlap(packed: list[Unit], target: int) -> list[Unit]:
    carried: list[Unit] = []
    for unit in reversed(packed[1:]):
        if not unit.is_sentence or sum(kept.tokens for kept in carried) + unit.tokens > _OVERLAP * target:
            break
        carried.insert(0, unit)
    return carried


def _shared_path(blocks: list[Block]) -> str:
    """Titles and headings lead into what follows, and don't widen its path."""
    paths = [block.path for block in blocks if block.block_type not in ("title", "heading")] or [blocks[-1].path]
    return paths[0] if paths[0] == paths[-1] else paths[0].partition(PATH_SEPARATOR)[0]


def _table_headers(blocks: Sequence[Block]) -> dict[str | None, str]:
    """Where a table marks no header, its first row is the best there is."""
    lines: dict[str | None, list[str]] = {}
    for block in blocks:
        if block.table_id and block.block_type == "caption":
            lines.setdefault(block.table_id, []).append(block.text)
        elif block.block_type == "table":
            rows = block.header_rows or 1
            lines.setdefault(block.table_id, []).extend(block.text.split("\n", rows)[:rows])
    return {table_id: "\n".join(header) for table_id, header in lines.items()}
