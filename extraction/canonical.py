"""The form that all stored text takes: NFC, which unlike NFKC leaves `10⁹` and `1½` their meaning."""

import re
from unicodedata import normalize

# Controls and invisible marks would split a word for search, or drive a terminal.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\u2060\ufeff]")
_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
CAN_BE_RAISED = re.compile(r"[-+−–]?[0-9]+[-+−]?|[-+−–]|\([0-9]+\)")
_STANDS_ALONE = re.compile(r"[^0-9A-Za-z]*|st|nd|rd|th")  # †, **, ® and ordinals mean the same on the line


def canonical(text: str) -> str:
    """One line, with single spaces."""
    # Most text is already so, and these two tests cost far less than splitting it into words.
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
        if not text.isprintable():
            text = " ".join(_INVISIBLE.sub("", text).split())
    return normalize("NFC", text.strip())


def raise_text(text: str) -> str:
    if CAN_BE_RAISED.fullmatch(text):
        return text.translate(_RAISED)
    return text if _STANDS_ALONE.fullmatch(text) else f"^{text}"
