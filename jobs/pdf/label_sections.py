"""Gives a label's printed sections the codes that its SPL has, by which the extractors know them."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources

from jobs.pdf.layout import Item
from jobs.pdf.outline import Path, Section, bare_title

_CONTENTS = re.compile(r"FULL PRESCRIBING INFORMATION: CONTENTS")
_BOXED = re.compile(r"WARNINGS?: [A-Z]")
_OTHER_NAMES = {
    "clinical trials experience": "90374-0",
    "clinical studies experience": "90374-0",
    "postmarketing experience": "90375-7",
    "how supplied storage and handling": "34069-5",
    "patient counseling information": "34076-0",
    "patient information": "42230-3",
    "carcinogenesis mutagenesis impairment of fertility": "34083-6",
}
_DASHES = "-–—_ "


def without_contents(items: list[Item]) -> list[Item]:
    """A label's table of contents has no page numbers, and would be taken for its headings."""
    start = next((n for n, item in enumerate(items) if _CONTENTS.search(item.all_text)), None)
    if start is None:
        return items
    later = enumerate(items[start + 1 :], start + 1)
    end = next((n for n, item in later if item.text == "FULL PRESCRIBING INFORMATION"), None)
    end = end or next((n for n, item in enumerate(items) if item.page > items[start].page), len(items))
    return items[:start] + items[end:]


def with_highlights(outline: Iterator[tuple[Item, Path]]) -> Iterator[tuple[Item, Path]]:
    """As in an SPL, each part of the highlights stands under the name of the section that it sums up."""
    highlight: Path = ()
    for item, path in outline:
        if item.kind == "heading" and item.text[0] in _DASHES:
            highlight = (Section(item.text.strip(_DASHES)), Section("Highlights"))
            continue
        if item.kind == "heading" and (item.text[0].isdigit() or item.text.startswith("FULL PRESCRIBING")):
            highlight = ()
        coded = next((n for n, section in enumerate(path) if section_code(section.title)), 0)
        if path and section_code(path[-1].title) in ("42230-3", "42231-1", "59845-8"):
            coded = len(path) - 1
        yield item, highlight or path[coded:]


def section_code(title: str) -> str | None:
    return "34066-1" if _BOXED.match(title) else _codes().get(_words(bare_title(title)))


@cache
def _codes() -> dict[str, str]:
    rows = resources.files("jobs.parse").joinpath("openfda_sections.tsv").read_text("utf-8").splitlines()[1:]
    return {_words(title): code for _, code, title in (row.split("\t") for row in rows)} | _OTHER_NAMES


def _words(title: str) -> str:
    return " ".join(re.findall("[a-z]+", title.lower().replace("&", " and ")))
