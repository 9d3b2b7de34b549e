"""A topic's dossier, some sections at a time, in the words of its page."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from api.operations.operation import Reader, operation
from briefing.compose import compose
from briefing.dossier import Dossier
from briefing.layout import Axis, Block, Bullets, Cell, Cite, Fold, Heading, Inline, Marker, Paragraph, Styled
from briefing.outputs.quotes import Quotes
from briefing.page import lay_out
from retrieval.request import MAX_QUERY_CHARACTERS

USUAL_TRIALS = 30
_SIZE = 64  # in the cache: some megabytes
_STYLES = {"strong": "{}", "caution": " ({})", "aside": " · {}", "line": " // {}"}

MaxTrials = Annotated[int, Meta(ge=1, le=200, description="How many trials are shown in full")]
SectionId = Literal[
    "main",
    "changes",
    "pico",
    "endpoints",
    "safety",
    "dosing",
    "eligibility",
    "guidelines",
    "ongoing",
    "devices",
    "checks",
    "map",
    "interview",
    "coverage",
]


class BriefRequest(Struct, forbid_unknown_fields=True):
    topic: Annotated[
        str,
        Meta(min_length=1, max_length=MAX_QUERY_CHARACTERS, description="A drug, class, device, condition, or several"),
    ]
    section: Annotated[tuple[SectionId, ...], Meta(description="By default `main`. Some are long")] = ()
    max_trials: MaxTrials = USUAL_TRIALS
    since: Annotated[date, Meta(description="The day from which `changes` counts")] | UnsetType = UNSET


class BriefSection(Struct):
    id: str
    title: str
    text: Annotated[str, Meta(description="A line for each paragraph or row. `[n]` follows the words that cite `n`")]


class Citation(Struct):
    number: int
    source: str
    doc_id: str
    start_char: int
    end_char: int


class Brief(Struct):
    topic: str
    reading: Annotated[str, Meta(description="How the topic was read, and the date of the corpus")]
    sections: list[BriefSection]
    other_sections: Annotated[list[str], Meta(description="That this dossier has")]
    citations: list[Citation]
    terms: str


def dossier_of(reader: Reader, topic: str, max_trials: int, since: date | None) -> Dossier:
    """Kept, so that its downloads and further sections need not compose it again."""
    key = topic, reader.access, max_trials, since
    return reader.snapshot.remembered(("dossier", key), lambda: compose(reader.snapshot, *key), size=_SIZE)


def brief(reader: Reader, request: BriefRequest) -> Brief:
    dossier = dossier_of(reader, request.topic, request.max_trials, request.since or None)
    page, quotes = lay_out(dossier), Quotes(dossier)
    held = {"main": ("Main results", page.opening)} | {each.id: (each.title, each.blocks) for each in page.sections}
    wanted = request.section or ("main", "changes")
    sections = [
        BriefSection(name, title, "\n".join(_lines(blocks, quotes)))
        for name, (title, blocks) in held.items()
        if name in wanted
    ]
    citations = [
        Citation(number, source.name, source.doc_id, statement["start_char"], statement["end_char"])
        for number, statement, _, source in quotes.cited
    ]
    return Brief(
        page.title, page.subtitle, sections, [name for name in held if name not in wanted], citations, page.closing
    )


def _lines(blocks: Iterable[Block], quotes: Quotes) -> Iterator[str]:
    def said(cell: Cell) -> str:
        return "" if isinstance(cell, Marker | Axis) else " ".join(_words(cell, quotes).split()).lstrip("·/ ")

    for block in blocks:
        match block:
            case Paragraph():
                yield said(block.content)
            case Heading():
                yield f"# {block.text}"
            case Bullets():
                yield from (f"- {said(item)}" for item in block.items)
            case Fold():
                yield from (f"## {block.summary}", *_lines(block.blocks, quotes))
            case _:
                rows = (list(map(said, row)) for row in block.rows)
                yield from (" | ".join(cells) for cells in (block.columns, *rows) if any(cells))


def _words(text: Iterable[Inline], quotes: Quotes) -> str:
    def one(item: Inline) -> str:
        match item:
            case str():
                return item
            case Cite():
                return f"{item.text} [{quotes.number(item.statement)}]"
            case Styled(style, content):
                inner = _words(content, quotes)
                return inner and _STYLES[style].format(inner)
            case _:
                return item.text

    return "".join(map(one, text))


OPERATIONS = (
    operation(
        brief,
        "GET /v1/dossier",
        "Brief on a topic. Gives the main results of its largest trials, each with its population, arms and "
        "hypothesis, and what the collection covers and lacks; ask for further sections by name. A citation's span "
        "is its quote. An unknown topic is refused with suggestions.",
        {"topic": "examplamide"},
    ),
)
