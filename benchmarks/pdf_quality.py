"""Prints JATS articles to PDF with Chromium, and compares what the text layer gives with what the XML gives.

python benchmarks/pdf_quality.py ../shared/data/sources/pmc/articles.tar.xz FOLDER [FIRST] [COUNT]

Articles take turns at four house styles. The PDFs are kept in FOLDER. A numeric cell is compared by its text
alone, then with its row's label, then with its column's headings.
"""

import html
import re
import sys
import tarfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import msgspec
import pypdfium2
from playwright.sync_api import sync_playwright

from extraction.building.builder import DocumentBuilder
from extraction.effects import effects
from extraction.reading import Reading
from jobs.parse import parse_record
from jobs.pdf.document import parse_layout
from jobs.pdf.layout import caption_kind
from jobs.pdf.text_layer.reading import read_text_layer
from schemas.documents import TableCell
from schemas.ledger import RawRecord

COMMON = """
    h1, table, .wide {column-span: all} table {border-collapse: collapse; width: 100%; font-size: 7.5pt}
    td, th {padding: 1.5pt 5pt; text-align: left; vertical-align: top} .note {font-size: 7pt; margin: 2pt 0}
    h2 {font-size: 1.25em} h3, h4, h5, h6 {font-size: 1em} tr {break-inside: avoid} .caption {break-after: avoid}
"""
COLUMNS = (
    "body {columns: 2; column-gap: 16pt; text-align: justify} p {margin: 0; text-indent: 1em} .wide {text-indent: 0}"
)
STYLES = {
    "booktabs": f"{COLUMNS} body {{font: 9pt/1.2 serif}} table {{border-block: 1pt solid; margin: 5pt 0}}"
    "thead {border-bottom: .5pt solid} .caption {margin-top: 9pt}",
    "grid": "body {font: 11pt/1.4 sans-serif} td, th {border: .5pt solid}",
    "unruled": "body {font: 10pt/1.3 serif} td + td, th + th {text-align: center}",
    "shaded": f"{COLUMNS} body {{font: 8.5pt/1.35 sans-serif}} thead, tbody tr:nth-child(even) {{background: #ddd}}"
    "table {margin: 5pt 0} .caption {margin-top: 9pt}",
}


def as_html(built: DocumentBuilder, style: str) -> str:
    tables = {table.block.table_id: table for table in reading(built).tables}
    parts = []
    for block in built.blocks:
        text = re.sub(r"\^([\w,]+)| \[([\d,–-]+)\]", r"<sup>\1\2</sup>", html.escape(block.text))
        if table := tables.get(block.table_id) if block.block_type == "table" else None:
            rows = [
                "<tr>" + "".join(
                    "<td></td>" if cell is None else
                    "<{0} colspan={1} rowspan={2}>{3}</{0}>".format(
                        "th" if cell.is_header else "td", cell.column_span, cell.row_span,
                        re.sub(r"\^([\w,]+)", r"<sup>\1</sup>", html.escape(cell.text)),
                    )
                    for c, cell in enumerate(row)
                    if cell is None or (cell.row_index, cell.column_index) == (r, c)
                )
                for r, row in enumerate(table.rows)
            ]  # fmt: skip
            head = block.header_rows
            parts.append(f"<table><thead>{''.join(rows[:head])}</thead><tbody>{''.join(rows[head:])}</table>")
        elif block.block_type in ("title", "heading"):
            level = 1 if block.block_type == "title" else min(6, 2 + block.path.count(" > "))
            parts.append(f"<h{level}>{text}</h{level}>")
        else:
            kind = ("wide note" if block.block_type == "footnote" else "wide caption") if block.table_id else ""
            parts.append(f"<p class='{kind}'>{text}</p>")
    return f"<meta charset=utf-8><style>{COMMON}{STYLES[style]}</style>{''.join(parts)}"


def reading(built: DocumentBuilder) -> Reading:
    built.finish()
    return Reading(built.document, built.blocks, built.cells)


def cells(built: DocumentBuilder) -> list[tuple[str, str, str]]:
    """Those that open with a number: each with its row's label and its column's headings."""

    def key(*parts: TableCell | None) -> str:
        text = " ".join(part.text for part in parts if part)
        return re.sub(r"[\s;^‐‑-]", "", re.sub(r"(?<!\w)[-‐‑](?=\d)", "−", text))

    return [
        (key(cell), key(row[0]), key(*table.headers(column)))
        for table in reading(built).tables
        for number, row in enumerate(table.rows)
        for column, cell in enumerate(row)
        if cell and (cell.row_index, cell.column_index) == (number, column)
        if number >= table.header_rows and column and re.match(r"\W{0,2}\d", cell.text)
    ]


def numbers(built: DocumentBuilder) -> Counter[object]:
    return Counter(cell[0] for cell in cells(built))


def in_rows(built: DocumentBuilder) -> Counter[object]:
    return Counter(cell[:2] for cell in cells(built))


def in_columns(built: DocumentBuilder) -> Counter[object]:
    return Counter(cell[::2] for cell in cells(built))


def results(built: DocumentBuilder) -> Counter[object]:
    return Counter((row.measure, row.value, row.ci_low, row.ci_high) for row in effects(reading(built)))


def articles(archive: Path) -> Iterator[DocumentBuilder]:
    with tarfile.open(archive) as files:
        for member in files:
            if (
                member.name.endswith("xml")
                and (file := files.extractfile(member))
                and b"<tbody" in (xml := file.read())
            ):
                built = parse_record(RawRecord("jats", member.name, "", xml, datetime.now(UTC)))
                captions = [block for block in built.blocks if block.block_type == "caption" and block.table_id]
                if all(caption_kind(block.text) for block in captions) and results(built):
                    yield built


def main(archive: Path, folder: Path, first: int = 0, count: int = 24) -> None:
    folder.mkdir(exist_ok=True)
    chosen = [
        (built, [*STYLES][n % len(STYLES)]) for n, built in enumerate(islice(articles(archive), first, first + count))
    ]
    files = [folder / f"{built.document.source_id}-{style}.pdf" for built, style in chosen]
    if not all(file.exists() for file in files):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path="/usr/bin/chromium", args=["--disable-background-networking"]
            )
            page = browser.new_page(offline=True)
            for (built, style), file in zip(chosen, files, strict=True):
                page.set_content(as_html(built, style))
                margin = dict.fromkeys(("top", "bottom", "left", "right"), "18mm")
                page.pdf(path=file, format="A4", margin=margin, print_background=True, display_header_footer=True)  # type: ignore[arg-type]
    totals: dict[tuple[str, str], Counter[str]] = {}
    for (built, style), file in zip(chosen, files, strict=True):
        read = parse_layout(file.stem, msgspec.json.encode(read_text_layer(pypdfium2.PdfDocument(file))))
        for what, measure in (("cells", numbers), ("labels", in_rows), ("headings", in_columns), ("effects", results)):
            xml, pdf = measure(built), measure(read)
            counts = {"xml": xml.total(), "pdf": pdf.total(), "both": (xml & pdf).total()}
            for name in (style, "all"):
                totals.setdefault((what, name), Counter()).update(counts)
    for (what, style), total in sorted(totals.items()):
        recall, precision = total["both"] / total["xml"], total["both"] / max(total["pdf"], 1)
        print(f"{what:10}{style:10}{total['xml']:6} in the XML   recall {recall:.3f}   precision {precision:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
