"""How numbers and the signs before them are printed. Each grammar takes the forms that its sources use."""

import re

GROUPED = r"[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}(?![0-9])"  # 1,553
WHOLE = rf"(?:{GROUPED}|[0-9]{{1,9}})(?![0-9]|[.,·][0-9])"  # 300, 1,553
# 7, 7.1, 7·1, .5, 1,010.5; but not 1,5, whose comma may be a decimal point
POINT_DIGITS = rf"(?>{GROUPED}|[0-9]{{1,9}}|(?=\.[0-9]))(?:[.·][0-9]{{1,9}})?+"
COMMA_DIGITS = r"[0-9]{1,9}+(?:[.,][0-9]{1,9})?+"  # 0,74

_PLAIN = str.maketrans({"·": "."} | dict.fromkeys("−–‑", "-") | dict.fromkeys(", £$€"))


def plain_number(printed: str, decimal_comma: bool = False) -> str:
    """As `float` takes it, with all its decimals."""
    return (printed.replace(",", ".") if decimal_comma else printed).translate(_PLAIN)


def plain_operator(printed: str) -> str:
    """One of <, <=, =, >= and >."""
    direction = "<" if re.search("[<˂≤]|less", printed) else ">" if re.search("[>≥]|greater", printed) else ""
    return direction + ("=" if re.search("[=≤≥]", printed) else "")
