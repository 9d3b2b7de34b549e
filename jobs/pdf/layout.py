"""What both readers give: a PDF's items in reading order, each piece of text with its place on a page."""

import re
from typing import Literal

from msgspec import Struct

Kind = Literal["title", "heading", "paragraph", "list_item", "caption", "footnote", "table", "figure_text"]
LINE_END = "\n"
FIELD_NAME = "field"  # the face of a heading in the left column of a form
RAGGED = "ragged_table"

_NUMBER = r"(?:[A-Z]{1,2}[-.]?)?\d{1,3}(?:[.\-–]\d{1,3})*[A-Za-z]?|[IVX]{1,5}|[A-H]"
# "Table 2. Outcomes" and "TABLE 2 Outcomes", but not "Table 2 shows" or "Table 2)."
_CAPTION = re.compile(
    r"(?i:(?:supplementa\w+ |appendix |e)?(?:(?P<table>t ?a ?b ?l ?e)|f ?i ?g(?: ?u ?r ?e|\.)?))"
    rf"(?: ?(?:{_NUMBER})(?:$|[.:|](?!\d)| ?[—–] ?[A-Z]| (?=[A-Z0-9|:–—-]|\((?i:cont)))|[.:] [A-Z])"
)
BULLETS = "•●▪■□◦○◆◇♦❖➢➤►▶▸‣⁃✓✔∙"
# • text; 12. text; (b) text; iv) text. A dash before a number is a minus.
MARKER = re.compile(
    rf"(?P<bullet>[{BULLETS}] ?|[-–—·*] (?=[A-Za-z(]))"
    r"|(?P<number>\(?\d{1,3}[.)] |\[\d{1,3}\] |[IE] ?\d\d\. )"
    r"|(?P<letter>\(?(?:[a-z]|[ivx]{2,4})[.)] |\(?[A-H]\) )"
)
SECTION_NUMBER = re.compile(
    r"(?P<number>[1-9]\d?(?:\.\d{1,2}){0,5})(?:\.? (?:\| )?(?=[A-Z]|[a-z][A-Z]|\d+-[A-Za-z])|\.?(?=[A-Z]{5}))"
)
SENTENCE_END = re.compile(r"[.?!:][\"”’)\]]{0,2}(?: ?\[[\d,–\- ]+\]|[⁰¹²³⁴-⁹]+|\^\S+)?$")
MAIN_SECTION = re.compile(
    r"(?i)(?:introduction|background|(?:(?:materials?|patients|subjects|research design) (?:and|&) )?methods?"
    r"|methods and \w+|results(?: and discussion)?|discussion|conclusions?"
    r"|(?P<back>references|reference list|bibliography|acknowledge?ments?|contributors|supplementary material))\W?"
)
CONTENTS_LINE = re.compile(r"(?:\. ?|…){6,} ?[\divx]{1,4}$")


class Piece(Struct, array_like=True, gc=False):
    """A word, a line or a whole block, as finely as the reader knows. The box is in thousandths of the page."""

    text: str  # with what follows it: a space, `LINE_END` or nothing
    page: int
    left: int
    top: int
    right: int
    bottom: int


class Cell(Struct, array_like=True):
    row: int
    column: int
    pieces: list[Piece]
    rows: int = 1
    columns: int = 1


class Item(Struct, omit_defaults=True):
    kind: Kind
    pieces: list[Piece]  # of a table: one without text for its extent on each page
    size: float = 0  # of its type, in points; 0 where the reader does not know
    face: str = ""  # equal for text that looks the same
    starts_anew: bool = False  # it is indented, or otherwise cannot carry on an earlier paragraph
    in_panel: bool = False
    level: int = 0  # of a heading, where the reader knows
    cells: list[Cell] = []
    header_rows: int = 0
    continues: bool = False  # the reader takes it for the rest of an earlier one
    flags: list[str] = []

    @property
    def text(self) -> str:
        return text_of(self.pieces)

    @property
    def all_text(self) -> str:
        return " ".join([self.text, *(text_of(cell.pieces) for cell in self.cells)])

    @property
    def page(self) -> int:
        return self.pieces[0].page

    @property
    def width(self) -> int:
        return max((cell.column + cell.columns for cell in self.cells), default=0)


class Layout(Struct):
    pages: int
    items: list[Item]
    running_heads: list[str] = []  # each once; they often hold the DOI
    properties: dict[str, str] = {}  # the file's own title and subject
    unread_pages: list[int] = []


def text_of(pieces: list[Piece]) -> str:
    return "".join([piece.text for piece in pieces]).replace(LINE_END, " ").strip()


def caption_kind(text: str) -> Literal["table", "figure"] | None:
    found = _CAPTION.match(text)
    return None if not found else "table" if found["table"] else "figure"
