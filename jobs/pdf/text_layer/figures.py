"""Where a page's figures are. Their labels are scattered numbers, and must be read neither as prose nor as a table."""

from collections.abc import Iterator
from math import inf

from jobs.pdf.layout import caption_kind
from jobs.pdf.text_layer.geometry import Rect, around, meet, shared_width
from jobs.pdf.text_layer.lines import Line
from jobs.pdf.text_layer.sheets import Sheet

_WIDEST_GAP = 60  # points between a figure's parts
_LABELS_WITHIN = 26
_FEWEST_SHAPES = 12  # of a figure whose caption is elsewhere
_MOST_SHAPES = 3000
_WORDS_OF_A_SENTENCE = 10


def figure_labels(sheet: Sheet, text: set[Line]) -> Iterator[list[Line]]:
    """Each figure's. `text` is the lines that are known to belong to none."""
    drawn = sheet.drawings
    captions = {line: kind for line in sheet.lines if (kind := caption_kind(line.text))}
    bounds, free = [*text, *captions], [line for line in sheet.lines if line not in text and line not in captions]
    free = [line for line in free if len(line.words) < _WORDS_OF_A_SENTENCE]
    marks = [*drawn.shapes, *drawn.images, *drawn.shades, *sheet.upright]
    marks = [mark for mark in marks if mark.height < 0.9 * sheet.frame.height]
    has_table = "table" in captions.values()
    rules = sheet.level if has_table else []
    areas = [_above(caption, marks, bounds, free, rules) for caption, kind in captions.items() if kind == "figure"]
    if has_table:  # rules and shading alone may be the table's
        areas = [area for area in areas if area and any(map(area.holds, (*drawn.shapes, *drawn.images)))]
    else:
        for cluster in _clusters(
            [shape for shape in drawn.shapes[:_MOST_SHAPES] if shape.height < 0.5 * sheet.frame.height]
        ):
            if len(cluster) >= _FEWEST_SHAPES and around(cluster).height > _WIDEST_GAP:
                areas.append(around(cluster))
    for area in filter(None, areas):
        if labels := [line for line in free if area.holds(line)]:
            free = [line for line in free if not area.holds(line)]
            yield labels


def _above(caption: Line, marks: list[Rect], text: list[Line], free: list[Line], rules: list[Rect]) -> Rect | None:
    """The drawings that follow one another up the page from a caption, and the labels on top of them."""
    reach = Rect(caption.left, caption.top, max(caption.right, caption.left + 200), caption.top)
    above = [line for line in text if line.bottom < caption.top]
    ceiling = max((line.bottom for line in above if shared_width(line, reach) > 20), default=-inf)
    beside = [line for line in above if ceiling < line.top]
    left = max((line.right for line in beside if line.right <= reach.left + 20), default=-inf)
    right = min((line.left for line in beside if line.left >= reach.right - 20), default=inf)
    top = inf
    for mark in sorted(marks, key=lambda mark: -mark.bottom):
        if ceiling - 2 <= mark.top < caption.top - 5 and left <= mark.left and mark.right <= right:
            if top < inf and mark.bottom < top - 1.5 * _WIDEST_GAP:
                break
            top = min(top, mark.top)
    if top == inf:
        return None
    # A table may stand just above.
    closing = [rule.top for rule in rules if rule.top < top - 2 and shared_width(rule, reach) > 0.9 * reach.width]
    room = Rect(left, max([ceiling, *closing]), right, caption.top)
    for line in sorted(free, key=lambda line: -line.bottom):
        if line.top < top and room.holds(line) and line.bottom > top - _LABELS_WITHIN:
            top = line.top
    return room._replace(top=top)


def _clusters(shapes: list[Rect]) -> list[list[Rect]]:
    clusters: list[tuple[Rect, list[Rect]]] = []
    for shape in shapes:
        near = [cluster for cluster in clusters if meet(cluster[0], shape, _LABELS_WITHIN)]
        clusters = [cluster for cluster in clusters if not any(cluster is other for other in near)]
        members = near[0][1] if near else []
        members += [shape, *(member for _, others in near[1:] for member in others)]
        clusters.append((around([shape, *(area for area, _ in near)]), members))
    return [members for _, members in clusters]
