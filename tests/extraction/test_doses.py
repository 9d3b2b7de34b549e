import random
import time

import pytest

from extraction.building.reading import read_text, reading_of
from extraction.doses import doses
from tests.records import article, label, parsed, study

PRODUCT = "<manufacturedProduct><name>Zorvix</name><asEntityWithGeneric><genericMedicine><name>enalapril</name></genericMedicine></asEntityWithGeneric></manufacturedProduct>"


def read(reading):
    rows, text = list(doses(reading)), reading.document.text
    for row in rows:
        assert text[row.start_char : row.end_char] == row.quote
        for field in ("amount_text", "drug", "population"):
            if (start := getattr(row, f"{field}_start")) is not None:
                assert text[start : getattr(row, f"{field}_end")] == getattr(row, field)
    assert len({row.fact_id for row in rows}) == len(rows)
    return rows


def in_label(markup, catalog):
    return read(reading_of(parsed("spl", label(markup, PRODUCT)), catalog))


def in_prose(sentence, catalog):
    return in_label(f"<paragraph>{sentence}</paragraph>", catalog)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Take 10 mg or 20 mg twice daily.", [(10, None, "mg", 2), (20, None, "mg", 2)]),
        ("Give 5 mg to 10 mg/day.", [(5, 10, "mg/d", None)]),
        ("Increase from 5 mg to 10 mg daily.", [(5, None, "mg", 1), (10, None, "mg", 1)]),
        ("Increase from 1 mg, 2 mg to 3 mg daily.", [(amount, None, "mg", 1) for amount in (1, 2, 3)]),
        ("Give 60 mg (three 20 mg tablets) every 12 hours.", [(60, None, "mg", 2)]),
        ("Give 4 mg per kg per day in two divided doses.", [(4, None, "mg/kg/d", None)]),
        ("Give 90 mg daily in divided doses.", [(90, None, "mg", None)]),
        ("Infuse 2 mcg/kg/min.", [(2, None, "ug/kg/min", None)]),
        ("Take 2 tablets every 6 hours.", [(2, None, "{tablet}", 4)]),
        ("Give 8 mg once, then 4 mg q8h.", [(8, None, "mg", None), (4, None, "mg", 3)]),
        ("Day 4 - 70 mg daily.", [(70, None, "mg", 1)]),
        ("Give between 10 and 60 mcg/min.", [(10, 60, "ug/min", None)]),
        ("Give placebo matching enalapril 10 mg daily.", []),
        ("Give placebo matching enalapril: 10 mg daily.", []),
        ("Give matching placebo for enalapril 5 mg and 10 mg.", []),
        ("Make increments in dosage of 25 mg.", []),
        ("Give 2.5 mg kg(-1) once daily.", [(2.5, None, "mg/kg", 1)]),
        ("Give 10 mg of enalapril base per kilogram.", [(10, None, "mg/kg", None)]),
        ("Give 0.2 g fish oil/kg BW/d.", [(0.2, None, "g/kg/d", None)]),
        ("Infuse 40 mg enalapril/hour.", [(40, None, "mg/h", None)]),
        ("Infuse 6 mL (12 mg) per hour.", [(12, None, "mg/h", None)]),
        ("Give 1.6 g carbohydrates per kg.", []),
        ("Take 8 mg x 3 capsules daily.", [(3, None, "{capsule}", 1)]),
        ("Give 10 mg twice/d.", [(10, None, "mg", 2)]),
        ("Use the 590 mg/8.4 mL solution.", []),
        ("Give on Day 1 500 mg.", [(500, None, "mg", None)]),
        ("Give 50 mg/m2 on Days 1 and 8 every 21 days.", [(50, None, "mg/m2", None)]),
        ("Give 50 mg/m2 on Day 1 of each 21-day cycle.", [(50, None, "mg/m2", None)]),
        ("Never exceed 4 g in 24 hours.", [(4, None, "g/d", None)]),
        ("Give 50,100 or 200 mg.", [(50, None, "mg", None), (100, None, "mg", None), (200, None, "mg", None)]),
        ("Raise the dose in increments of 5 mg every week.", []),
        ("Do not split the 40 mg tablets.", []),
        ("Each vial contains 100 mg.", []),
        ("The suspension has 125 mg/5 mL.", []),
        ("Dilute in 250 mL of saline.", []),
        ("Stop if bilirubin is 3 mg/dL.", []),
        ("In rats, 30 mg/kg daily was lethal.", []),
    ],
)
def test_amounts(sentence, expected, catalog):
    assert [(d.amount, d.amount_max, d.unit, d.frequency_per_day) for d in in_prose(sentence, catalog)] == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Give 160 mg (two 80 mg injections), followed by 40 mg weekly.", [(160, "mg"), (40, "mg")]),
        ("The dose is 300 mg, as two subcutaneous injections of 150 mg.", [(300, "mg")]),
        ("Each vial contains 500 mg; the recommended dose is 15 mg/kg.", [(15, "mg/kg")]),
        ("Acute gout: 1.2 mg at the first sign of a flare.", [(1.2, "mg")]),
        ("Give a single 2 g dose before the procedure.", [(2, "g")]),
        ("Hypokalemia: 40 mEq per day in divided doses.", [(40, "meq/d")]),
        ("Give 10 mg/kg on days 0 and 1, and 5 mg/kg on day 2.", [(10, "mg/kg"), (5, "mg/kg")]),
        ("Tablets: 25 mg, 50 mg and 100 mg.", []),
        ("Each mL of the oral solution delivers 2 mg of drug.", []),
        ("Add the contents of one packet (4 g) to water and stir.", []),
        ("Take with a meal that has about 20 g of fat.", []),
        ("Omit the dose until resolved, then ↓ 50 mg/m2.", []),
    ],
)
def test_a_label_and_plain_text_agree(sentence, expected, catalog):
    for rows in (in_prose(sentence, catalog), read(read_text(sentence, catalog))):
        assert [(d.amount, d.unit) for d in rows] == expected


@pytest.mark.parametrize(
    ("sentence", "total"),
    [
        ("Do not exceed 3,200 mg total daily dose.", True),
        ("Take 250 mg three times a day and at bedtime.", False),
        ("Repeat every 5 minutes up to a total of 10 mg.", False),
    ],
)
def test_no_frequency_that_would_mislead(sentence, total, catalog):
    assert [(d.is_daily_total, d.frequency_per_day) for d in in_prose(sentence, catalog)] == [(total, None)]


def test_list_items_keep_their_populations(catalog):
    rows = in_label("<list><item>Adults: 10 mg</item><item>Children: 5 mg</item></list>", catalog)
    assert [(d.population, d.amount, d.drug) for d in rows] == [
        ("Adults", 10, "enalapril"),
        ("Children", 5, "enalapril"),
    ]
    assert rows[0].concept_id is not None


@pytest.mark.parametrize(
    ("sentence", "population"),
    [
        ("Adults: give 50 mg daily, except in patients with cirrhosis.", "Adults"),
        ("Not for use in children under 6 months: give 2 mg daily.", None),
        ("Doses of 80 mg daily have not been studied in children.", None),
        ("Give 5 mg daily in children.", "children"),
    ],
)
def test_those_left_out_are_not_the_population(sentence, population, catalog):
    assert [row.population for row in in_prose(sentence, catalog)] == [population]


def test_a_whole_regimen(catalog):
    first, last = in_prose(
        "In patients with gout, start at 5 mg orally every 4 to 6 hours for 2 weeks; do not exceed 40 mg/day.", catalog
    )
    assert (first.dose_type, first.route, first.duration_days, first.population) == (
        "starting",
        "PO",
        14,
        "patients with gout",
    )
    assert (first.frequency_per_day, first.frequency_per_day_max) == (4, 6)
    assert (last.dose_type, last.is_daily_total, last.route) == ("maximum", True, None)


@pytest.mark.parametrize(
    ("sentence", "drug"),
    [
        ("Premedicate with dexamethasone 8 mg.", "dexamethasone"),
        ("Give 8 mg of dexamethasone first.", "dexamethasone"),
        ("Give 2 mg of dexamethasone phosphate per kg.", "dexamethasone"),
        ("With ketoconazole, the dose is 5 mg.", "enalapril"),
        ("The dose of metformin in this regimen is 500 mg.", "metformin"),
        ("Give 4 g of aqueous blorpacillin first.", None),
        ("Give blorpacillin 4 mg daily.", None),
        ("Ribavirin dosing is weight-based (1000 mg).", None),
    ],
)
def test_whose_dose(sentence, drug, catalog):
    assert [d.drug for d in in_prose(sentence, catalog)] == [drug]


@pytest.mark.parametrize(
    ("sentence", "flag"),
    [
        ("Give 20 to 10 mg daily.", "reversed_range"),
        ("Give 0 . 2 5 mg daily.", "unread_number"),
        ("Give 0 . 5 mg daily.", "unread_number"),
        ("Give 8,12 or 16 units daily.", "unread_number"),
        ("Give 5 mg/blorp daily.", "unknown_unit"),
        ("Give 49/51 mg daily.", "unassigned_component"),
    ],
)
def test_flags(sentence, flag, catalog):
    assert {tuple(d.flags) for d in in_prose(sentence, catalog)} == {(flag,)}


def test_a_dose_after_another_drug_s_is_not_the_label_s(catalog):
    rows = in_prose("Give rituximab 250 mg first. Raise the rate to 400 mg/hr. The recommended dose is 5 mg.", catalog)
    assert [d.drug for d in rows] == ["rituximab", None, "enalapril"]


def test_table_cells_are_read_with_their_headers(catalog):
    head = "<tr><th>Body weight</th><th>Starting dose (mg) twice daily</th><th>Tablet strength</th></tr>"
    table = f"<table><thead>{head}</thead><tbody><tr><td>20 to 30 kg</td><td>15</td><td>5 mg</td></tr></tbody></table>"
    assert [(d.amount, d.unit, d.frequency_per_day, d.dose_type, d.population) for d in in_label(table, catalog)] == [
        (15, "mg", 2, "starting", "20 to 30 kg")
    ]


def test_an_arm_states_a_dose_once(catalog):
    record = study(arms=[("Enalapril 10 mg", "EXPERIMENTAL", "Enalapril 10 mg")])
    record["protocolSection"]["armsInterventionsModule"]["armGroups"][0]["description"] = "10 mg twice daily"
    rows = [d for d in read(reading_of(parsed("ctgov", record), catalog)) if "armGroups" in d.locator]
    assert [(d.drug, d.amount, d.frequency_per_day) for d in rows] == [("Enalapril", 10, 2)]


def test_a_paper_is_read_in_its_methods(catalog):
    sections = {
        "Methods": "Patients took sacubitril/valsartan 49/51 mg twice daily. Babies weighed 2500 g.",
        "Discussion": "Others gave aspirin 81 mg.",
    }
    body = "".join(f"<sec><title>{title}</title><p>{text}</p></sec>" for title, text in sections.items())
    assert [(d.drug, d.amount) for d in read(reading_of(parsed("jats", article(body)), catalog))] == [
        ("sacubitril", 49),
        ("valsartan", 51),
    ]


def test_a_printed_dose_is_read_back(catalog):
    draw = random.Random(7)
    units = {
        "mg": "mg",
        "milligrams": "mg",
        "mcg": "ug",
        "µg": "ug",
        "g": "g",
        "IU": "[IU]",
        "mg/kg": "mg/kg",
        "mg per kg": "mg/kg",
        "mg/m²": "mg/m2",
        "mg/m2": "mg/m2",
    }
    often = {
        "once daily": 1,
        "BID": 2,
        "t.i.d.": 3,
        "four times a day": 4,
        "q8h": 3,
        "every 12 hours": 2,
        "every other day": 0.5,
        "weekly": 1 / 7,
        "Q3W": 1 / 21,
    }
    routes = {"orally": "PO", "by mouth": "PO", "IV": "IV", "subcutaneously": "SC"}
    frames = [
        "Patients received metformin {} for 10 days",
        "The dose of metformin is {} for ten days",
        "Metformin ({} x 10 days) was given",
    ]
    for _ in range(400):
        amount = draw.choice([0.25, 2.5, 10, 75, 1500, 20000])
        most = draw.choice([None, amount * 2])
        unit, rate, route = (draw.choice(list(choices)) for choices in (units, often, routes))
        style, space = draw.choice(["{:g}", "{:,g}"]), draw.choice([" ", ""])
        dash = draw.choice(["-", "–", " to ", f"{space}{unit} to "])
        printed = style.format(amount) + (dash + style.format(most) if most else "") + space + unit
        sentence = (
            draw.choice(frames).format(draw.choice([f"{printed} {route} {rate}", f"{printed}, {route}, {rate}"])) + "."
        )
        got = [
            (d.drug.lower(), d.amount, d.amount_max, d.unit, d.route, d.frequency_per_day, d.duration_days)
            for d in read(read_text(sentence, catalog))
        ]
        assert got == [("metformin", amount, most, units[unit], routes[route], round(often[rate], 6), 10)], sentence


@pytest.mark.parametrize(
    "piece", ["1", "1, ", "5 mg, ", "give 5 mg daily or ", "(", "patients with ", "1/", "aspirin 5 mg "]
)
def test_time_is_linear(piece, catalog):
    def seconds(repeats):
        reading = read_text(f"Give {piece * repeats} 5 mg", catalog)
        start = time.process_time()
        list(doses(reading))
        return time.process_time() - start

    assert seconds(2400) < 24 * max(seconds(300), 0.005)
