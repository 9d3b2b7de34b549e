"""Rows of the tab-separated files that publishers export without quoting."""

from collections.abc import Iterator, Sequence

from ontology.vocabularies.files import File, cut_short, open_text, wrong_kind


def whole_lines(file: File, encoding: str = "utf-8-sig") -> Iterator[str]:
    """Lines without their ends. These publishers end every line, so a last one without an end was cut."""
    with open_text(file, encoding) as text:
        for number, line in enumerate(text, 1):
            if number > 1 and not line.endswith("\n"):
                raise cut_short(file, f"it ends in the middle of line {number}")
            yield line.rstrip("\n")


def named_cells(
    file: File, header: str, lines: Iterator[str], columns: Sequence[str], expected: str
) -> Iterator[list[str]]:
    """The cells under `columns`, from each line."""
    titles = [title.strip().lower() for title in header.split("\t")]
    for column in columns:
        if column.lower() not in titles:
            raise wrong_kind(file, expected, f"it has no column {column!r}")
    positions = [titles.index(column.lower()) for column in columns]
    needed = max(positions) + 1
    empty = True
    for line in lines:
        if not line or line.startswith("#"):
            continue
        cells = line.split("\t")
        if len(cells) < needed:
            raise cut_short(file, f"the row {line[:40]!r} has {len(cells)} of {len(titles)} columns")
        empty = False
        yield [cells[position].strip() for position in positions]
    if empty:
        raise cut_short(file, "it has a header and no rows")


def split_list(cell: str, separator: str = "|") -> list[str]:
    return [item for part in cell.split(separator) if (item := part.strip())]
