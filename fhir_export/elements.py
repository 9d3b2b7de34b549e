"""FHIR's data types, as plain JSON values."""

import re
from decimal import Decimal
from typing import Any

import msgspec

from ontology.units import read_unit
from retrieval.rows import Row

Json = dict[str, Any]

UCUM = "http://unitsofmeasure.org"
_EXTENSIONS = "http://hl7.org/fhir/StructureDefinition/"
_PRINTED_DIGITS = re.compile(r"[0-9]*(?:[.,·•∙⋅‧]?[0-9]+)+")
# Only what Markdown would act on, because most clients show these elements as they are.
_MARKDOWN_SIGNS = re.compile(
    r"[\\`*~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(:])|<(?=[A-Za-z/!?])|&(?=#?\w+;)"
    r"|^(?:>|[#+-](?=[ #-]|$))|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )"
)

# A FHIR decimal keeps its precision, so 0.90 is written as 0.90.
encode = msgspec.json.Encoder(decimal_format="number").encode


def element(**members: object) -> Json:
    """FHIR allows no null, empty text, empty list or empty object."""
    return {name: value for name, value in members.items() if value or isinstance(value, int | Decimal)}


def present(*members: Any) -> list[Any]:
    return [member for member in members if member]


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def markdown(text: str | None) -> str:
    """A source's words, so that they read the same once rendered."""
    return _MARKDOWN_SIGNS.sub(lambda sign: f"\\{sign[0]}", one_line(text))


def notes(*texts: str | None) -> list[Json]:
    return [{"text": markdown(text)} for text in texts if text]


def decimal(value: float, printed: str | None = None) -> Decimal:
    """The value, with as many digits as were printed, however the sign, the point and the exponent were written."""
    exact = Decimal(int(value)) if value.is_integer() and abs(value) < 1e17 else Decimal(repr(value))
    if not (found := _PRINTED_DIGITS.search(printed or "")):
        return exact
    groups = re.findall("[0-9]+", found[0])
    if not exact:
        return Decimal(0).scaleb(-len(groups[-1])) if len(groups) > 1 or not found[0].isdecimal() else exact
    digits = Decimal("".join(groups)).copy_sign(exact)
    as_printed = digits.scaleb(exact.adjusted() - digits.adjusted())
    return as_printed if as_printed == exact else exact


def unit(printed: str | None, code: str | None = None) -> Json:
    """The members of a Quantity that give its unit: coded where UCUM has it, else only in words."""
    code = code or (printed and read_unit(printed))
    coded = {"system": UCUM, "code": code} if code else {}
    return element(unit=one_line(printed) or code, **coded)


def reference(address: str, display: str | None = None) -> Json:
    return element(reference=address, display=one_line(display))


def quotation(row: Row, document: str) -> list[Json]:
    """Extensions with a fact's exact words, and their place in the text that the DocumentReference holds."""
    words = row["quote"].strip()  # a FHIR string has no space at its ends
    offset = row["start_char"] + len(row["quote"]) - len(row["quote"].lstrip())
    place = [
        {"url": "reference", "valueReference": {"reference": document}},
        {"url": "offset", "valueInteger": offset},
        {"url": "length", "valueInteger": len(words)},
    ]
    return [
        {"url": f"{_EXTENSIONS}derivation-reference", "extension": place},
        {"url": f"{_EXTENSIONS}originalText", "valueString": words},
    ]
