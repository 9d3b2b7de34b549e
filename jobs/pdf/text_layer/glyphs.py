"""A page's visible characters, as runs: those that touch, in one font and on one baseline."""

import ctypes
import re
from collections import defaultdict
from math import hypot
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from msgspec import Struct

from jobs.pdf.text_layer.drawings import Drawings, is_white
from jobs.pdf.text_layer.geometry import Rect, meet, turned

_BOLD = re.compile(r"(?i:bold|black|heavy|demi|-medi$|-medi[A-Z])|\.BI?(?:\+|$)|-Bd|^(?:CM|SF)BX")
_ITALIC = re.compile(r"(?i:ital|oblique)|\.B?I(?:\+|$)|It$|^(?:CM|SF)TI")
_SUBSET = re.compile(r"^[A-Z]{5,6}\+|\+[0-9a-f]{2}$")
_FORCE_BOLD, _IS_ITALIC = 1 << 18, 1 << 6
_SMALLEST_TYPE = 2.0
_LINE_END_HYPHEN = 2  # as PDFium marks it
# The bindings wrap a returned pointer in an object, which costs more than the call itself.
_address_of_object = ctypes.cast(
    pdfium.FPDFText_GetTextObject, ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)
)


class Font(NamedTuple):
    name: str
    bold: bool
    italic: bool


class Run(Struct, gc=False):
    text: str
    left: float
    right: float
    base: float
    size: float
    font: Font
    first: int  # PDFium's numbers for its first and last character
    last: int
    spaces: int  # before it

    @property
    def top(self) -> float:
        return self.base - 0.8 * self.size

    @property
    def bottom(self) -> float:
        return self.base + 0.2 * self.size


class _Setting(NamedTuple):
    quarters: int  # clockwise turns that set it upright
    base: float
    size: float
    font: Font


def read_runs(text_page: Any, drawings: Drawings) -> dict[int, list[Run]]:
    """By the turn that sets them upright, and in that turn's coordinates. Slanted text, as in a watermark, is left."""
    handle, box, fonts = text_page.raw, pdfium.FS_RECTF(), dict[int, Font]()
    pointer = ctypes.cast(handle, ctypes.c_void_p)
    unicode_at, box_at = pdfium.FPDFText_GetUnicode, pdfium.FPDFText_GetLooseCharBox
    runs: dict[int, list[Run]] = defaultdict(list)
    run: Run | None = None
    setting = address = None
    spaces, last_left, after_ligature = 0, 0.0, False
    for index in range(text_page.count_chars()):
        code = unicode_at(handle, index)
        if code in (32, 160) or 0x2000 <= code <= 0x200A or code == 0x202F:
            spaces += 1
            continue
        if code in (9, 10, 13) and pdfium.FPDFText_IsGenerated(handle, index):
            continue
        if (owner := _address_of_object(pointer, index)) != address:
            address = owner
            setting = None if not owner or owner in drawings.clipped else _setting(handle, index, fonts, drawings)
        if setting is None:
            continue
        quarters, base, size, font = setting
        box_at(handle, index, box)
        if quarters == 0:
            left, right = box.left, box.right
        else:
            left, _, right, _ = turned(Rect(box.left, -box.top, box.right, -box.bottom), quarters)
        if 48 <= code <= 57 and (ink := ink_of(text_page, index, quarters)).bottom < base - 0.22 * size:
            base, size = ink.bottom, 0.65 * size  # a font's own superior figure
        character = "-" if code == _LINE_END_HYPHEN and pdfium.FPDFText_IsHyphen(handle, index) else _character(code)
        if run and spaces and after_ligature and left - run.right < 0.05 * size:
            spaces = 0  # InDesign pads a ligature with a space that takes no room
        after_ligature = left == last_left or 0xFB00 <= code <= 0xFB04
        is_alike = run is not None and run.font is font and abs(run.base - base) < 0.3 and abs(run.size - size) < 0.3
        if run and is_alike and not spaces and left >= run.left and -1.2 * size < left - run.right < 0.3 * size:
            run.text += character
            run.right, run.last = right, index
        else:
            run = Run(character, left, right, base, size, font, index, index, spaces)
            runs[quarters].append(run)
        spaces, last_left = 0, left
    return runs


def ink_of(text_page: Any, index: int, quarters: int) -> Rect:
    left, bottom, right, top = text_page.get_charbox(index)
    return turned(Rect(left, -top, right, -bottom), quarters) if quarters else Rect(left, -top, right, -bottom)


def _character(code: int) -> str:
    return chr(code) if code <= 0x10FFFF else "\0"


def _setting(handle: Any, index: int, fonts: dict[int, Font], drawings: Drawings) -> _Setting | None:
    owner, matrix = pdfium.FPDFText_GetTextObject(handle, index), pdfium.FS_MATRIX()
    mode = pdfium.FPDFTextObj_GetTextRenderMode(owner)
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    nominal = pdfium.FPDFText_GetFontSize(handle, index)
    across, up = matrix.a * nominal, matrix.b * nominal
    size = abs(nominal * (matrix.a * matrix.d - matrix.b * matrix.c)) / (hypot(matrix.a, matrix.b) or 1)
    is_slanted = min(abs(across), abs(up)) > 0.05 * max(abs(across), abs(up))
    # Invisible text is some scanner's guess at the page, and its numbers are not to be trusted.
    if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or size < _SMALLEST_TYPE or is_slanted:
        return None
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
    origin = Rect(x.value, -y.value, x.value, -y.value)
    grounds = (drawings.shades, drawings.shapes, drawings.images)
    if is_white(owner) and not any(meet(ground, origin, 2) for kind in grounds for ground in kind):
        return None
    quarters = (0 if across > 0 else 2) if abs(across) > abs(up) else (1 if up > 0 else 3)
    key = ctypes.cast(pdfium.FPDFTextObj_GetFont(owner), ctypes.c_void_p).value or 0
    if key not in fonts:
        fonts[key] = _font(handle, index)
    return _Setting(quarters, turned(origin, quarters).top, size, fonts[key])


def _font(handle: Any, index: int) -> Font:
    buffer, flags = ctypes.create_string_buffer(256), ctypes.c_int()
    pdfium.FPDFText_GetFontInfo(handle, index, buffer, len(buffer), flags)
    name = _SUBSET.sub("", buffer.value.decode(errors="replace"))
    bold = _BOLD.search(name) or flags.value & _FORCE_BOLD or 680 <= pdfium.FPDFText_GetFontWeight(handle, index) <= 900
    return Font(name, bool(bold), bool(_ITALIC.search(name) or flags.value & _IS_ITALIC))
