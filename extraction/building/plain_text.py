"""Plain text to paragraphs and lists."""

import re

from extraction.building.builder import DocumentBuilder
from extraction.canonical import canonical
from schemas.documents import BlockType

_LIST_ITEM = re.compile(r"(?P<indent>\s*)(?:[*•●▪·]\s+|-\s+(?![0-9.])|(?P<numbered>(?=[0-9]{1,3}[.)]\s)))")


def add_plain_text(builder: DocumentBuilder, text: str, locator: str | None = None, wrapped: bool = True) -> None:
    """Paragraphs and nested lists. With `wrapped`, a line break inside a paragraph does not end it."""
    block: tuple[BlockType, int, int] = ("paragraph", 0, 1)
    lines: list[str] = []
    indents: list[int] = []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        item = _LIST_ITEM.match(line)
        continues = lines and not item and line.strip() and (wrapped or line[0].isspace())
        if not continues:
            builder.add(block[0], "\n".join(lines), locator or f"line {block[2]}", block[1])
            lines = []
            if item:
                indent = len(item["indent"])
                indents = [outer for outer in indents if outer < indent] + [indent]
                block, line = ("list_item", len(indents), number), line[item.end() :]
            elif indents and line.startswith(" ") and line.strip():
                block = ("list_item", len(indents) + 1, number)  # an item's own further paragraph
            elif line.strip():
                block, indents = ("paragraph", 0, number), []
        if line := canonical(line):
            lines.append(line)
