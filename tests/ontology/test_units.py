from decimal import Decimal

import pytest
from lxml import etree

from ontology.units import convert, is_ucum, read_unit
from ontology.word_lists import rows

EGFR = "mL/min/{1.73_m2}"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("mcg", "ug"),
        ("µg", "ug"),
        ("μg / dl", "ug/dL"),
        ("IU/L", "[IU]/L"),
        ("mIU/mL", "m[IU]/mL"),
        ("mm Hg", "mm[Hg]"),
        ("mm[Hg]", "mm[Hg]"),
        ("mL/min/1.73 m²", EGFR),
        ("ml per minute per 1·73m^2", EGFR),
        ("mL·min⁻¹·1.73 m⁻²", EGFR),
        ("×10⁹/L", "10*9/L"),
        ("x 10^3 cells/µL", "10*3{cells}/uL"),
        ("mg/kg/day", "mg/kg/d"),
        ("mg kg−1 day−1", "mg/kg/d"),
        ("mEq/L", "meq/L"),
        ("×ULN", "{ULN}"),
        ("MG/DL", "mg/dL"),
        ("mg/24 h", "mg/(24.h)"),
        ("ng·h/mL", "ng.h/mL"),
        ("mL/(kg·min)", "mL/kg/min"),
        ("per mm3", "/mm3"),
        ("mM", "mmol/L"),
        ("mm", "mm"),
        ("°C", "Cel"),
        ("beats per minute (bpm)", "{beats}/min"),
        ("Milliliter(s)", "mL"),
        ("seconds (s)", "s"),
    ],
)
def test_a_printed_unit_is_read(text, code):
    assert read_unit(text) == code
    assert is_ucum(code)


@pytest.mark.parametrize(
    "text",
    [
        *("", "/", "mg/", "patients", "a", "MM", "M", "G/L", "MIU/ML", "109/L", "mL/kg·min", "mmHg/(L/min)"),
        "microgram per deciliter (mg/dL)",
    ],
)
def test_an_unknown_or_ambiguous_unit_is_not_guessed(text):
    assert read_unit(text) is None


def test_every_alias_gives_its_own_valid_code():
    for code, spellings in rows("unit_aliases.tsv"):
        assert code == "?" or is_ucum(code)
        for spelling in spellings.split("|"):
            assert read_unit(spelling) == (None if code == "?" else code), spelling


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (0.07, "g", "mg", 70),
        (Decimal("1.1"), "mg/dL", "g/L", 0.011),
        (1.5, "10*9/L", "{cells}/mm3", 1500),
        (1, "mL/s/{1.73_m2}", EGFR, 60),
        (5, "m[IU]/L", "u[iU]/mL", 5),
        (98.6, "[degF]", "Cel", 37),
        (1, "[Cal]", "kcal", 1),
        (1, "/kg/d", "/kg/wk", 7),
        (30, "mg/g", "ug/mg", 30),
        (60, "U/L", "ukat/L", 1),
    ],
)
def test_conversion_is_exact(value, source, target, expected):
    assert convert(value, source, target) == expected


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (EGFR, "mL/min"),
        (EGFR, "mL/min/m2"),
        ("[IU]/L", "U/L"),
        ("[IU]", "[arb'U]"),
        ("[IU]/mL", "/mL"),
        ("{ULN}", "1"),
        ("meq/L", "mmol/L"),
        ("mg/dL", "mmol/L"),
        ("mmol/mol", "%"),
        ("mmol/L", "10*9/L"),
        ("[pH]", "mol/L"),
        ("mcg", "mcg"),
        ("10*999999999", "1"),
    ],
)
def test_different_things_are_not_converted(source, target):
    assert convert(1, source, target) is None


def test_official_validation_cases(shared):
    cases = etree.parse(shared / "vocab/ucum/UcumFunctionalTests.xml").findall("validation/case")
    assert len(cases) == 529
    assert [case.get("unit") for case in cases if is_ucum(case.get("unit")) != (case.get("valid") == "true")] == []


def test_official_conversion_cases(shared):
    cases = etree.parse(shared / "vocab/ucum/UcumFunctionalTests.xml").findall("conversion/case")
    assert len(cases) == 30
    for case in cases:
        result = convert(Decimal(case.get("value")), case.get("srcUnit"), case.get("dstUnit"))
        # Some outcomes are rounded to the precision of their input.
        places = -Decimal(case.get("outcome")).as_tuple().exponent
        assert round(result, places) == float(case.get("outcome")), case.get("id")


def test_common_example_units(shared):
    lines = (shared / "vocab/ucum/ucum_examples.tsv").read_text(encoding="utf-8").splitlines()[1:]
    codes = [line.split("\t")[1] for line in lines]
    assert (len(codes), [code for code in codes if convert(2, code, code) != 2]) == (848, ["Torr"])
