"""Tables of figures, aligned so that they also read well in a log."""

from collections.abc import Iterator


def markdown_table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for first, *others in (header, rule, *rows):
        cells = (cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True))
        yield f"| {' | '.join([first.ljust(widths[0]), *cells])} |"
