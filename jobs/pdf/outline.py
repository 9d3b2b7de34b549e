"""Which section each item stands in. A PDF marks no levels, so they come from numbers, names and type."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jobs.pdf.layout import FIELD_NAME, MAIN_SECTION, SECTION_NUMBER, Item

_ABSTRACT = re.compile(r"(?i)(?:structured )?a ?b ?s ?t ?r ?a ?c ?t\b\W*|summary\W?$")
_OPENS_ABSTRACT = re.compile(
    r"(?i:aims?|background|objectives?|importance|purpose|context)(?: (?i:and) \w+)?(?:$|[:.—]| [A-Z])"
)
_ENDS_ABSTRACT = re.compile(r"(?i)key ?words|copyright|©|this is an open.access|introduction$")
_CONCLUDES = re.compile(r"(?i)conclusions?\b|interpretation\b")
_AFTER_CONCLUSION = re.compile(r"(?i)funding|(?:clinical )?trial registration|registration")
_CITES_FLOAT = re.compile(r"\b(table|fig)(?:ures?|s|\.)? (\d+(?:(?:[–-]| and )\d+)?)")
_CONTENTS = re.compile(r"(?i)(?:table of )?contents|list of (?:tables|figures)")
_ABSTRACT_PAGES = 2
ABSTRACT = "Abstract"


class Section(NamedTuple):
    title: str
    item: Item | None = None  # its heading
    number: tuple[int, ...] = ()


Path = tuple[Section, ...]


def bare_title(title: str) -> str:
    found = SECTION_NUMBER.match(title)
    return title[found.end() :] if found else title


def outlined(items: list[Item], is_paper: bool) -> Iterator[tuple[Item, Path]]:
    """A heading comes with the path that it opens."""
    abstract = _abstract(items) if is_paper else range(0)
    main_looks = {
        (item.face, item.size)
        for number, item in enumerate(items)
        if item.kind == "heading" and number >= abstract.stop and _is_main(item) and not item.in_panel
    }
    largest = max((size for _, size in main_looks), default=0)
    main_looks = {look for look in main_looks if look[1] >= largest}
    path: Path = ()
    panel: Path = ()
    for number, item in enumerate(items):
        is_heading = item.kind in ("heading", "title")
        if number in abstract:
            path = (Section(ABSTRACT),)
            if is_heading and not _ABSTRACT.fullmatch(item.text):
                panel = (Section(item.text, item),)
            yield item, path + panel
            path, panel = (), panel if number + 1 in abstract else ()
            continue
        if number < abstract.start:
            yield item, ()  # authors and addresses
            continue
        if is_heading and _CONTENTS.fullmatch(item.text):
            path = ()  # its lines are gone, and what follows is no part of it
        elif is_heading and item.in_panel:
            panel = _opened(panel, item, False)
        elif is_heading:
            is_main = (item.face, item.size) in main_looks and bool(item.size)
            path = _opened(path, item, is_main or (_is_main(item) and item.size >= largest - 0.6))
        panel = panel if item.in_panel else ()
        yield item, path + panel


def with_floats_where_cited(outline: list[tuple[Item, Path]]) -> Iterator[tuple[Item, Path]]:
    """A journal prints a table where it fits, and a result would pass for a plan or for another paper's."""
    cited: dict[str, Path] = {}
    citing = [(item, path) for item, path in outline if item.kind == "paragraph" and path]
    for item, path in sorted(citing, key=lambda each: "result" not in each[1][0].title.lower()):
        for kind, numbers in _CITES_FLOAT.findall(item.text.lower()):
            for number in re.findall(r"\d+", numbers):
                cited.setdefault(f"{kind} {number}", path)
    moved = None
    for item, path in outline:
        if item.kind == "caption" and (found := _CITES_FLOAT.match(item.text.lower())):
            moved = cited.get(f"{found[1]} {found[2]}")
        elif item.kind not in ("table", "footnote"):
            moved = None
        yield item, moved or path


def _is_main(item: Item) -> bool:
    found = SECTION_NUMBER.match(item.text)
    return bool(MAIN_SECTION.fullmatch(bare_title(item.text))) and not (found and "." in found["number"])


def _opened(path: Path, item: Item, is_main: bool) -> Path:
    found = SECTION_NUMBER.match(item.text)
    number = tuple(map(int, found["number"].split("."))) if found else ()
    numbered = [section.number for section in path if section.number]
    # "1. Screening" under 6.2 is a step of that section.
    is_step = (
        len(number) == 1
        and numbered
        and not 0 < number[0] - numbered[0][0] <= 3
        and path[0].item
        and _rank(item) < _rank(path[0].item)
    )
    if number and not is_step:
        outer = tuple(s for s in path if s.number and s.number == number[: len(s.number)] and s.number != number)
        return (*outer, Section(item.text, item, number))
    is_back_matter = (named := MAIN_SECTION.fullmatch(item.text)) and named["back"]
    if is_back_matter or (is_main and not (numbered and path[0].item and _rank(item) < _rank(path[0].item))):
        return (Section(item.text, item),)
    same = [
        n
        for n, section in enumerate(path)
        if section.item and not section.number and _look(section.item) == _look(item)
    ]
    depth = same[0] if same else len(path)
    while depth and (outer_item := path[depth - 1].item) and _outranks(item, outer_item, bool(path[depth - 1].number)):
        depth -= 1
    if same == [0] and MAIN_SECTION.fullmatch(path[0].title) and not item.size:
        depth = 1
    return (*path[:depth], Section(item.text, item))


def _look(item: Item) -> tuple[str, float, int]:
    return item.face, item.size, item.level


def _rank(item: Item) -> tuple[int, bool, bool]:
    is_field = item.face == FIELD_NAME
    return round(item.size), is_field or "capitals" in item.face, is_field or "bold" in item.face


def _outranks(item: Item, outer: Item, is_numbered: bool) -> bool:
    if is_numbered:
        return item.size > outer.size + 0.9
    return (
        item.level < outer.level
        if item.level != outer.level and item.level and outer.level
        else _rank(item) > _rank(outer)
    )


def _abstract(items: list[Item]) -> range:
    """Journals head it in many ways or not at all, and some put no heading after it."""
    early = [(n, item) for n, item in enumerate(items) if item.page <= items[0].page + _ABSTRACT_PAGES]
    start = next((n for n, item in early if _ABSTRACT.match(item.text) and item.kind != "figure_text"), None)
    if start is None:
        start = next((n for n, item in early if item.page == items[0].page and _OPENS_ABSTRACT.match(item.text)), None)
    if start is None:
        return range(0)
    seen: set[str] = set()
    looks: set[tuple[str, float, int]] = set()
    concluded = False
    for number, item in early[start:]:
        name = bare_title(item.text).lower()
        recurs = any(bare_title(later.text).lower() == name for later in items[number + 1 :] if later.kind == "heading")
        is_a_part = recurs or _CONCLUDES.match(name) or name == "background" or _look(item) in looks
        is_section = SECTION_NUMBER.match(item.text) or name in seen or (_is_main(item) and not is_a_part)
        is_section = is_section and item.kind == "heading"
        ends = _ENDS_ABSTRACT.match(name) and not (name == "introduction" and recurs)
        is_past = concluded and not _AFTER_CONCLUSION.match(name) and items[number - 1].kind != "heading"
        if number > start and (is_section or ends or is_past):
            return range(start, number)
        seen.add(name)
        if item.kind == "heading" and item.size and not _ABSTRACT.match(name):
            looks.add(_look(item))
        concluded = concluded or bool(_CONCLUDES.match(name))
    return range(start, min(start + 2, len(items)))
