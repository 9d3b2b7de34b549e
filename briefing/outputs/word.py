"""A Word file. Word has no folds, so it holds what the page shows unfolded, and the quotes that this cites."""

import io
import re
from collections.abc import Iterable
from typing import Any

import docx
from docx.enum.text import WD_COLOR_INDEX
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph
from docx.text.run import Run
from PIL import Image, ImageDraw

from briefing.dossier import Dossier
from briefing.layout import (
    Axis,
    Block,
    Bullets,
    Cell,
    Cite,
    Fold,
    Heading,
    Link,
    Marker,
    Paragraph,
    SourceLink,
    Styled,
    Table,
    Text,
)
from briefing.outputs.quotes import Quotes
from briefing.page import lay_out

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_GREY, _BLUE = RGBColor(0x53, 0x5E, 0x6F), RGBColor(0x0A, 0x51, 0x9E)
_WIDTHS = {"forest": (8.6, 4.6, 4.4), "headlines": (3.2, 4.4, 10), "PICO": (3, 14.6)}  # centimetres
_PICTURE = (400, 44)


def as_word(dossier: Dossier) -> bytes:
    page, writer = lay_out(dossier), _Writer(Quotes(dossier))
    writer.heading(page.title, 0)
    writer.blocks(
        [Paragraph([page.subtitle, " Raised numbers lead to the quotes at the end."], "aside"), *page.opening]
    )
    for section in page.sections:
        writer.heading(section.title, 1)
        writer.blocks(section.blocks)
    writer.heading("Quotes", 1)
    writer.blocks([Paragraph([page.closing], "aside")])
    writer.quotes()
    properties = writer.document.core_properties
    properties.title, properties.author, properties.comments = _clean(page.title)[:255], "medkg", dossier.notice
    content = io.BytesIO()
    writer.document.save(content)
    return content.getvalue()


class _Writer:
    def __init__(self, quotes: Quotes) -> None:
        self._quotes = quotes
        self.document = docx.Document()
        font = self.document.styles["Normal"].font
        font.name, font.size = "Calibri", Pt(9.5)
        self.document.styles["Normal"].paragraph_format.space_after = Pt(3)
        for section in self.document.sections:
            section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2)

    def heading(self, text: str, level: int) -> None:
        self.document.add_heading(_clean(text), level)

    def blocks(self, blocks: Iterable[Block], level: int = 2) -> None:
        folded = []
        for block in blocks:
            match block:
                case Heading(text):
                    self.heading(text, level)
                case Paragraph(content, style):
                    self._text(self.document.add_paragraph(), content, style)
                case Bullets(items, numbered):
                    for item in items:
                        self._text(
                            self.document.add_paragraph(style="List Number" if numbered else "List Bullet"), item
                        )
                case Table():
                    self._table(block)
                case Fold(summary, inner, target, is_open) if is_open or (target and target.startswith("NCT")):
                    self.heading(summary, 3)
                    self.blocks(inner, 4)
                case Fold(summary):
                    folded.append(summary.partition(":")[0] if len(summary) > 70 else summary)
        if folded:
            more = f"; and {len(folded) - 6} more" if folded[6:] else ""
            self._text(
                self.document.add_paragraph(),
                [f"Also in the HTML and Markdown: {'; '.join(folded[:6])}{more}."],
                "aside",
            )

    def quotes(self) -> None:
        for number, statement, passage, source in self._quotes.cited:
            paragraph = self.document.add_paragraph()
            for tag, attributes in (("w:bookmarkStart", {qn("w:name"): f"q{number}"}), ("w:bookmarkEnd", {})):
                mark: Any = OxmlElement(tag, {qn("w:id"): str(number), **attributes})
                paragraph._p.append(mark)
            pages = f", page {', '.join(map(str, passage.pages))}" if passage.pages else ""
            place = Styled("aside", [f"{number}. ", SourceLink(source.name, source.doc_id), f", {passage.path}{pages}"])
            self._text(paragraph, [place, *(Styled("line", [row]) for row in (*passage.header, statement["quote"]))])

    def _table(self, table: Table) -> None:
        grid = self.document.add_table(1, len(table.columns), "Table Grid")
        for cell, title in zip(grid.rows[0].cells, table.columns, strict=True):
            self._text(cell.paragraphs[0], [title], "strong")
        grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for column, width in zip(grid.columns, _WIDTHS.get(table.style) or _WIDTHS.get(table.name, ()), strict=False):
            grid.autofit, column.width = False, Cm(width)
            column.cells[0].width = Cm(width)
        for row in table.rows:
            cells = grid.add_row().cells
            if len(row) == 1:
                self._cell(cells[0].merge(cells[-1]).paragraphs[0], row[0], "strong")
            else:
                for cell, content in zip(cells, row, strict=True):
                    self._cell(cell.paragraphs[0], content, "plain")
        self.document.add_paragraph()

    def _cell(self, paragraph: WordParagraph, content: Cell, style: str) -> None:
        if isinstance(content, Marker | Axis):
            paragraph.add_run().add_picture(_picture(content), width=Cm(4.2))
        else:
            self._text(paragraph, content, style)

    def _text(self, paragraph: WordParagraph, content: Text, style: str = "plain") -> None:
        for item in content:
            match item:
                case str():
                    self._run(paragraph, item, style)
                case Link(text):
                    self._run(paragraph, text, style)
                case SourceLink(text, doc_id):
                    run = self._run(paragraph, text, style)
                    if url := self._quotes.url(doc_id):
                        _link(run, "r:id", paragraph.part.relate_to(_clean(url), RELATIONSHIP_TYPE.HYPERLINK, True))
                case Cite(text, statement):
                    self._run(paragraph, text, style)
                    # In brackets, or a raised 12 after 0.74 would read as a power.
                    run = self._run(paragraph, f" [{(number := self._quotes.number(statement))}]", "plain")
                    run.font.superscript = True
                    _link(run, "w:anchor", f"q{number}")
                case Styled(kind, inner) if any(inner):
                    if paragraph._p.r_lst and kind != "strong" and not paragraph._p.r_lst[-1].text.endswith("\n"):
                        paragraph.add_run(" " if kind == "caution" else "\n")
                    self._text(paragraph, inner, style if kind == "line" else kind)

    def _run(self, paragraph: WordParagraph, text: str, style: str) -> Run:
        run = paragraph.add_run(_clean(text))
        if style in ("strong", "caution", "warning"):
            run.bold = True
        if style == "caution":
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW
        if style == "aside":
            run.font.size, run.font.color.rgb = Pt(8.5), _GREY
        return run


def _link(run: Run, attribute: str, target: str) -> None:
    link: Any = OxmlElement("w:hyperlink", {qn(attribute): target})
    run._r.addprevious(link)
    link.append(run._r)
    run.font.color.rgb = _BLUE


def _picture(content: Marker | Axis) -> io.BytesIO:
    (width, height), image = _PICTURE, Image.new("L", _PICTURE, "white")
    draw, middle = ImageDraw.Draw(image), height / 2
    if isinstance(content, Axis):
        draw.line((0, 1, width, 1), "black", 2)
        for place, label in content.ticks:
            draw.line((place * width, 0, place * width, 9), "black", 2)
            draw.text((min(max(place * width, 24), width - 24), 12), label, "black", anchor="mt", font_size=24)
    else:
        draw.line((content.no_effect * width, 0, content.no_effect * width, height), "grey", 2)
        draw.line((content.low * width, middle, content.high * width, middle), "black", 4)
        for is_clipped, tip, base in zip(content.clipped, (0, width), (18, width - 18), strict=True):
            if is_clipped:
                draw.polygon([(tip, middle), (base, middle - 10), (base, middle + 10)], "black")
        draw.circle((content.value * width, middle), 10, "white" if content.hollow else "black", "black", 3)
    file = io.BytesIO()
    image.save(file, "PNG")
    return file


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)
