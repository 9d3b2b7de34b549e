"""Where a source leaves in doubt what a result, a device or an exclusion is of, the dossier does not guess."""

import pytest

from tests.briefing.reading import Written
from tests.briefing.trials import trial
from tests.conftest import Med
from tests.records import adverse_events, article, label, outcome

LABEL = label(
    "<paragraph>4 CONTRAINDICATIONS</paragraph><paragraph>Active bleeding.</paragraph>",
    "<manufacturedProduct><name>Warfarin</name></manufacturedProduct>",
).replace("34068-7", "34070-3")


def with_device(number, title):
    record = trial(number, title, arms=[("Gel", "EXPERIMENTAL", "Levodopa", "Infusion pump")], condition="Tremor")
    record["protocolSection"]["armsInterventionsModule"]["interventions"][1]["type"] = "DEVICE"
    return record


def in_cohorts(number, groups, value):
    arms = [("First", "EXPERIMENTAL", "Zebranib"), ("Second", "EXPERIMENTAL", "Okapimab")]
    events = adverse_events(groups, serious=[(f"Rash {value}", (1, 50), (2, 50))])
    return trial(number, "Two drugs", arms=arms, outcomes=[outcome(groups, [value, "9"])], events=events)


def excluding(number, *criteria):
    record = trial(number, "Exclusions", drug="Naproxen")
    text = "Inclusion Criteria:\n\n* Gout\n\nExclusion Criteria:\n\n" + "\n".join(f"* {each}" for each in criteria)
    record["protocolSection"]["eligibilityModule"] = {"eligibilityCriteria": text}
    return record


@pytest.fixture(scope="module")
def med(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("doubt"))
    records = [
        with_device(1, "Levodopa gel for tremor"),
        with_device(2, "A new pump for levodopa"),
        in_cohorts(3, ["Cohort 1", "Cohort 2"], "731"),
        in_cohorts(4, ["Zebra 5 mg", "Okapi 5 mg"], "742"),
        excluding(5, "History of asthma", "Uncontrolled hypertension", "Stroke or asthma within 3 months"),
        excluding(
            6,
            "Known asthma or stroke",
            "Atrial fibrillation ablation",
            "Heart rate < 40 bpm",
            "If on digoxin, heart rate < 55 bpm",
        ),
        trial(7, "Words apart", condition="Pulmonary hypertension due to left heart disease"),
        trial(8, "Words together", condition="Hypertensive heart disease"),
    ]
    for at, record in enumerate(records):
        med.write(f"{at}.json", record)
    for at, title in enumerate(["Serotonin–norepinephrine reuptake inhibition in gout", "Serotonin in gout"]):
        med.write(f"{at}.xml", article("<p>Text.</p>", "", pmcid=f"PMC9999990{at}").replace("An article", title))
    med.write("label.xml", LABEL)
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    return med


def test_a_drugs_trial_is_not_its_pumps(med, tmp_path):
    assert Written(med, tmp_path, "infusion pump").relations() == {"NCT99999001": "accessory", "NCT99999002": "subject"}


def test_a_group_that_may_have_had_the_other_drug_is_not_shown(med, tmp_path):
    page = Written(med, tmp_path, "zebranib").markdown
    assert [said in page for said in ("731 ", "Rash 731", "742", "Rash 742")] == [False, False, True, True]


def test_a_qualified_exclusion_is_not_counted_as_of_every_case(med, tmp_path):
    dossier = Written(med, tmp_path, "naproxen")
    counts = {each["name"]: (each["sources"], each["outright"]) for each in dossier.json["eligibility"]["exclusions"]}
    assert counts == {"asthma": (2, 2), "stroke": (2, 1), "hypertension": (1, 0)}
    assert all(said in dossier.words("eligibility") for said in ("With qualifiers", "1 with qualifiers"))


def test_a_limit_for_some_is_told_from_one_for_all(med, tmp_path):
    limits = Written(med, tmp_path, "naproxen").json["eligibility"]["limits"]
    assert {each["kind"]: each["variants"][0]["examples"][0]["high"] for each in limits} == {
        "exclusion": 40,
        "partial": 55,
    }


def test_a_heading_is_no_contraindication(med, tmp_path):
    (warned,) = Written(med, tmp_path, "warfarin").json["safety"]["labels"]
    assert [each["quote"] for each in warned["contraindications"]] == ["Active bleeding."]


def test_a_conditions_words_must_stand_together(med, tmp_path):
    assert Written(med, tmp_path, "hypertensive heart disease").relations() == {"NCT99999008": "subject"}


def test_what_another_drug_acts_on_is_not_the_treatment(med, tmp_path):
    assert list(Written(med, tmp_path, "serotonin").relations()) == ["PMC99999901"]
