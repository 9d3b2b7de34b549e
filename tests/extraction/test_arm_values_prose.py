import time

import pytest

from extraction.arm_values import adverse_events, arm_results
from extraction.building.reading import read_text, reading_of
from tests.records import label, parsed


def label_events(text, catalog, section="34084-4"):
    return list(adverse_events(read_text(text, catalog, "dailymed", "Section", section), catalog))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Common reactions were nausea (12% vs 4%).", [("nausea", None, 12, None), ("nausea", None, 4, None)]),
        (
            "Reactions included rash (warfarin 3%, placebo 1%).",
            [("rash", "warfarin", 3, None), ("rash", "placebo", 1, None)],
        ),
        ("Colitis occurred in 2% (4/200) of patients receiving warfarin.", [("Colitis", "warfarin", 2, 4)]),
        (
            "Cough was reported in 9 (6%) of aspirin-treated patients and 3 (2%) of placebo-treated patients.",
            [("Cough", "aspirin", 6, 9), ("Cough", "placebo", 2, 3)],
        ),
        ("Rash occurred in 5% of patients with asthma.", [("Rash", None, 5, None)]),
        ("Rash occurred in 5% of patients receiving warfarin every week with aspirin.", [("Rash", None, 5, None)]),
        ("Discontinuation due to nausea occurred in 3% of patients.", []),
        ("Withdrawal due to an adverse reaction occurred in 3% of patients.", []),
        ("Reactions were nausea or vomiting (8%).", []),
        ("Neuropathy occurred in 20% of patients; 2% had severe cases.", [("Neuropathy", None, 20, None)]),
        ("Patients experienced Grade 3 anemia (9%), rash (2%).", [("anemia", None, 9, None)]),
        ("Pneumonitis resolved in 60% of patients.", []),
        ("Conditions reported at baseline were hypertension (60%).", []),
    ],
)
def test_rates(catalog, text, expected):
    assert [
        (row.term, row.arm, row.percent, row.affected) for row in label_events(text, catalog) if row.cell_text
    ] == expected


def test_what_opens_a_list_holds_for_its_terms(catalog):
    rows = label_events(
        "Serious Grade 3 reactions leading to discontinuation were colitis (2%) and rash (1%).", catalog
    )
    assert [(row.term, row.serious, row.grade, row.notes) for row in rows if row.percent] == [
        (term, True, "Grade 3", "leading to discontinuation") for term in ("colitis", "rash")
    ]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Severe hepatitis and rash have been reported. Rash may recur.", ["hepatitis", "rash"]),
        ("Pancreatitis has occurred in patients with type 2 diabetes.", ["Pancreatitis"]),
        ("The differential diagnosis includes anticholinergic toxicity and fever.", []),
        ("Rash resembling psoriasis has occurred.", ["Rash"]),
        ("Cases had sepsis, surgery, pneumonia and shock.", ["sepsis", "pneumonia", "shock"]),
        ("No cases of anaphylaxis were seen.", []),
        ("Monitor patients for fever and cough.", []),
        ("Hepatotoxicity: Monitor liver tests.", ["Hepatotoxicity"]),
        ("Increases in ALT and AST may occur.", ["Increases in ALT", "Increases in AST"]),
        (
            "Bacterial and fungal infections, some fatal, have occurred.",
            ["Bacterial infections", "fungal infections", "death"],
        ),
        (
            "Injection site reactions (pain, itching) were seen.",
            ["Injection site reactions", "Injection site pain", "Injection site itching"],
        ),
        ("Tell patients to report:\n* chest pain\n* fainting", []),
    ],
)
def test_named_reactions(catalog, text, terms):
    rows = label_events(text, catalog, "43685-7")
    assert [row.term for row in rows] == terms
    assert all(row.percent is None and row.arm is None for row in rows)


def test_other_sections_and_the_registry_give_nothing(catalog):
    assert label_events("Hepatitis has been reported.", catalog, "34067-9") == []
    assert list(adverse_events(read_text("Adverse events were nausea (12% vs 4%).", catalog, "ctgov"), catalog)) == []


def test_a_papers_citation_of_another_is_flagged(catalog):
    reading = read_text("In an earlier trial, adverse events included nausea (12%).", catalog, "pmc", "Discussion")
    reading.study_id = "NCT00000001"
    rows = adverse_events(reading, catalog)
    assert [(row.term, row.flags, row.study_id) for row in rows] == [("nausea", ["cited_result"], None)]


@pytest.mark.parametrize(
    ("section", "ending", "flags"),
    [("Results", "", []), ("Results", " in a previous trial", ["cited_result"]), ("Discussion", "", ["cited_result"])],
)
def test_whose_result(catalog, section, ending, flags):
    text = f"The trial was randomized. Mortality was lower with aspirin than with placebo (4% vs 9%){ending}."
    assert [row.flags for row in arm_results(read_text(text, catalog, "pmc", section))] == [flags, flags]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Relapse occurred in 30 of 200 patients (15%) in the aspirin group and 50 of 200 patients (25%) in the placebo group.",
            [("Relapse", "aspirin group", 30, 200), ("Relapse", "placebo group", 50, 200)],
        ),
        (
            "Median survival was 12.1 months with warfarin versus 9.0 months with placebo.",
            [("Median survival", "warfarin", 12.1, None), ("Median survival", "placebo", 9, None)],
        ),
        (
            "The cure rate was 80% and 60% in the aspirin and placebo groups, respectively.",
            [("cure rate", "aspirin group", 80, None), ("cure rate", "placebo group", 60, None)],
        ),
        (
            "Mortality was lower with aspirin than with placebo (4% vs 9%).",
            [("Mortality", "aspirin", 4, None), ("Mortality", "placebo", 9, None)],
        ),
        ("Mortality was lower with aspirin than with placebo (9% vs 4%).", []),
        ("Mortality was 4% versus 9%.", []),
        ("The median number of prior therapies was 2 in the aspirin group and 3 in the placebo group.", []),
        ("Mean age was 61 years in the aspirin group and 62 years in the placebo group.", []),
    ],
)
def test_results(catalog, text, expected):
    rows = arm_results(read_text(f"The trial was randomized. {text}", catalog, "pubmed", "Results"))
    assert [(row.outcome, row.arm, row.value, row.analyzed) for row in rows] == expected


@pytest.mark.parametrize(
    "piece", ["nausea (1% vs 2%), ", "no rash, ", "1", "12 (", "grade 3 ", "of the ", "a ", "^a,", "≥5% ", "if x "]
)
def test_time_grows_in_step_with_a_repetitive_line(catalog, piece):
    def seconds(times):
        line = f"Adverse reactions with placebo were {piece * times}"
        body = f"<paragraph>{line}</paragraph><table><caption>{line}</caption><tr><td>{line}</td><td>{line}</td></tr><tr><td>Rash</td><td>1%</td></tr><tr><td>{line}</td><td>{piece * times}</td></tr></table>"
        readings = [
            reading_of(parsed("spl", label(body).replace("34068-7", code)), catalog) for code in ("34084-4", "34092-7")
        ]
        for reading in readings:
            reading.sentences(reading.blocks[-3])
        start = time.process_time()
        for reading in readings:
            list(adverse_events(reading, catalog)), list(arm_results(reading))
        return time.process_time() - start

    assert seconds(3200) < 24 * max(seconds(400), 0.01)
