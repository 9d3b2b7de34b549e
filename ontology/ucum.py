"""Reduces a UCUM code to an exact multiple of base units. Slow to import: use `ontology.units`.

ucumvert parses the code and pint keeps its dimensions. Sizes come from UCUM's own table as fractions, because
ucumvert's pint definitions are floats, make every arbitrary unit equal to 1, and take [Cal] for a small calorie.
"""

from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from pint.util import UnitsContainer
from ucumvert import InvalidUcumError, get_ucum_parser, parse_ucum, xml_util  # type: ignore[import-untyped]

from ontology.word_lists import rows

# UCUM makes these plain numbers, but 1 mEq is 1 mmol only for a monovalent ion, and microscopes differ in field.
NOT_NUMBERS = {"mol", "eq", "osm", "[HPF]", "[LPF]"}
# Beyond any real unit, and small enough that exact powers stay cheap.
LARGEST_EXPONENT = 99

_PARSER = get_ucum_parser()
_DEFINITIONS = {unit.code_cs: unit for unit in xml_util.get_units_with_full_definition()}
_PREFIXES = {
    prefix.get("Code"): Fraction(prefix.find("{*}value").get("value")) for prefix in xml_util.root.findall("{*}prefix")
}
_COUNTED = {f"{{{name}}}" for (name,) in rows("unit_counts.txt")}


class Measure(NamedTuple):
    size: Fraction
    dimensions: UnitsContainer = UnitsContainer()
    bases: frozenset[str] = frozenset()  # every base unit in the code, those that cancel included

    def times(self, other: "Measure") -> "Measure":
        return Measure(self.size * other.size, self.dimensions * other.dimensions, self.bases | other.bases)

    def power(self, exponent: int) -> "Measure":
        return Measure(self.size**exponent, self.dimensions**exponent, self.bases)


def parse(code: str) -> Any:
    """The code's syntax tree, or None if it is not UCUM."""
    try:
        # Operators apply from left to right, a leading one too: /kg/d is 1/kg/d.
        tree = parse_ucum(f"1{code}" if code.startswith("/") else code, _PARSER)
    except InvalidUcumError:
        return None
    # ucumvert lets a number take an exponent, as in 10+3, which UCUM writes 10*3.
    units = (node.children[0] for node in tree.find_data("annotatable"))
    return None if any(unit.data == "simple_unit" and unit.children[0].isdecimal() for unit in units) else tree


def measure(node: Any) -> Measure:
    """Raises `OverflowError` for an exponent that no real unit has."""
    if isinstance(node, str):
        return Measure(Fraction(1)) if node.lower() in _COUNTED else _base(node.lower())
    match node.data, node.children:
        case "simple_unit", [prefix, atom]:
            return Measure(_PREFIXES[str(prefix)]).times(_atom(str(atom)))
        case "simple_unit", [atom]:
            return Measure(Fraction(str(atom))) if atom.isdecimal() else _atom(str(atom))
        case "annotatable", [unit, exponent]:
            if abs(int(exponent)) > LARGEST_EXPONENT:
                raise OverflowError(exponent)
            return measure(unit).power(int(exponent))
        case "term", [left, operator, right]:
            return measure(left).times(measure(right).power(-1 if operator == "/" else 1))
        case "component", [unit, annotation]:
            return measure(unit).times(measure(annotation))
        case "main_term", ["/", term]:
            return measure(term).power(-1)
        case _:
            (only,) = node.children
            return measure(only)


@cache
def _atom(code: str) -> Measure:
    unit = _DEFINITIONS.get(code)
    # Logarithmic and arbitrary units are no multiple of any other, though [IU] is another spelling of [iU].
    if unit is None or unit.is_special or code in NOT_NUMBERS or (unit.is_arbitrary and unit.defining_unit == "1"):
        return _base(code)
    return Measure(Fraction(unit.conversion_factor)).times(measure(parse(unit.defining_unit)))


def _base(name: str) -> Measure:
    return Measure(Fraction(1), UnitsContainer({name: 1}), frozenset([name]))
