"""The addresses of the pages."""

from urllib.parse import quote, urlencode, urlsplit

from msgspec import Struct, structs

QUOTE_ANCHOR = "quote"


def address(path: str, *ids: str, **given: object) -> str:
    query = urlencode({name: value for name, value in given.items() if value not in (None, "")}, safe=":")
    return "/".join([path, *(quote(each, safe=":") for each in ids)]) + (f"?{query}" if query else "")


def changed(path: str, request: Struct, **changes: object) -> str:
    """The same page with other parameters, from its first page."""
    return address(path, **structs.asdict(request) | {"page": None} | changes)


def quote_address(doc_id: str, start: int, end: int) -> str:
    return f"{address('/documents', doc_id, start=start, end=end)}#{QUOTE_ANCHOR}"


def web_address(url: str | None) -> str | None:
    """A record's own link, unless it would do anything but open a web page."""
    try:
        return url if url and urlsplit(url).scheme in ("http", "https") else None
    except ValueError:
        return None
