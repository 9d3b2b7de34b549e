"""What a page draws besides text, and which of its text is clipped away."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from msgspec import Struct
from pypdfium2 import PdfMatrix, PdfPage

from jobs.pdf.text_layer.geometry import Rect, around, meet, turned

_THICKEST_RULE = 3.2
_MOST_SEGMENTS = 2000  # in a path that may be a table's grid
_DEEPEST_FORM = 12
_JOINED_WITHIN = 1.6

Point = tuple[float, float]


class Drawings(Struct):
    rules: list[Rect] = []  # in either direction
    shades: list[Rect] = []  # filled rectangles
    shapes: list[Rect] = []  # curves and slanted lines
    images: list[Rect] = []
    clipped: set[int] = set()  # the addresses of text objects that cannot be seen

    def turned(self, quarters: int) -> "Drawings":
        kinds = (self.rules, self.shades, self.shapes, self.images)
        rules, shades, shapes, images = ([turned(box, quarters) for box in kind] for kind in kinds)
        return Drawings(rules, shades, shapes, images, self.clipped)


def read_drawings(page: PdfPage) -> Drawings:
    found = Drawings()
    left, bottom, right, top = page.get_bbox()
    objects = (pdfium.FPDFPage_GetObject(page, index) for index in range(pdfium.FPDFPage_CountObjects(page)))
    _read(objects, PdfMatrix(1, 0, 0, -1, 0, 0), Rect(left, -top, right, -bottom), 0, found)
    return found


def level_rules(rules: list[Rect]) -> list[Rect]:
    """The horizontal ones, from the top down. Word draws a table's rule cell by cell, so pieces are joined."""
    lines: list[list[Rect]] = []
    for rule in sorted((rule for rule in rules if rule.width >= rule.height), key=lambda rule: rule.top + rule.bottom):
        if not lines or (rule.top + rule.bottom - lines[-1][0].top - lines[-1][0].bottom) / 2 > _JOINED_WITHIN:
            lines.append([])
        lines[-1].append(rule)
    joined: list[Rect] = []
    for line in lines:
        y, first = (line[0].top + line[0].bottom) / 2, len(joined)
        for rule in sorted(line):
            if len(joined) > first and rule.left <= joined[-1].right + _JOINED_WITHIN:
                joined[-1] = joined[-1]._replace(right=max(joined[-1].right, rule.right))
            else:
                joined.append(Rect(rule.left, y, rule.right, y))
    return [rule for rule in joined if rule.width > _THICKEST_RULE]


def upright_rules(rules: list[Rect]) -> list[Rect]:
    return [turned(rule, -1) for rule in level_rules([turned(rule, 1) for rule in rules])]


def _read(objects: Iterator[Any], matrix: PdfMatrix, clip: Rect, depth: int, found: Drawings) -> None:
    sides = [ctypes.c_float() for _ in range(4)]
    for handle in objects:
        kind = pdfium.FPDFPageObj_GetType(handle)
        if (kind == pdfium.FPDF_PAGEOBJ_TEXT and not depth) or not pdfium.FPDFPageObj_GetBounds(handle, *sides):
            continue
        box = Rect(*matrix.on_rect(*(side.value for side in sides)))
        # A figure is often a whole page of another file, cropped; its other text is still in the text layer.
        shown = _clip(handle, matrix, clip) if depth or kind != pdfium.FPDF_PAGEOBJ_PATH else clip
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            if not shown.holds(box):
                found.clipped.add(ctypes.addressof(handle.contents))
        elif shown.width < 0 or shown.height < 0 or not meet(shown, box):
            continue
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            inner = (pdfium.FPDFFormObj_GetObject(handle, n) for n in range(pdfium.FPDFFormObj_CountObjects(handle)))
            _read(inner, _matrix(handle).multiply(matrix), shown, depth + 1, found)
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            _read_path(handle, matrix, box, found)
        elif min(box.width, box.height) <= _THICKEST_RULE:
            found.rules.append(box)  # TeX's drivers draw rules as images
        else:
            (found.images if kind == pdfium.FPDF_PAGEOBJ_IMAGE else found.shades).append(_within(box, shown))


def _read_path(handle: Any, matrix: PdfMatrix, box: Rect, found: Drawings) -> None:
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(handle, filled, stroked)
    if not filled.value and not stroked.value:
        return
    if min(box.width, box.height) <= _THICKEST_RULE:
        found.rules.append(box)
        return
    outlines = _outlines(handle, _matrix(handle).multiply(matrix))
    if outlines is None:
        found.shapes.append(box)
        return
    for points in outlines:
        if stroked.value:
            found.rules += [_spanned([start, end]) for start, end in pairwise(points)]
        whole = _spanned(points)
        if filled.value and min(whole.width, whole.height) <= _THICKEST_RULE:
            found.rules.append(whole)
        elif filled.value and not is_white(handle):
            found.shades.append(whole)


def is_white(handle: Any) -> bool:
    channels = [ctypes.c_uint() for _ in range(4)]
    return bool(pdfium.FPDFPageObj_GetFillColor(handle, *channels)) and all(each.value > 252 for each in channels[:3])


def _outlines(handle: Any, matrix: PdfMatrix) -> list[list[Point]] | None:
    """None unless every segment is level or upright."""
    count = pdfium.FPDFPath_CountSegments(handle)
    if count > _MOST_SEGMENTS:
        return None
    outlines: list[list[Point]] = []
    for index in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(handle, index)
        kind, (x, y) = pdfium.FPDFPathSegment_GetType(segment), _point(segment, matrix)
        if kind == pdfium.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        elif kind != pdfium.FPDF_SEGMENT_LINETO or min(abs(x - outlines[-1][-1][0]), abs(y - outlines[-1][-1][1])) > 1:
            return None
        outlines[-1].append((x, y))
    return outlines


def _clip(handle: Any, matrix: PdfMatrix, outer: Rect) -> Rect:
    clip = pdfium.FPDFPageObj_GetClipPath(handle)
    for path in range(pdfium.FPDFClipPath_CountPaths(clip) if clip else 0):
        if 0 < (count := pdfium.FPDFClipPath_CountPathSegments(clip, path)) <= 16:
            points = [_point(pdfium.FPDFClipPath_GetPathSegment(clip, path, n), matrix) for n in range(count)]
            outer = _within(_spanned(points), outer)
    return outer


def _within(box: Rect, clip: Rect) -> Rect:
    return Rect(*map(max, box[:2], clip[:2]), *map(min, box[2:], clip[2:]))


def _spanned(points: list[Point]) -> Rect:
    return around(Rect(x, y, x, y) for x, y in points)


def _point(segment: Any, matrix: PdfMatrix) -> Point:
    x, y = ctypes.c_float(), ctypes.c_float()
    pdfium.FPDFPathSegment_GetPoint(segment, x, y)
    point: Point = matrix.on_point(x.value, y.value)
    return point


def _matrix(handle: Any) -> PdfMatrix:
    raw = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(handle, raw)
    return PdfMatrix.from_raw(raw)
