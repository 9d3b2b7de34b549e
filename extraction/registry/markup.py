"""The registry's two spellings of text: Markdown from the API, and HTML in history records."""

import html
import re

from extraction.canonical import canonical

_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,8});")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# Markdown from the API escapes every `<`, so a bare tag means HTML.
_TAG = re.compile(r"(?<!\\)<(?P<closes>/?)(?P<name>p|ul|ol|li|br|mark)\s*/?>")


def plain_text(text: str) -> str:
    return canonical(_unescape(_TAG.sub("", text) if "<" in text else text))


def plain_lines(markup: str) -> str:
    if "<" in markup and _TAG.search(markup):
        return _unescape(_from_html(markup))
    return _unescape(_ESCAPE.sub(r"\1", markup) if "\\" in markup else markup)


def _unescape(text: str) -> str:
    # Only with its semicolon: html.unescape alone would turn "R&D&notes" into other characters.
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text


def _from_html(markup: str) -> str:
    lines = [""]
    lists: list[int | None] = []  # for each open list, its last number if it is ordered
    position = 0
    opened_item = False
    for tag in _TAG.finditer(markup):
        text = markup[position : tag.start()].replace("\n", " ")
        lines[-1] += text
        opened_item = opened_item and not text.strip()
        position, name = tag.end(), tag["name"]
        if name in ("ul", "ol"):
            lists = lists[:-1] if tag["closes"] else [*lists, 0 if name == "ol" else None]
        if name == "li" and not tag["closes"] and lists:
            number = lists[-1] = None if lists[-1] is None else lists[-1] + 1
            lines.append("  " * (len(lists) - 1) + ("* " if number is None else f"{number}. "))
            opened_item = True
        elif name != "mark" and not opened_item:
            lines += ["", "  " * len(lists)]
    lines[-1] += markup[position:]
    return "\n".join(lines)
