"""Puts right the characters that a font misnames, and what marks on the page do to them."""

import re
from bisect import bisect_left, bisect_right
from importlib import resources
from itertools import pairwise
from typing import Any
from unicodedata import normalize

import pypdfium2.raw as pdfium

from jobs.pdf.text_layer.geometry import Rect
from jobs.pdf.text_layer.glyphs import Run, ink_of
from jobs.pdf.text_layer.signs import may_be_sign, sign_by_extent, sign_by_shape
from schemas.pdfs import UNREAD_SIGN

_LIGATURES = {code: normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {
    0xAD: "-",
    0x2010: "-",
    0x2011: "-",
}
_UNNAMED = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_WORD = re.compile(r"[^\W\d_¼ðÞþ]{3}")
_DINGBATS = re.compile(r"(?i)dings|dingbat")
_SPEAKS_FOR_ITSELF = frozenset("−–—±×≤≥<>=≈≠~∼+*†‡§•·")
_UNDERLINED = {">": "≥", "<": "≤", "+": "±"}
_ROWS = resources.files("jobs.pdf.text_layer").joinpath("symbol_font.tsv").read_text("utf-8").splitlines()[1:]
_SYMBOL_FONT = {chr(0xF000 + int(code, 16)): character for code, character in map(str.split, _ROWS)}
_MOST_DRAWN = 60  # glyphs on a page


def name_characters(page: Any, text_page: Any, runs: list[Run], quarters: int) -> None:
    """A font that sets no word on the page may be a symbol font, so its glyphs are read by their shapes."""
    text_fonts = {run.font for run in runs if _WORD.search(run.text)}
    shapes: dict[tuple[str, str], str | None] = {}

    def named(run: Run, character: str, index: int) -> str:
        is_unnamed = _UNNAMED.match(character) is not None
        if _DINGBATS.search(run.font.name):
            return "•"
        if character in _SYMBOL_FONT and "symbol" in run.font.name.lower():
            return _SYMBOL_FONT[character]
        if character in _SPEAKS_FOR_ITSELF or (run.font in text_fonts and not is_unnamed):
            return character
        key = run.font.name, character
        if key not in shapes and len(shapes) < _MOST_DRAWN:
            ink = ink_of(text_page, index, quarters)
            in_ems = Rect(0, (ink.top - run.base) / run.size, ink.width / run.size, (ink.bottom - run.base) / run.size)
            shapes[key] = sign_by_extent(in_ems)
            if not shapes[key] and may_be_sign(in_ems) and character not in "xXχ":
                shapes[key] = sign_by_shape(page, ink_of(text_page, index, 0), quarters)
        if character in "ðÞ" and not shapes.get(key):  # TeX's mathematical fonts
            return "(" if character == "ð" else ")"
        return shapes.get(key) or (UNREAD_SIGN if is_unnamed else character)

    for run in runs:
        is_plain = run.text.isascii() and run.text.isprintable()
        if (
            run.font not in text_fonts
            or (not is_plain and _UNNAMED.search(run.text))
            or _DINGBATS.search(run.font.name)
        ):
            run.text = "".join(named(run, character, run.first + n) for n, character in enumerate(run.text))
        if _SURROGATE.search(run.text):  # a mathematical letter
            run.text = normalize("NFKC", run.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        if not is_plain:
            run.text = run.text.translate(_LIGATURES)


def is_garbled(text_page: Any, runs: list[Run]) -> bool:
    """Whether the page's fonts mostly fail to say which characters they draw."""
    sample = runs[:: max(1, len(runs) // 50)]
    unmapped = [run for run in sample if pdfium.FPDFText_HasUnicodeMapError(text_page, run.first) == 1]
    # Without a map PDFium gives the font's own codes, which are often ASCII all the same.
    unreadable = sum(not re.search("[aeiou0-9]", run.text) for run in unmapped)
    return 2 * max(unreadable, sum(bool(_UNNAMED.search(run.text)) for run in sample)) > len(sample) > 10


def apply_marks(runs: list[Run], rules: list[Rect]) -> tuple[list[Run], set[int]]:
    """Drops what is struck out, as in a protocol's tracked changes. Also gives the `first` of each underlined run."""
    heights = [rule.top for rule in rules]
    kept: list[Run] = []
    underlined = set()
    for run in runs:
        near = rules[
            bisect_left(heights, run.base - 0.45 * run.size) : bisect_right(heights, run.base + 0.2 * run.size)
        ]
        across = [rule for rule in near if rule.left < run.left + 1 and rule.right > run.right - 1]
        if any(rule.top < run.base - 0.15 * run.size for rule in across):
            if kept and abs(kept[-1].base - run.base) < 1 and 0 <= run.left - kept[-1].right + 1 < run.size:
                kept[-1].right, kept[-1].last = run.right, run.last  # or the gap would cut the line
            continue
        if across:
            underlined.add(run.first)
        # Typists make ≥ by underlining >.
        if run.text[0] in _UNDERLINED and any(abs(r.left - run.left) < 1.5 and r.width < run.size for r in near):
            run.text = _UNDERLINED[run.text[0]] + run.text[1:]
        kept.append(run)
    return kept, underlined


def seat_odd_glyphs(runs: list[Run]) -> None:
    """Puts drop capitals and outsize symbols on the line that they are read with, and names Word's hollow bullet."""
    for run, after in pairwise(runs):
        gap = after.left - run.right
        if run.text == "o" and "Courier" in run.font.name and after.font != run.font:
            run.text, run.base, run.size = "◦", after.base if abs(after.base - run.base) < 3 else run.base, after.size
        elif len(run.text) == 1 and run.text.isupper() and run.size > 2 * after.size and abs(gap) < after.size:
            if run.top - after.size < after.base < run.base - after.size / 2:
                run.base, run.size, run.font, run.right = after.base, after.size, after.font, after.left
                after.spaces = after.spaces if run.text in "AI" else 0
        elif after.text in "™®©" and after.size > run.size and max(abs(gap), abs(after.base - run.base)) < run.size:
            after.base, after.size = run.base, run.size
