"""A dose, a criterion or a piece of advice keeps the words that say whom it is for."""

import pytest

from briefing.phrases import excerpt
from briefing.sections.result_tables import narrowing_column
from tests.briefing.reading import Written
from tests.briefing.trials import death, trial
from tests.conftest import Med
from tests.records import adverse_events

CRITERIA = """Inclusion Criteria:
* Hemoglobin > 10 g/dL
* Diabetes, or a body mass index > 30 kg/m2

Exclusion Criteria:
* Recent stroke
* Surgery within 3 months after a myocardial infarction
* Cancer, except asthma
* Severe hypokalemia
* A decrease in systolic blood pressure > 20 mmHg on standing
* Systolic blood pressure < 90 mmHg
"""
RESULTS = """<table><caption>Table {0}: Efficacy Results in Study {0}</caption>
<thead><tr><th>Endpoint</th><th>Warfarin</th><th>Placebo</th><th>Hazard ratio (95% CI)</th></tr></thead>
<tbody><tr><td>Mortality</td><td>34%</td><td>40%</td><td>0.8{0} (0.74, 0.93)</td></tr></tbody></table>"""
LABEL = {
    "id": "1",
    "set_id": "set-1",
    "version": "1",
    "effective_time": "20240101",
    "openfda": {"brand_name": ["Quaggin"], "generic_name": ["WARFARIN"]},
    "indications_and_usage": [
        "1 INDICATIONS AND USAGE QUAGGIN is indicated for the treatment of gout. "
        "Some drugs have other effects (e.g., on asthma). QUAGGIN is not indicated for migraine."
    ],
    "dosage_and_administration": [
        "2 DOSAGE AND ADMINISTRATION Gout: take two (2) Tablets of 5 mg once daily. ( 2.1 ) "
        "Children: Start slowly. The dose is 1 mg once daily. ( 2.2 ) "
        "2.1 Gout The recommended dose is 10 mg once daily. "
        "2.2 Children No dose adjustment is needed in renal impairment."
    ],
    "warnings_and_cautions": [
        "5 WARNINGS AND PRECAUTIONS Skin Necrosis in Women : Stop the drug. ( 5.1 ) "
        "5.1 Skin Necrosis in Women Necrosis Has occurred. 5.2 Other Matters See below."
    ],
    "clinical_studies": [
        "14 CLINICAL STUDIES Efficacy was shown in two trials (Study 1 and Study 2) in 900 patients with gout. "
        "Study 1 was a randomized trial in adults with tophaceous gout. Study 2 was a randomized trial. "
        "The dose was halved in patients with renal impairment."
    ],
    "clinical_studies_table": [RESULTS.format(1), RESULTS.format(2)],
}
GUIDELINE = """<html><head><title>Advice</title></head><body><h1>Advice</h1><h2>Recommendations</h2>
<p>We recommend adding digoxin to warfarin. (Strong recommendation, high quality evidence)</p>
<p>We recommend against advising patients to avoid warfarin. (Weak recommendation, low quality evidence)</p>
<p>We recommend exercise for adults without a history of gout. (Weak recommendation, low quality evidence)</p>
</body></html>"""


@pytest.fixture(scope="module")
def med(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("context"))
    crossover = trial(
        1,
        "Two periods",
        drug="Warfarin",
        outcomes=[death("0.80")],
        events=adverse_events(["Placebo", "Warfarin"], serious=[("Rash", (5, 200), (40, 200))]),
        eligibilityModule={"eligibilityCriteria": CRITERIA},
    )
    crossover["protocolSection"]["designModule"]["designInfo"]["interventionModel"] = "CROSSOVER"
    vaccine = trial(2, "A booster among COVID-19 vaccines", drug="BNT162b2", condition="Influenza")
    vaccine["derivedSection"] = {
        "interventionBrowseModule": {"meshes": [{"id": "D000090982", "term": "BNT162 Vaccine"}]}
    }
    records = [
        crossover,
        vaccine,
        trial(3, "Digoxin after stents", drug="Digoxin", condition="Felty syndrome"),
        trial(4, "A salt", drug="Zebranib sodium"),
        trial(5, "A diet", drug="Low sodium diet"),
        trial(
            6, "An analogue", arms=[("A", "EXPERIMENTAL", "Exenatide"), ("B", "ACTIVE_COMPARATOR", "Insulin glargine")]
        ),
        {"results": [LABEL]},
    ]
    for at, record in enumerate(records):
        med.write(f"{at}.json", record)
    med.write("advice.html", GUIDELINE)
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    return med


@pytest.fixture(scope="module")
def written(med):
    return Written(med, med.folder / "out", "warfarin")


def test_a_labels_summary_of_doses_is_quoted_whole_point_by_point(written):
    assert [each["quote"] for each in written.json["dosing"]["labels"][0]["passages"]] == [
        "Gout: take two (2) Tablets of 5 mg once daily. ( 2.1 )",
        "Children: Start slowly. The dose is 1 mg once daily. ( 2.2 )",
    ]


def test_only_what_a_criterion_keeps_out_is_counted(written):
    assert {each["name"] for each in written.json["eligibility"]["exclusions"]} >= {"stroke", "cancer", "hypokalemia"}
    assert not {each["name"] for each in written.json["eligibility"]["exclusions"]} & {
        "myocardial infarction",
        "asthma",
    }
    assert "Recent stroke" in written.words("eligibility")


def test_an_alternative_is_no_requirement_and_a_change_no_level(written):
    limits = written.json["eligibility"]["limits"]
    assert {(each["kind"], *(variant["name"] for variant in each["variants"])) for each in limits} == {
        ("inclusion", "> 10 g/dL"),
        ("option", "> 30 kg/m2"),
        ("exclusion", "< 90 mmHg"),
    }


def test_a_crossover_is_marked_with_its_results_and_harms(written):
    assert ("Crossover" in written.words("top"), "A crossover" in written.words("safety")) == (True, True)


def test_a_numbered_trial_reaches_the_first_screen_only_with_its_own_patients(written):
    labelled = [each for each in written.json["headlines"] if each["enrolled"]]
    assert [(each["name"], each["enrolled"]["quote"]) for each in labelled] == [
        ("Study 1", "adults with tophaceous gout")
    ]


def test_a_labels_questions_say_what_it_says(written):
    asked = " ".join(each["question"] for each in written.json["questions"])
    assert all(words in asked for words in ("“Skin Necrosis in Women”", "Study 1 (Quaggin label 2024)", "not for"))
    assert ("Other Matters" in asked, "impaired kidney" in asked) == (False, False)


def test_advice_is_marked_for_what_it_is_about(written, med, tmp_path):
    marks = [
        row.xpath(".//*[@class='caution']/text()") for row in written.page.xpath("//*[@id='guidelines']//tbody/tr")
    ]
    assert marks == [[], ["Advice on another treatment"]]
    assert Written(med, tmp_path, "gout").json["guidelines"]["recommendations"] == []


@pytest.mark.parametrize("condition", ["asthma", "migraine"])
def test_a_label_is_not_indicated_for_all_that_its_indications_name(condition, med, tmp_path):
    assert "no label with this indication" in Written(med, tmp_path, f"warfarin in {condition}").words("top")


def test_a_drug_with_no_class_takes_that_of_its_trials_index_term(med, tmp_path):
    assert Written(med, tmp_path, "COVID-19 vaccines").relations() == {"NCT99999002": "subject"}


def test_a_drugs_trial_in_people_with_a_device_does_not_test_the_device(med, tmp_path):
    assert Written(med, tmp_path, "stents").relations() == {"NCT99999003": "named"}


def test_a_drugs_salt_is_no_trial_of_its_ion(med, tmp_path):
    assert Written(med, tmp_path, "sodium").relations() == {"NCT99999004": "named", "NCT99999005": "subject"}


def test_a_comparator_that_only_has_the_topics_word_is_still_a_comparator(med, tmp_path):
    assert Written(med, tmp_path, "insulin").relations() == {"NCT99999006": "comparator"}


def test_the_first_screen_says_which_other_conditions_came_in(med, tmp_path):
    assert "which takes in Felty syndrome" in Written(med, tmp_path, "rheumatoid arthritis").words("top")


@pytest.mark.parametrize("heading", ["Events / 1000 patient years", "(n = 24)", "(%)", "n (patients with event)"])
def test_a_unit_is_no_subgroup(heading):
    effect = {"quote": "Death | 0.8 | 0.9", "value_text": "0.8", "ci_low_text": None, "arms": ["A", "B"]}
    assert narrowing_column([f"Event | {heading} | ", " | Low | High"], effect) is None


@pytest.mark.parametrize("at", [0, 300, 595])
def test_an_excerpt_holds_the_words_that_it_is_for(at):
    text = f"{('word ' * 120)[:at]}gout {'word ' * (119 - at // 5)}"
    assert "gout" in excerpt(text, at, at + 4, 60)
    assert len(excerpt(text, at, at + 4, 60)) <= 64
