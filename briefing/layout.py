"""What a page is made of. Sections are worded once in these terms, and HTML, Markdown and Word each draw them."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from briefing.citations import Statement


class Cite(Struct, tag=True):
    text: str
    statement: Statement


class Link(Struct, tag=True):
    text: str
    target: str  # the id of a section or a fold


class SourceLink(Struct, tag=True):
    text: str
    doc_id: str


class Styled(Struct, tag=True):
    """`aside` and `line` begin a new line; `caution` is what a reader must not miss."""

    style: Literal["strong", "aside", "line", "caution"]
    content: "Text"


Inline = str | Cite | Link | SourceLink | Styled
Text = Sequence[Inline]


class Paragraph(Struct, tag=True):
    content: Text
    style: Literal["plain", "aside", "warning", "quotation"] = "plain"


class Heading(Struct, tag=True):
    text: str


class Bullets(Struct, tag=True):
    items: list[Text]
    numbered: bool = False


class Marker(Struct, tag=True):
    """A row of a forest plot. Places are fractions of its width."""

    value: float
    low: float
    high: float
    no_effect: float
    clipped: tuple[bool, bool]
    hollow: bool  # for a subgroup or a test against a margin
    statement: Statement


class Axis(Struct, tag=True):
    ticks: list[tuple[float, str]]
    name: str


Cell = Text | Marker | Axis


class Table(Struct, tag=True):
    """A row of one cell heads the rows below it."""

    name: str
    columns: Sequence[str]
    rows: list[list[Cell]]
    style: Literal["plain", "headlines", "numbers", "forest", "map"] = "plain"


class Fold(Struct, tag=True):
    summary: str
    blocks: "list[Block]"
    id: str | None = None
    is_open: bool = False


Block = Paragraph | Heading | Bullets | Table | Fold


class Section(Struct):
    id: str
    title: str
    blocks: list[Block]


def strong(*content: Inline) -> Styled:
    return Styled("strong", content)


def aside(*content: Inline) -> Styled:
    return Styled("aside", content)


def line(*content: Inline) -> Styled:
    return Styled("line", content)


def caution(text: str) -> Styled:
    return Styled("caution", [text])


def say(*content: Inline) -> Paragraph:
    return Paragraph(content)


def note(*content: Inline) -> Paragraph:
    return Paragraph(content, "aside")


def joined(items: Iterable[Inline], separator: str = ", ") -> list[Inline]:
    return [each for item in items for each in (separator, item)][1:]


def source_of(statement: Statement) -> SourceLink:
    return SourceLink(statement["source_name"], statement["doc_id"])


def named(statement: Statement) -> Cite:
    return Cite(statement["source_name"], statement)


def folded(table: Table, shown: int, what: str) -> list[Block]:
    """The first rows, and the rest out of the way."""
    if len(table.rows) <= shown + 2:
        return [table]
    first, rest = (
        Table(table.name, table.columns, rows, table.style) for rows in (table.rows[:shown], table.rows[shown:])
    )
    return [first, Fold(f"{len(rest.rows)} more {what}", [rest])]
