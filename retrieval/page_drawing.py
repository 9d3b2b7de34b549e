"""The process in which a PDF's pages are drawn."""

import io
from collections.abc import Callable
from typing import NamedTuple

from extraction.isolation import open_pdf, serve
from schemas.errors import BadInputError

_WIDEST, _TALLEST = 2400, 4800  # pixels
_QUALITY = 55


class Box(NamedTuple):
    """In fractions of the page as a viewer shows it, from the top left."""

    left: float
    top: float
    right: float
    bottom: float


class PageImage(NamedTuple):
    content: bytes
    media_type: str
    width: int
    height: int


class Drawing(NamedTuple):
    content: bytes
    parts: list[tuple[int, Box]]  # a page, and what to show of it
    width: int


def _draw(drawing: Drawing, on_page: Callable[[], object]) -> list[PageImage]:
    pdf, images = open_pdf(drawing.content), []
    for number, crop in drawing.parts:
        on_page()
        if not 1 <= number <= len(pdf):
            raise BadInputError(f"there is no page {number}; it has {len(pdf)}")
        if not (0 <= crop.left < crop.right - 0.01 <= 0.99 and 0 <= crop.top < crop.bottom - 0.01 <= 0.99):
            raise BadInputError(f"{tuple(crop)} is no part of a page")
        page = pdf[number - 1]
        width, height = page.get_size()
        across, down = width * (crop.right - crop.left), height * (crop.bottom - crop.top)
        scale = min(min(max(drawing.width, 100), _WIDEST) / across, _TALLEST / down)
        margins = (crop.left * width, (1 - crop.bottom) * height, (1 - crop.right) * width, crop.top * height)
        image, buffer = page.render(scale, crop=margins).to_pil(), io.BytesIO()
        image.save(buffer, "WEBP", quality=_QUALITY, method=2)
        images.append(PageImage(buffer.getvalue(), "image/webp", *image.size))
    return images


if __name__ == "__main__":
    serve(Drawing, _draw)
