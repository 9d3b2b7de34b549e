"""Holds MinerU's words against the PDF's own.

MinerU fuses raised marks with numbers (`0.7412`) and can lose a minus. Where its letters and digits are those of the
text layer, the text layer's words take their place, each with its own box. Elsewhere, as on a scan, MinerU's stand.
"""

import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from unicodedata import normalize

from msgspec import structs

from jobs.pdf.layout import Item, Piece
from schemas.pdfs import UNREAD_SIGN

_TOKEN = re.compile(r"\S+\s*")
_SIGN = re.compile(r"[<>≤≥±=]|(?<![\w)])[-−–](?= ?\.?\d)")
_MARGIN = 4  # thousandths of the page


def skeleton(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKC", text)))


def take_printed_words(item: Item, pages: dict[int, list[Piece]]) -> None:
    if item.kind == "table":
        _mend_cells(item, _within(item.pieces[0], pages))
    else:
        item.pieces = [word for piece in item.pieces for word in _aligned(piece, _within(piece, pages))]


def _within(box: Piece, pages: dict[int, list[Piece]]) -> list[Piece]:
    return [
        word
        for word in pages.get(box.page, ())
        if box.top <= (word.top + word.bottom) / 2 <= box.bottom
        and box.left - _MARGIN <= (word.left + word.right) / 2 <= box.right + _MARGIN
    ]


def _groups(words: list[Piece]) -> list[list[Piece]]:
    """A sign that stands alone goes with the word after it."""
    groups: list[list[Piece]] = [[]]
    for word in words:
        groups[-1].append(word)
        if skeleton(word.text):
            groups.append([])
    if len(groups) > 1:
        groups[-2] += groups[-1]
    return groups[:-1]


def _aligned(piece: Piece, printed: list[Piece]) -> list[Piece]:
    ours, theirs = _groups(printed), _groups([structs.replace(piece, text=text) for text in _TOKEN.findall(piece.text)])
    our_keys, their_keys = ([skeleton("".join(w.text for w in group)) for group in side] for side in (ours, theirs))
    words: list[Piece] = []
    for _, a, b, c, d in SequenceMatcher(None, their_keys, our_keys, autojunk=len(theirs) > 600).get_opcodes():
        is_same = "".join(their_keys[a:b]) == "".join(our_keys[c:d])
        words += [structs.replace(word) for group in (ours[c:d] if is_same else theirs[a:b]) for word in group]
        if words and not words[-1].text[-1].isspace():
            words[-1].text += " "
    text = "".join(word.text for word in words)
    return words if words and _keeps_signs(piece.text, text) else [piece]


def _keeps_signs(given: str, printed: str) -> bool:
    """The text layer lacks a sign that is drawn, or that its font does not name."""
    return UNREAD_SIGN not in printed and len(_SIGN.findall(printed)) >= len(_SIGN.findall(given))


def _mend_cells(table: Item, printed: list[Piece]) -> None:
    """Cells have no boxes, so a number is changed only where the table prints its digits in just one way."""
    forms: dict[str, list[str]] = defaultdict(list)
    for word in printed:
        forms[skeleton(word.text)].append(word.text.strip())
    pieces = [piece for cell in table.cells for piece in cell.pieces]
    counts = Counter(skeleton(token) for piece in pieces for token in piece.text.split())
    for piece in pieces:
        tokens = piece.text.split()
        for number, token in enumerate(tokens):
            key = skeleton(token)
            stands_alone = not number or skeleton(tokens[number - 1])
            is_certain = len(set(forms[key])) == 1 and len(forms[key]) == counts[key] and stands_alone
            if (
                is_certain
                and any(map(str.isdigit, key))
                and len(forms[key][0]) >= len(token)
                and _keeps_signs(token, forms[key][0])
            ):
                tokens[number] = forms[key][0]
        piece.text = " ".join(tokens)
