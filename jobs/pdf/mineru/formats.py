"""MinerU's outputs as items: version 4's middle JSON, and the middle JSON and content list of versions 2 and 3."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from jobs.pdf.layout import LINE_END, MARKER, Item, Kind, Piece, caption_kind
from jobs.pdf.mineru.formulas import plain_text, with_formula
from jobs.pdf.mineru.tables import table_item
from jobs.pdf.scripts import lowered, raised

Json = dict[str, Any]
_MARGINAL = ("header", "footer", "page_number", "aside_text", "discarded")
_PICTURES = ("image_body", "chart_body")
_ITEM_BREAK = re.compile(r" {2,}\n|\n(?=[•●▪◦])")


class Output(NamedTuple):
    version: str
    pages: int | None  # None where the format does not say
    items: list[Item]
    margins: list[str]  # what MinerU itself took for running heads


def from_middle(middle: Json) -> Output:
    if "pdf_info" in middle:
        return _from_middle_2(middle)
    items: list[Item] = []
    margins: list[str] = []
    for page in middle["pages"]:
        for block in page["blocks"]:
            if block["type"] in _MARGINAL:
                margins.append(_spans_4(block["content"]))
            elif block["type"] != "index":  # a table of contents
                items += _blocks_4(block, page["page_idx"] + 1, block)
    pages = len(middle["pages"]) if middle["is_full_document"] else 0
    return Output(middle["metadata"]["producer"]["version"], pages, items, margins)


def _blocks_4(block: Json, page: int, outer: Json) -> Iterator[Item]:
    kind, content = block["type"], block["content"]
    place = _piece("", page, block.get("bbox") or outer["bbox"], 1000, 1000)
    if kind == "table_body":
        yield table_item(content, place, bool(outer.get("continues_prev")))
    elif kind in ("table", "image", "chart", "code", "list"):
        for inner in content:
            yield from _blocks_4(inner, page, block if block.get("bbox") else outer)
    else:
        place.text = (
            with_formula("", content)
            if kind == "equation"
            else content
            if isinstance(content, str)
            else _spans_4(content)
        )
        yield _item(kind, [place], block.get("level", 0), outer["type"] == "list", bool(block.get("continues_prev")))


def _spans_4(spans: list[Json]) -> str:
    text = ""
    for span, after in zip(spans, [*spans[1:], {"content": ""}], strict=False):
        content, styles = span["content"], span.get("styles", ())
        if span["type"] == "hyperlink":
            text += _spans_4(content)
        elif span["type"] == "equation_inline":
            text = with_formula(text, content)
        elif "superscript" in styles or "subscript" in styles:
            following = " " if content[-1].isspace() or not isinstance(after["content"], str) else after["content"]
            text += (raised if "superscript" in styles else lowered)(text, content.strip(), following)
            text += " " * content[-1].isspace()
        elif "strikethrough" not in styles:
            text += content
    return text


def _from_middle_2(middle: Json) -> Output:
    items: list[Item] = []
    margins: list[str] = []
    for page in middle["pdf_info"]:
        number, (width, height) = page["page_idx"] + 1, page["page_size"]
        # Its paragraphs have lines moved between pages; these blocks are still where they are printed.
        for block in page.get("preproc_blocks") or page["para_blocks"]:
            items += _blocks_2(block, number, 1000 / width, 1000 / height, block)
        for block in page.get("discarded_blocks", ()):
            found = list(_blocks_2(block, number, 1000 / width, 1000 / height, block))
            items += found if block["type"] == "page_footnote" else []
            margins += [item.text for item in found if block["type"] != "page_footnote"]
    return Output(middle.get("_version_name", "unknown"), len(middle["pdf_info"]), items, margins)


def _blocks_2(block: Json, page: int, x: float, y: float, outer: Json) -> Iterator[Item]:
    for inner in block.get("blocks", ()):
        yield from _blocks_2(inner, page, x, y, block)
    if block["type"] == "table_body":
        markup = "".join(span.get("html", "") for line in block.get("lines", ()) for span in line["spans"])
        yield table_item(markup, _piece("", page, block["bbox"], x, y))
        return
    groups: list[list[Piece]] = []
    for line in block.get("lines", ()):
        text = ""
        for span in line["spans"]:
            content = span.get("content") or ""
            text = (
                with_formula(text, content) + " "
                if "equation" in span["type"]
                else f"{text}{plain_text(content).strip()} "
            )
        if not text.strip():
            continue
        marker = MARKER.match(text)
        if not groups or (
            marker and (marker["bullet"] or MARKER.match(groups[-1][0].text) or groups[-1][-1].text.endswith(":\n"))
        ):
            groups.append([])
        groups[-1].append(_piece(text.strip() + LINE_END, page, line["bbox"], x, y))
    for pieces in groups:
        yield _item(block["type"], pieces, block.get("level", 0), outer["type"] == "list" and outer is not block)


def from_content_list(entries: list[Json]) -> Output:
    items: list[Item] = []
    margins: list[str] = []
    for entry in entries:
        kind, page, box = entry["type"], entry["page_idx"] + 1, entry.get("bbox", (0, 0, 1000, 1000))

        def texts(
            kind: str, parts: list[str], page: int = page, box: Any = box, level: int = entry.get("text_level", 0)
        ) -> list[Item]:
            pieces = [_piece(plain_text(part.replace("$$", "$")), page, box, 1, 1) for part in parts]
            return [_item("title" if level else kind, [piece], level, kind == "list") for piece in pieces]

        if kind in _MARGINAL:
            margins.append(entry.get("text", ""))
            continue
        items += texts(f"{kind}_caption", entry.get(f"{kind}_caption") or entry.get("img_caption", []))
        if kind == "table":
            items.append(table_item(entry.get("table_body") or "", _piece("", page, box, 1, 1)))
        items += texts(
            kind, entry.get("list_items") or _ITEM_BREAK.split(entry.get("text") or entry.get("code_body", ""))
        )
        items += texts(f"{kind}_footnote", entry.get(f"{kind}_footnote") or [])
    return Output("unknown", None, items, margins)


def _piece(text: str, page: int, box: Any, x: float, y: float) -> Piece:
    left, top, right, bottom = (
        min(max(round(side * scale), 0), 1000) for side, scale in zip(box, (x, y, x, y), strict=True)
    )
    return Piece(text, int(page), left, top, right, bottom)


def _item(name: str, pieces: list[Piece], level: int, in_list: bool, continues: bool = False) -> Item:
    item = Item("paragraph", pieces, continues=continues)
    kind: Kind
    if name in _PICTURES:
        kind = "figure_text"
    elif name.endswith("title"):
        kind, item.level = "title" if name == "doc_title" else "heading", level
    elif name.endswith("caption") or (caption_kind(item.text) and len(item.text) < 400):
        kind = "caption"
    elif name.endswith("footnote"):
        kind = "footnote" if name == "table_footnote" else "caption" if name != "page_footnote" else "paragraph"
        item.face = "note"
    else:
        kind = "list_item" if in_list or MARKER.match(item.text) else "paragraph"
    item.kind = kind
    return item
