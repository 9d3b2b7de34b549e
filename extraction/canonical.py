"""The form that all stored text takes: NFC, which unlike NFKC leaves `10⁹` and `1½` their meaning."""

import re
from unicodedata import normalize

# Controls and invisible marks would split a word for search, or drive a terminal.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\u2060\ufeff]")


def canonical(text: str) -> str:
    """One line, with single spaces."""
    if not text.isascii():
        text = normalize("NFC", _INVISIBLE.sub("", text))
    elif not text.isprintable():
        text = _INVISIBLE.sub("", text)
    elif "  " not in text:
        return text.strip()
    return " ".join(text.split())
