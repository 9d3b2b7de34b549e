"""A passage's lines as paragraphs, list items, captions and headings."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from jobs.pdf.layout import CONTENTS_LINE, MAIN_SECTION, MARKER, SECTION_NUMBER, SENTENCE_END, Item, Kind, caption_kind
from jobs.pdf.text_layer.glyphs import Font
from jobs.pdf.text_layer.lines import Line
from jobs.pdf.text_layer.passages import Passage
from jobs.pdf.text_layer.sheets import Sheet
from schemas.pdfs import UNREAD_SIGN

_LONGEST_HEADING = 200
_NOTE_MARK = re.compile(r"\^\w|[*†‡§¶¹²³⁴-⁹]")
_DASHED = re.compile(r"[-–—_]{3,} ?[A-Z][A-Z ,/&]+ ?[-–—_]{2,}")  # the headings of a label's highlights


class Body(NamedTuple):
    """How most of a document is set."""

    font: Font
    size: float
    pitch: float


def items_of(sheet: Sheet, passage: Passage, others: list[Passage], body: Body) -> Iterator[Item]:
    box = passage.box
    column = [p.box for p in others if p.lines and abs(p.box.left - box.left) < 45 and p.box.width < box.width + 330]
    wide = sorted(each.right for each in column if len(passage.lines) < 4 or each.width < 1.3 * box.width)
    right = max(box.right, wide[len(wide) * 2 // 3] if wide else 0)
    steps = sorted(below.base - above.base for above, below in pairwise(passage.lines))
    groups = [passage.lines[:1]]
    for line in passage.lines[1:]:
        if _begins_anew(groups[-1], line, right, steps[len(steps) // 3], body):
            groups.append([])
        groups[-1].append(line)
    for lines in groups:
        yield _item(sheet, lines, body, is_first=lines is groups[0], left=box.left)


def _is_marked(line: Line) -> bool:
    first = line.words[0]
    if (
        len(line.words) > 1
        and first.text in ("o", UNREAD_SIGN)
        and (first.text == "o" or line.words[1].text[0].isalpha())
    ):
        return first.font != line.words[1].font or line.words[1].left - first.right > 0.5 * line.size
    return MARKER.match(line.text) is not None or _is_numbered_clause(line)


def _is_numbered_clause(line: Line) -> bool:
    """3.1.2, and a tab."""
    found = SECTION_NUMBER.match(line.text)
    is_dotted = found and "." in found["number"] and len(line.words) > 1
    return bool(is_dotted) and line.words[1].left - line.words[0].right > 0.5 * line.size


def _look(line: Line, body: Body) -> str:
    """What sets the whole line apart from the body, if anything does."""
    words = [word for word in line.words if any(map(str.isalpha, word.text))] or line.words
    traits = {
        "bold": all(word.font.bold for word in words) and not body.font.bold,
        "italic": all(word.font.italic for word in words),
        "underlined": all(word.underlined for word in words),
        "large": line.size > 1.12 * body.size,
    }
    look = " ".join(name for name, holds in traits.items() if holds)
    return look or ("other" if all(word.font.name[:6] != body.font.name[:6] for word in words) else "")


def _names_a_section(line: Line, body: Body) -> bool:
    return bool(line.text[0].isupper() and MAIN_SECTION.fullmatch(line.text) and _look(line, body))


def _begins_anew(group: list[Line], line: Line, right: float, pitch: float, body: Body) -> bool:
    above, first, size = group[-1], group[0], line.size
    has_ended = SENTENCE_END.search(above.text) is not None
    room = right - above.right - (line.words[0].right - line.words[0].left)
    is_short, goes_on = room > 1.5 * size, line.text[0].islower()
    if line.base - above.base > 1.22 * pitch + 0.5 or CONTENTS_LINE.search(above.text):
        return True
    if _DASHED.fullmatch(line.text) or _DASHED.fullmatch(above.text):
        return True
    if any(_names_a_section(each, body) for each in (above, line)) and not goes_on and (has_ended or len(group) == 1):
        return True
    if caption_kind(line.text) and (is_short or (has_ended and line.words[0].font != above.words[-1].font)):
        return True
    if _is_marked(line):
        hangs = _is_marked(first) and (len(group) == 1 or abs(line.left - above.left) > 2)
        is_bullet = not line.text[0].isalnum() and line.text[0] not in "([-–—*"
        is_set_off = len(line.words) > 1 and line.words[1].left - line.words[0].right > 0.7 * size
        is_inside = _is_marked(first) and len(first.words) > 1 and abs(line.left - first.words[1].left) < 2
        if is_bullet or is_short or above.text.endswith(":") or (hangs and (not is_inside or is_set_off)):
            return True
    if caption_kind(first.text) and len(first.words) < 3 and len(group) == 1:
        return False
    looks = _look(above, body), _look(line, body)
    if looks[0] != looks[1] and not goes_on:
        is_heading_above = looks[0] and len(group) <= 3 and all(_look(each, body) == looks[0] for each in group)
        if (is_heading_above and (is_short or not looks[1] or above.font != line.font) and line.text[0].isupper()) or (
            looks[1] and has_ended and (is_short or "bold" in looks[1])
        ):
            return not caption_kind(first.text) or is_short
    if looks[1] and (above.font != line.font or SECTION_NUMBER.match(line.text)) and is_short and not goes_on:
        return True
    if _is_marked(first) and len(first.words) > 1:
        # An item's lines hang from its first word, or come back to the margin.
        if line.left < first.left - 2 or (len(group) > 1 and line.left < above.left - 0.6 * size):
            return has_ended or is_short or len(group) > 1
        return has_ended and is_short and not goes_on and abs(line.left - first.words[1].left) > 2
    is_centred = abs(above.left + above.right - line.left - line.right) < 3 and abs(above.left - line.left) > 2
    if is_centred or (looks[0] and looks[0] == looks[1] and len(group) < 4 and not has_ended and "other" not in looks):
        return False
    if 0.6 * size < line.left - above.left < 5 * size and (has_ended or is_short) and not goes_on:
        return len(group) > 1 or is_short or has_ended
    if len(group) > 1 and above.left - first.left > 0.6 * size and abs(line.left - first.left) < 1:
        return True  # the next of several paragraphs with hanging lines
    if _NOTE_MARK.match(line.text) and (has_ended or is_short):
        return True
    return is_short and not goes_on and (has_ended or (room > 5 * size and line.text[0].isupper()))


def _item(sheet: Sheet, lines: list[Line], body: Body, is_first: bool, left: float) -> Item:
    first, main = lines[0], max(lines, key=lambda line: len(line.text))
    pieces = sheet.pieces(lines)
    text = " ".join(line.text for line in lines)
    kind: Kind = "paragraph"
    look = _look(first, body)
    if caption_kind(text) and not CONTENTS_LINE.search(text):
        kind = "caption"
    elif _is_heading(text, lines, look, body):
        kind = "heading"
    elif _is_marked(first):
        kind = "list_item"
        if not MARKER.match(text) and not _is_numbered_clause(first):
            pieces[0].text = "◦ " if first.words[0].text == "o" else "• "
    face = f"{main.font.name} {look if kind == 'heading' else ''} {'capitals' * (kind == 'heading' and text.isupper())}"
    is_indented = len(lines) > 1 and first.left - lines[1].left > 0.6 * first.size
    starts_anew = not is_first or is_indented or (len(lines) == 1 and first.left - left > 0.6 * first.size)
    return Item(kind, pieces, round(main.size, 1), face.strip(), starts_anew)


def _is_heading(text: str, lines: list[Line], look: str, body: Body) -> bool:
    if _DASHED.fullmatch(text) or (len(lines) == 1 and _names_a_section(lines[0], body)):
        return True
    is_large, numbered = "large" in look, SECTION_NUMBER.match(text)
    if (
        len(lines) > (6 if is_large else 3)
        or len(text) > _LONGEST_HEADING * (1 + is_large)
        or CONTENTS_LINE.search(text)
    ):
        return False
    words = text[numbered.end() :] if numbered else text
    if sum(map(str.isalpha, words)) < 3 or not (words[0].isupper() or words[0].isdigit() or numbered):
        return False
    if any(bool(_look(line, body)) != bool(look) for line in lines):
        return False
    is_sentence = text.endswith((".", ",", ";")) and not (numbered and "bold" in look and len(words.split()) < 9)
    if is_sentence and not (is_large and "bold" in look):
        return False
    if numbered and "." in numbered["number"]:  # 4.1 Selection
        is_titled = all(word[0].isupper() or len(word) < 5 for word in words.split()) and not re.search(
            r"[\d<>≤≥:]", words
        )
        return bool(look) or (len(lines) == 1 and len(words.split()) <= 8 and is_titled)
    if lines[0].size < (0.75 if "bold" in look else 0.93) * body.size:
        return False
    if numbered or look in ("italic", "other") or not look:
        is_brief = len(lines) == 1 and len(words.split()) <= 10
        stands_out = (look and not numbered) or "bold" in look or is_large or (words.isupper() and len(words) > 5)
        return bool(stands_out) and (is_brief or "bold" in look)
    return True
