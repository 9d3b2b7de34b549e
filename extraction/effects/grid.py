"""A table's cells and labels as `plain` text, with offsets that count from the start of the document."""

import re
from functools import cached_property, lru_cache

from msgspec import Struct

from extraction.effects.measures import names
from extraction.effects.notation import plain
from extraction.patterns import Span
from extraction.tables import Table
from schemas.documents import TableCell

# 0.74; (12, 15); p<0.01; 4.9 months (4.0, 5.5); but not "10 mg"
_NUMERIC = re.compile(
    r"[-+<>≤≥(\[£$€= ]{0,4}\.?[0-9][0-9.,]*+(?![0-9.,]*[- ]?(?:[A-Za-z]{2}|h\b|g\b)(?<!to)(?<!vs))|[Pp] ?[<=>]"
    r"|[-0-9.]+ ?[A-Za-z/]+ ?[(\[]-?[0-9][-0-9.,; NER]+[)\]]"
)
_SIZE = re.compile(r"[(\[]?[Nn] ?= ?[0-9,]+[)\]]?\S{0,2}")
_P_LABEL = re.compile(r"(?i)(?<![\w-])p(?:[- ]{0,2}val(?:ue)?s?\b|(?![\w<=>-]| [<=>])|-?value)|\bsig(?:nificance)?\b")
REFERENCE = re.compile(r"(?i)\bref(?:eren(?:ce|t))?\b")
_LONGEST_TITLE = 3000  # characters of a caption or of a title row, which are read again for each row
_BLANK = re.compile(r"[-. ]*|N/?A|NE|NR|NS|ns")


class Words(Struct, frozen=True, gc=False):
    text: str
    start: int
    column: int = 0
    width: int = 1

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


class Grid:
    def __init__(self, table: Table) -> None:
        self.table = table
        caption = table.caption
        self.caption = Words(plain(caption.text[:_LONGEST_TITLE]), caption.start_char) if caption else Words("", 0)
        self.notes = plain(" ".join(block.text for block in table.footnotes))
        self.width = len(table.rows[0])
        self._headers = [[_words(cell) for cell in table.headers(column)] for column in range(self.width)]
        self._header_texts = [" ".join(header.text for header in headers) for headers in self._headers]
        self.rows: list[list[Words]] = []  # of each row, the cells that begin in it and hold something
        self.labels: list[list[Words]] = []  # the cells of words before its first number, merged ones included
        for index, row in enumerate(table.rows):
            cells = [cell for column, cell in enumerate(row) if cell and cell.column_index == column and cell.text]
            words = [_words(cell) for cell in cells]
            self.rows.append(
                [
                    each
                    for each, cell in zip(words, cells, strict=True)
                    if cell.row_index == index and not _BLANK.fullmatch(each.text)
                ]
            )
            first_value = next(
                (
                    at
                    for at, each in enumerate(words)
                    if each.column and (is_numeric(each) or _SIZE.fullmatch(each.text) or _BLANK.fullmatch(each.text))
                ),
                len(words),
            )
            labels = words[:first_value]
            if labels and labels[0].column and index > table.header_rows:  # a blank cell repeats the label above it
                labels = [above for above in self.labels[-1] if above.column < labels[0].column] + labels
            self.labels.append(labels)

    def headers(self, column: int) -> list[Words]:
        return self._headers[column]

    def header_text(self, column: int) -> str:
        return self._header_texts[column]

    def is_p_column(self, column: int) -> bool:
        nearest = self._headers[column][-1].text if self._headers[column] else ""
        return is_p_label(nearest[: named[0].start] if (named := names(nearest)) else nearest)

    def label_text(self, row: int) -> str:
        return " ".join(label.text for label in self.labels[row])

    def values(self, row: int) -> list[Words]:
        return [cell for cell in self.rows[row] if cell not in self.labels[row]]

    @cached_property
    def reference_columns(self) -> set[int]:
        """Those with a reference category, whose estimates compare one row with another."""
        body = self.rows[self.table.header_rows :]
        return {cell.column for row in body for cell in row if REFERENCE.search(cell.text)}

    @cached_property
    def sections(self) -> list[list[int]]:
        """For each row, the nearest run of rows above it that hold only a title."""
        sections: list[list[int]] = []
        run: list[int] = []
        for index, labels in enumerate(self.labels):
            sections.append(run)
            is_title = len(labels) == 1 and all(
                _SIZE.fullmatch(cell.text) or (self.is_p_column(cell.column) and not is_p_label(labels[0].text))
                for cell in self.values(index)
            )
            if (
                is_title
                and labels[0].column == 0
                and (index >= self.table.header_rows or (index and index == self.table.header_rows - 1))
            ):
                run = [*run[-2:], index] if run and run[-1] == index - 1 else [index]
                run = run if len(labels[0].text) <= _LONGEST_TITLE else []
        return sections


@lru_cache(maxsize=1 << 10)
def is_p_label(text: str) -> bool:
    return bool(_P_LABEL.search(text))


def is_numeric(cell: Words) -> bool:
    return bool(_NUMERIC.match(cell.text))


def _words(cell: TableCell) -> Words:
    return Words(plain(cell.text), cell.start_char, cell.column_index, cell.column_span)


# (N=120); n (%); (95% CI); a footnote mark
_TITLE_END = re.compile(
    r"[,;:]? ?[(\[]? ?\b[Nn]\S{0,2} ?= ?[0-9]|[,;:-]? ?[(\[]?\b(?:[Nn]|[Nn]o\.?)(?:/(?:N|total no\.?))?,? ?[(\[]?%"
    r"|,? \(?n/N|[,;]? ?[(\[]?(?:%,? ?\(?)?9[0-9.]{1,9} ?% ?C| ?\((?:%|S[DE])\)|, n$| %(?: \(n/N\))?$"
    r"|(?<=\w),? \(?[Mm]ean(?: change)? ?[(±]|\^|[*†‡§¶#]"
)


@lru_cache(maxsize=1 << 8)
def title(label: Words) -> Span | None:
    """A label without its group size, statistic and footnote marks."""
    end = _TITLE_END.search(label.text)
    words = label.text[: end.start() if end else None].rstrip(" ,;:-(")
    if words.count("(") > words.count(")"):
        words = words[: words.rfind("(")].rstrip()
    bullet = len(words) - len(words.lstrip("-• "))
    return (label.start + bullet, label.start + len(words)) if re.search(r"[A-Za-z]", words) else None
