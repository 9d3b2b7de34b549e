"""An article's licence, in a form that can be filtered on."""

import re

from extraction.xml_parser import Element
from jobs.parse.inline import flatten

_CREATIVE_COMMONS = re.compile(
    r"creativecommons\.org/(?:licen[cs]es/(?P<terms>by(?:-(?:nc|nd|sa))*)|publicdomain/(?P<free>zero|mark))"
    r"(?:/(?P<version>\d\.\d))?",
    re.IGNORECASE,
)
_PUBLIC_DOMAIN = {"zero": "CC0", "mark": "Public Domain Mark"}


def article_licence(meta: Element) -> str | None:
    """`CC BY-NC 4.0` where the article links to such a licence; otherwise its own statement."""
    licences = meta.findall("permissions/license") or meta.findall("license")
    statements = meta.findall("permissions/copyright-statement") or meta.findall("copyright-statement")
    # In document order, because a CC0 waiver for the data often follows the article's own licence.
    for element in (part for holder in licences + statements for part in holder.iter("*")):
        if name := creative_commons(" ".join([*element.values(), element.text or "", element.tail or ""])):
            return name
    return next(filter(None, map(flatten, licences + statements)), None)


def creative_commons(text: str) -> str | None:
    """The licence whose address is in the text."""
    if not (found := _CREATIVE_COMMONS.search(text)):
        return None
    name = f"CC {found['terms'].upper()}" if found["terms"] else _PUBLIC_DOMAIN[found["free"].lower()]
    return f"{name} {found['version'] or ''}".strip()
