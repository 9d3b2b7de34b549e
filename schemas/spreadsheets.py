"""Values as the cells of a CSV file."""

import re

import msgspec

# What a spreadsheet would run as a formula. A signed number is none.
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[-+](?![0-9.,]+$)")
JSON = msgspec.json.Encoder(decimal_format="number", enc_hook=str)


def csv_cell(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else as_text(value)


def as_text(value: object) -> str:
    return JSON.encode(value).decode() if isinstance(value, list | dict | bool) else str(value)
