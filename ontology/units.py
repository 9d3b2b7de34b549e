"""Units as UCUM codes: checked, read from print, and converted exactly."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ontology.word_lists import rows

if TYPE_CHECKING:
    from ontology.ucum import Measure

# The parser's time grows faster than a code's length, and no real code comes near this.
LONGEST_CODE = 100
# The size of a degree in kelvins, and absolute zero in those degrees.
TEMPERATURES = {
    "K": (Fraction(1), Fraction(0)),
    "Cel": (Fraction(1), Fraction("-273.15")),
    "[degF]": (Fraction(5, 9), Fraction("-459.67")),
}

_TYPOGRAPHY = str.maketrans("µμ×✕−–·⋅∙•⁄∕º˚", "uuxx--....//°°")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_PER = re.compile(r"\s*(?:/|\bper\b)\s*", re.IGNORECASE)
# x10^9, 10*3, 10E9 cells. "109" may be a flattened 10⁹, but that would be a guess.
_POWER_OF_TEN = re.compile(r"(?:[x*] ?)?10(?:\^|\*\*?|[eE])(-?[1-9]\d?)(?: ?([a-zA-Z].*))?")
_TIMES = re.compile(r"[*.]| x ")
# beats per minute (bpm)
_RESTATED = re.compile(r"([^()]+) \(([^()]+)\)")
# 24 h, 100 mL
_MULTIPLE = re.compile(r"([1-9]\d*)[ -]?([a-zA-Z].*)")
# kg^-1, min-1, (1.73 m^2)^-1
_RECIPROCAL = re.compile(r"[ .]\(?((?:1\.73 ?)?[a-zA-Z]+(?:\^?2)?)\)?\^?-([123])(?!\d)")


@lru_cache(maxsize=4096)
def is_ucum(code: str) -> bool:
    from ontology import ucum

    return len(code) <= LONGEST_CODE and ucum.parse(code) is not None


@lru_cache(maxsize=4096)
def read_unit(text: str) -> str | None:
    """The UCUM code of a unit as it is printed, or None where it is unknown or ambiguous.

    Print is not UCUM, in which "ft" is a femtotonne and "G/L" a gauss per litre. So only the aliases are read, and
    codes that show themselves as UCUM by a bracket or a brace.
    """
    if len(text) > LONGEST_CODE:
        return None
    text = " ".join(text.translate(_TYPOGRAPHY).split())
    if ("[" in text or "{" in text) and is_ucum(text):
        return text
    text = _RAISED.sub(lambda raised: "^" + raised[0].translate(_SUPERSCRIPTS), text)
    text = re.sub(r"\((-[123])\)", r"\1", text)  # kg(-1), as PubMed writes a power
    text = re.sub(r"(?<=[a-z]{3})\(s\)", "s", text)  # milliliter(s)
    if restated := _RESTATED.fullmatch(text):
        # Registries hold such slips as "microgram per deciliter (mg/dL)".
        code = _quotient(restated[1])
        if code and (other := _quotient(restated[2])):
            return code if code == other or convert(1, code, other) == 1 else None
    return _quotient(text)


def convert(value: float | Decimal, source: str, target: str) -> float | None:
    """`value` in another unit, worked out in fractions and rounded once; None where the units are not commensurable."""
    if not math.isfinite(value):
        return None
    exact = Fraction(str(value))
    if source in TEMPERATURES and target in TEMPERATURES:
        (source_degree, source_zero), (target_degree, target_zero) = TEMPERATURES[source], TEMPERATURES[target]
        return float((exact - source_zero) * source_degree / target_degree + target_zero)
    try:
        have, want = _measure(source), _measure(target)
        if have is None or want is None or have.dimensions != want.dimensions:
            return None
        # Ratios of different things are all plain numbers, yet HbA1c of 53 mmol/mol is not 5.3 %.
        if not have.dimensions and have.bases != want.bases:
            return None
        return float(exact * have.size / want.size)
    except OverflowError:
        return None


@lru_cache(maxsize=4096)
def _measure(code: str) -> "Measure | None":
    from ontology import ucum

    return ucum.measure(ucum.parse(code)) if is_ucum(code) else None


def _quotient(text: str) -> str | None:
    text = _RECIPROCAL.sub(lambda part: f"/{part[1]}{part[2].replace('1', '')}", text)
    numerator, *denominators = _PER.split(text)
    # Parentheses are otherwise ignored, but mmHg/(L/min) is not mmHg/L/min.
    if any(part.count("(") > part.count(")") for part in denominators):
        return None
    codes = ["" if numerator in ("", "1") else _numerator(numerator), *map(_denominator, denominators)]
    if any(code and code.startswith("/") for code in codes[1:]):
        return None  # per a rate, as in mmHg/bpm
    return None if None in codes else "/".join(code or "" for code in codes) or None


def _product(text: str) -> list[str]:
    """The factors of ng*h or ng·h; none unless all are known."""
    if whole := _alias(text):
        return [whole]
    factors = [_alias(factor) or "" for factor in _TIMES.split(text)]
    return factors if all(factors) else []


def _numerator(text: str) -> str | None:
    power = _POWER_OF_TEN.fullmatch(text)
    if power is None:
        return ".".join(_product(text)) or None
    unit = _alias(power[2]) if power[2] else ""
    if unit is None:
        return None
    return f"10*{power[1]}{'.' if unit and not unit.startswith('{') else ''}{unit}"


def _denominator(text: str) -> str | None:
    multiple = _MULTIPLE.fullmatch(text)
    if multiple:
        unit = _alias(multiple[2])
        return unit and f"({multiple[1]}.{unit})"
    # Authors mean mL/kg·min both ways, so a product below the line needs its parentheses.
    return ("/".join(_product(text)) or None) if text.startswith("(") and text.endswith(")") else _alias(text)


def _alias(text: str) -> str | None:
    exact, caseless = _aliases()
    key = _alias_key(text)
    return exact.get(key, caseless.get(key.lower())) or None


def _alias_key(text: str) -> str:
    # A full stop between two letters may be a product: m.s is no millisecond.
    return re.sub(r"[ ^()]|\.(?![^\W_])|(?<=\d)\.(?!\d)", "", text)


@cache
def _aliases() -> tuple[dict[str, str], dict[str, str]]:
    """Codes by spelling, and by lower-case spelling where case cannot change the meaning. "" marks the ambiguous."""
    exact: dict[str, str] = {}
    caseless: dict[str, str] = {}
    for code, spellings in rows("unit_aliases.tsv"):
        code = code.removeprefix("?")
        for key in map(_alias_key, spellings.split("|")):
            exact[key] = code
            if len(key) > 1 and caseless.setdefault(key.lower(), code) != code:
                caseless[key.lower()] = ""
    return exact, caseless
