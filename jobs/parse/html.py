"""HTML as headings, paragraphs, lists and tables."""

import re
from collections.abc import Callable
from contextlib import ExitStack

from lxml import etree

from extraction.building.builder import DocumentBuilder
from extraction.canonical import canonical
from extraction.xml_parser import Element, check_parser_limit, locate, parse_within_limits
from jobs.parse.inline import Line, flatten
from jobs.parse.markup import MarkupReader
from schemas.documents import BlockType
from schemas.errors import BadInputError

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
# Headings that are only styled as such rank below the real ones.
_ROW_LABEL, _BOLD_UNDERLINED, _BOLD, _UNDERLINED_OR_ITALIC = range(7, 11)
_LONGEST_STYLED_HEADING = 150  # characters
_LISTS = frozenset({"ul", "ol", "dl"})
_CONTAINERS = "div section article main header form fieldset details summary figure blockquote center pre address"
_BLOCKS = frozenset(
    {"p", "li", "dt", "dd", "table", "caption", "figcaption", *_CONTAINERS.split(), *_LISTS, *_HEADINGS}
)
_NO_TEXT = ("script", "style", "noscript", "template", "svg", "iframe", "object", "select", "textarea", "del", "s")
# A recommendation or its grade is often in bold too.
_STATEMENT = re.compile(r"\.$|\b(?:recommends?|suggests?|should|Grade [A-EI]$)\b|[\[(].{1,60}[;|,].{1,60}[\])]$")
_PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)


def parse_html(markup: str) -> Element:
    root = parse_within_limits(markup.encode(errors="replace"), _PARSER)
    for error in _PARSER.error_log.filter_from_fatals():
        check_parser_limit(error.message)
        raise BadInputError(f"not readable HTML: {error.message.strip()}, on line {error.line}")
    return etree.Element("html") if root is None else root


def html_text(markup: str) -> str:
    return flatten(_without_scripts(parse_html(markup)))


def _without_scripts(root: Element) -> Element:
    """Elements are emptied and not removed, so that the XPaths of the others still fit the raw record."""
    for element in list(root.iter(*_NO_TEXT)):
        element.clear(keep_tail=True)
    return root


class HtmlReader:
    def __init__(self, builder: DocumentBuilder, locator: Callable[[Element], str] = locate) -> None:
        self._builder, self._locator = builder, locator
        self._sections: list[tuple[int, ExitStack]] = []
        self._kept = 0  # sections that no heading may close, because they hold the table row being read
        self._depth = 0

    def read(self, root: Element) -> None:
        for link in _without_scripts(root).iterfind(".//a"):
            is_raised = link.find("sup") is not None or next(link.iterancestors("sup"), None) is not None
            if is_raised and flatten(link).strip("[]")[:1].isdigit():
                link.tag, link.attrib["ref-type"] = "xref", "bibr"  # a citation mark, and not a power
        self._flow(root, "paragraph")
        self._close(0)

    def _element(self, element: Element, block_type: BlockType) -> None:
        tag = str(element.tag)
        if level := _HEADINGS.get(tag) or (not self._depth and _styled_heading(element)):
            self._open(level, element)
        elif tag == "table":
            self._table(element)
        elif tag in _LISTS:
            self._depth += 1
            self._flow(element, "list_item")
            self._depth -= 1
        else:
            self._flow(element, "caption" if tag.endswith("caption") else block_type)

    def _flow(self, element: Element, block_type: BlockType) -> None:
        line = Line(_BLOCKS)
        for text, nested in zip(line.pieces(element), [*line.nested, None], strict=False):
            if text := canonical(text):
                depth = self._depth if block_type == "list_item" else 0
                self._builder.add(block_type, text, self._locator(element), depth)
            if nested is not None:
                self._element(nested, block_type)

    def _open(self, level: int, heading: Element) -> None:
        if not (title := flatten(heading).rstrip(": ")):
            return
        while len(self._sections) > self._kept and self._sections[-1][0] >= level:
            self._sections.pop()[1].close()
        if level > 1 or title != self._builder.document.title:
            self._sections.append((level, ExitStack()))
            self._sections[-1][1].enter_context(self._builder.section(title, self._locator(heading)))

    def _close(self, keep: int) -> None:
        while len(self._sections) > keep:
            self._sections.pop()[1].close()

    def _table(self, table: Element) -> None:
        rows = [row.findall("*") for row in table.iter("tr") if next(row.iterancestors("table")) is table]
        if not _is_layout(table, rows):
            first = len(self._builder.blocks)
            MarkupReader(self._builder, {}).table(table)
            for block in self._builder.blocks[first:]:
                block.locator = self._locator(table) + block.locator.removeprefix(locate(table))
            return
        outer, before = self._kept, len(self._sections)
        for caption in table.iterfind("caption"):
            self._flow(caption, "caption")
        for cells in rows:
            if labelled := len(cells) > 1 and cells[0].tag == "th":
                self._kept = before
                self._close(before)
                self._open(_ROW_LABEL, cells[0])
                self._kept = len(self._sections)
            for cell in cells[labelled:]:
                self._flow(cell, "paragraph")
        if any(len(cells) > 1 and cells[0].tag == "th" for cells in rows):
            self._close(before)
        self._kept = outer


def _is_layout(table: Element, rows: list[list[Element]]) -> bool:
    """Whether it only arranges prose on the page: a frame, or a label beside several paragraphs."""
    if max(map(len, rows), default=0) < 2 or table.find(".//td//table") is not None:
        return True
    labels_prose = all(len(cells) < 2 or [cell.tag for cell in cells] == ["th", "td"] for cells in rows)
    has_headings = next(table.iter("h1", "h2"), None) is not None
    return has_headings or (labels_prose and any(len(list(cell.iter("p", "li"))) > 1 for cell in table.iter("td")))


def _styled_heading(element: Element) -> int:
    """The level of a short paragraph that is all bold, underlined or italic; otherwise 0."""
    if (
        element.tag != "p"
        or len(element) != 1
        or (element.text or "").strip()
        or (element[0].tail or "").strip(": \xa0")
    ):
        return 0
    text = flatten(element)
    if len(text) > _LONGEST_STYLED_HEADING or _STATEMENT.search(text) or text.startswith(("(", "[")):
        return 0
    tags = {str(part.tag) for part in element.iter() if flatten(part).rstrip(": ") == text.rstrip(": ")}
    underlined = "u" in tags or any("underline" in part.get("style", "") for part in element.iter())
    if tags & {"b", "strong"}:
        return _BOLD_UNDERLINED if underlined else _BOLD
    return _UNDERLINED_OR_ITALIC if underlined or tags & {"i", "em"} else 0
