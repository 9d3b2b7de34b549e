"""Reads a mathematical sign by its shape.

Publishers' symbol fonts often call a minus `2` or a control character, `=` `¼` and `<` `,`: "−0.5" comes out as "20.5".
"""

from functools import cache
from typing import Any

import pypdfium2.raw as pdfium
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from jobs.pdf.text_layer.geometry import Rect

_SIDE = 32  # pixels
_LEAST_MATCH = 0.93
_LESS = [(1, 0, 0, 0.5), (0, 0.5, 1, 1)]
_AT_MOST = [[(1, 0.03, 0, tip), (0, tip, 1, 2 * tip - 0.03), (0, 0.97, 1, 0.97)] for tip in (0.33, 0.37, 0.41)]
_AT_MOST_SLANTED = [(1, 0, 0, 0.37), (0, 0.37, 1, 0.74), (0, 0.63, 1, 1)]
# Strokes in the glyph's own box, from the top left.
_STROKES: list[tuple[str, list[Any]]] = [
    *(("=", [(0, y, 1, y) for y in (0, inner, 1 - inner, 1)]) for inner in (0.03, 0.1, 0.2)),
    ("+", [(0, 0.5, 1, 0.5), (0.5, 0, 0.5, 1)]),
    ("×", [(0, 0, 1, 1), (0, 1, 1, 0)]),
    ("±", [(0, 0.4, 1, 0.4), (0.5, 0, 0.5, 0.8), (0, 1, 1, 1)]),
    ("±", [(0, 0.36, 1, 0.36), (0.5, 0, 0.5, 0.72), (0, 0.95, 1, 0.95)]),
    ("±", [(0, 0.5, 1, 0.5), (0.5, 0, 0.5, 1), (0, 1, 1, 1)]),
    *(
        pair
        for signs, strokes in (("<>", _LESS), *(("≤≥", each) for each in (*_AT_MOST, _AT_MOST_SLANTED)))
        for pair in ((signs[0], strokes), (signs[1], [(1 - a, b, 1 - c, d) for a, b, c, d in strokes]))
    ),
]


def sign_by_extent(ink: Rect) -> str | None:
    """`ink` is in ems, from the baseline."""
    is_mid_height = -0.48 < (ink.top + ink.bottom) / 2 < -0.16
    if is_mid_height and ink.height < 0.13 and 0.38 < ink.width < 0.85:
        return "−"
    if is_mid_height and 0.04 < ink.height < 0.19 and 0.04 < ink.width < 0.19:
        return "·"
    return None


def may_be_sign(ink: Rect) -> bool:
    return 0.35 < ink.width < 0.9 and 0.15 < ink.height < 1.45 * ink.width


def sign_by_shape(page: Any, box: Rect, quarters: int) -> str | None:
    """`box` is the glyph's ink on the page, and `quarters` turns it upright."""
    return sign_of(_drawn(page, box).rotate(-90 * quarters))


def sign_of(ink: Image.Image) -> str | None:
    """Its ink must lie along the sign's strokes, and cover them."""
    near_ink = ink.filter(ImageFilter.MaxFilter(5))
    matches = [(min(_share(ink, near), _share(line, near_ink)), sign) for sign, line, near in _templates()]
    match, sign = max(matches)
    return sign if match >= _LEAST_MATCH else None


def _drawn(page: Any, box: Rect) -> Image.Image:
    from pypdfium2 import PdfBitmap

    left, _, _, top = page.get_bbox()
    x_scale, y_scale = _SIDE / box.width, _SIDE / box.height
    bitmap = PdfBitmap.new_native(_SIDE, _SIDE, pdfium.FPDFBitmap_BGRx)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, _SIDE, _SIDE)
    matrix = pdfium.FS_MATRIX(x_scale, 0, 0, y_scale, (left - box.left) * x_scale, -(top + box.top) * y_scale)
    pdfium.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, pdfium.FS_RECTF(0, 0, _SIDE, _SIDE), 0)
    ink = ImageOps.autocontrast(bitmap.to_pil().convert("L")).point(lambda shade: 255 * (shade < 128))
    # No sign covers most of its box, so that is light type on a dark ground.
    return ImageOps.invert(ink) if ink.histogram()[255] > 0.6 * _SIDE**2 else ink


@cache
def _templates() -> list[tuple[str, Image.Image, Image.Image]]:
    templates = []
    for sign, strokes in _STROKES:
        line = Image.new("L", (_SIDE, _SIDE))
        for stroke in strokes:
            ImageDraw.Draw(line).line([1 + part * (_SIDE - 3) for part in stroke], 255)
        templates.append((sign, line, line.filter(ImageFilter.MaxFilter(7))))
    return templates


def _share(ink: Image.Image, within: Image.Image) -> float:
    return ImageChops.darker(ink, within).histogram()[255] / max(1, ink.histogram()[255])
