"""Raised and lowered text, written as the parsers of XML write it, so that no mark fuses with a number."""

import re

from extraction.canonical import raise_text

_CITATIONS = re.compile(r"\d{1,3}(?: ?[,–−-] ?\d{1,3})*,?")
# 10⁹, kg/m², I², χ², min⁻¹
_TAKES_A_POWER = re.compile(r"(?:(?<![\d.,·])10|(?<![A-Za-z])(?:[cdkmnµμ]?m|[IRrχXxτηs]|[Cc]hi|[Tt]au|in|ft))$")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SAME_ON_THE_LINE = {"o": "°", "◦": "°", "∘": "°", ".": "·", "TM": "™"}


def raised(before: str, mark: str, after: str) -> str:
    """`before` and `after` are the text that touches the mark on either side."""
    if mark in _SAME_ON_THE_LINE and (mark != "o" or after[:1] in ("C", "F")):
        return _SAME_ON_THE_LINE[mark]
    is_citation = _CITATIONS.fullmatch(mark) and before and not (mark.isdigit() and _TAKES_A_POWER.search(before))
    # In brackets after a bare number, a citation would pass for its percentage or deviation.
    if is_citation and not before[-1].isdigit():
        return f" [{mark.rstrip(',')}]" + (" " if after[:1].isalnum() else "")
    written = raise_text(mark)
    return f"{written} " if written[-1:].isascii() and written[-1:].isalnum() and after[:1].isalnum() else written


def lowered(before: str, mark: str, after: str) -> str:
    if mark[:1].isdigit() and before[-1:].isdigit():
        return mark.translate(_LOWERED) if mark.isdigit() else f"_{mark}"
    return f"{mark} " if mark[-1:].isdigit() and after[:1].isdigit() else mark
