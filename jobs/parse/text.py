"""Plain text, Markdown, and JSON Lines with `_id`, `text` and `title`."""

import re
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from extraction.building.builder import DocumentBuilder
from extraction.building.grid import lay_out
from extraction.building.plain_text import add_plain_text
from extraction.canonical import canonical, raise_text
from schemas.documents import Document
from schemas.errors import BadInputError
from schemas.identity import digest
from schemas.ledger import RawRecord
from schemas.limits import MARKDOWN_DEPTH

if TYPE_CHECKING:
    from markdown_it.token import Token

_HTML_SUPERSCRIPT = re.compile(r"<sup>([^<]*)</sup>", re.IGNORECASE)
_HTML_TAG = re.compile(
    r"</?(?:(?P<inline>[abiu]|em|strong|span|sub)|[a-z][a-z0-9]*)(?:\s[^<>=]*+=[^<>]*+)?\s*+/?>", re.IGNORECASE
)


class _TextRecord(Struct):
    text: str
    underscore_id: str | int | None = msgspec.field(default=None, name="_id")
    id: str | int | None = None
    title: str | None = None


def parse_text(raw: RawRecord) -> DocumentBuilder:
    builder = DocumentBuilder(_file_document(raw))
    add_plain_text(builder, _decode(raw))
    return _named_after_file(builder)


def parse_json_text(raw: RawRecord) -> DocumentBuilder:
    try:
        record = msgspec.json.decode(raw.content, type=_TextRecord)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInputError(f"not a text record: {error}") from error
    source_id = record.id if record.underscore_id is None else record.underscore_id
    if source_id in (None, ""):
        raise BadInputError("not a text record: it needs `_id` or `id`")
    title = canonical(record.title or "") or None
    builder = DocumentBuilder(Document(source="text", source_id=str(source_id), title=title), "/title")
    add_plain_text(builder, record.text, "/text")
    if not builder.blocks:
        raise BadInputError("empty: the record has neither text nor title")
    return builder


def parse_markdown(raw: RawRecord) -> DocumentBuilder:
    from markdown_it import MarkdownIt

    # Read as emphasis, 2*3*4 would become 234.
    source = re.sub(r"(?<=[0-9])\*(?=[0-9])", r"\\*", _decode(raw))
    tokens = MarkdownIt("commonmark", {"html": False, "maxNesting": MARKDOWN_DEPTH + 2}).enable("table").parse(source)
    if any(token.level > MARKDOWN_DEPTH for token in tokens):  # the library drops what lies deeper, and says nothing
        raise BadInputError(f"too deep: lists or quotations are nested over {MARKDOWN_DEPTH} levels; save it as .txt")
    builder = DocumentBuilder(_file_document(raw))
    sections: list[tuple[str, ExitStack]] = []
    rows: list[list[str]] = []
    depth, locator = 0, ""
    for previous, token in zip([tokens[0], *tokens], tokens, strict=False) if tokens else ():
        if token.map and not rows:
            locator = f"line {token.map[0] + 1}"
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            builder.add_table(builder.new_table_id(), lay_out(rows, 1, {}), locator)
            rows = []
        elif token.type in ("fence", "code_block"):
            add_plain_text(builder, token.content, locator)
        elif token.type == "inline" and rows:
            rows[-1].append(_inline_text(token))
        elif token.type == "inline" and previous.type == "heading_open":
            while sections and sections[-1][0] >= previous.tag:
                sections.pop()[1].close()
            sections.append((previous.tag, ExitStack()))
            sections[-1][1].enter_context(builder.section(_inline_text(token), locator))
        elif token.type == "inline":
            builder.add("list_item" if depth else "paragraph", _inline_text(token), locator, depth)
    if builder.blocks and builder.blocks[0].block_type == "heading":
        builder.document.title = builder.blocks[0].text
    return _named_after_file(builder)


def _inline_text(token: "Token") -> str:
    text = "".join(" " if child.type.endswith("break") else child.content for child in token.children or ())
    text = _HTML_SUPERSCRIPT.sub(lambda found: raise_text(found[1].strip()), text)
    return canonical(_HTML_TAG.sub(lambda tag: "" if tag["inline"] else " ", text))


def _file_document(raw: RawRecord) -> Document:
    """Files of one name in different folders are different documents."""
    name = PurePosixPath(raw.origin).name
    return Document(source="text", source_id=name, doc_id=f"text:{name}@{digest(raw.origin)[:8]}")


def _named_after_file(builder: DocumentBuilder) -> DocumentBuilder:
    if not builder.blocks:
        raise BadInputError("empty: the file holds no text")
    builder.document.title = builder.document.title or builder.document.source_id
    return builder


def _decode(raw: RawRecord) -> str:
    try:
        text = raw.content.decode()
    except UnicodeDecodeError as error:
        line = raw.content.count(b"\n", 0, error.start) + 1
        raise BadInputError(
            f"not UTF-8: line {line} has the byte {raw.content[error.start]:#x}; save it as UTF-8"
        ) from error
    if "\x00" in text:
        raise BadInputError("unknown format: named as text, but it holds binary data")
    return text
