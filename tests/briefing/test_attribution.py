"""Nothing is put down to a treatment that belongs to another arm, period, drug or trial."""

import pytest

from briefing.sections.event_groups import Group, choose_arms
from briefing.sections.result_tables import narrowing_column
from briefing.sources.trial import Trial
from tests.briefing.reading import Written
from tests.briefing.trials import SUPERIOR, death, trial
from tests.conftest import Med
from tests.records import adverse_events, article, hazard_ratio, label, outcome

LABEL = (
    label(
        "<paragraph>Digoxin was studied in one active-controlled trial (METEOR trial). Four U.S. placebo-controlled "
        "trials enrolled 1,094 subjects with mild heart failure.</paragraph>"
        "<table><caption>Table 1. Results of METEOR</caption>"
        "<thead><tr><th>End point</th><th>Digoxin</th><th>Placebo</th><th>Hazard ratio (95% CI)</th></tr></thead>"
        "<tbody><tr><td>Mortality</td><td>34%</td><td>40%</td><td>0.83 (0.74, 0.93)</td></tr></tbody></table>",
        "<manufacturedProduct><name>Digoxin</name></manufacturedProduct>",
    )
    .replace("34068-7", "34092-7")
    .replace("DOSAGE", "CLINICAL STUDIES")
)


def arms_of(*titles):
    given = [
        {
            "name": name,
            "concept_id": name,
            "other_names": [],
            "role": "tested",
            "arm_id": name,
            "intervention_type": "DRUG",
        }
        for name in ("Zebranib", "Okapimab")
    ]
    study = {"doc_id": "", "study_id": "", "allocation": "RANDOMIZED", "enrollment": 100}
    zebranib = Trial(study, given, [], []).narrowed(given[:1])
    arms = choose_arms(zebranib, [Group(title, title, 100) for title in titles], ())
    return [group.title for group in arms.treated], arms.control and arms.control.title


@pytest.mark.parametrize(
    ("titles", "treated", "control"),
    [
        (["Zebranib 5 mg", "Zebranib 10 mg", "Placebo"], ["Zebranib 5 mg", "Zebranib 10 mg"], "Placebo"),
        (["Arm I Okapimab", "Arm II Zebranib", "Arm III Placebo"], ["Arm II Zebranib"], "Arm III Placebo"),
        (["Run-in: Placebo", "Zebranib", "Placebo", "Zebranib Extension"], ["Zebranib"], "Placebo"),
        (["Zebranib", "Control Group", "Continued Access Group"], ["Zebranib"], "Control Group"),
        (["Placebo (Main)", "Zebranib (Main)", "Zebranib (Eye Sub-study)"], ["Zebranib (Main)"], "Placebo (Main)"),
        (["Part A: Zebranib", "Part B: Zebranib", "Part B: Placebo"], ["Part B: Zebranib"], "Part B: Placebo"),
        (["Okapimab", "Placebo"], [], None),
    ],
)
def test_harms_are_compared_only_between_arms_that_differ_by_the_treatment(titles, treated, control):
    assert arms_of(*titles) == (treated, control)


@pytest.mark.parametrize(("heading", "narrowed"), [("Women", "Women"), ("Rate ratio (95% CI)", None)])
def test_a_measures_name_is_no_subgroup(heading, narrowed):
    effect = {"quote": "Death | 0.8 | 0.9", "value_text": "0.8", "ci_low_text": None, "arms": ["A", "B"]}
    assert narrowing_column([f"Event | {heading} | ", " | Low | High"], effect) == narrowed


def analysed(title, groups, *analyses):
    """Each analysis is its two groups' places, its estimate and its description."""
    return outcome(groups, ["1"] * len(groups), title=title) | {
        "analyses": [
            hazard_ratio(
                value, "0.10", "0.99", groupIds=[f"OG00{at}" for at in pair], groupDescription=said, **SUPERIOR
            )
            for pair, value, said in analyses
        ]
    }


def paper(number, title, abstract, body=""):
    meta = f"<abstract><p>We randomized adults with gout. {abstract}</p></abstract>"
    return article(body, meta, pmcid=f"PMC99999900{number}").replace("An article", title)


@pytest.fixture(scope="module")
def med(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("attribution"))
    factorial = ["Zebranib + Okapimab", "Okapimab", "Zebranib"]
    arms = [(factorial[0], "EXPERIMENTAL", "Zebranib", "Okapimab"), *((x, "EXPERIMENTAL", x) for x in factorial[1:])]
    doses = ["Zebranib 5 mg", "Zebranib 10 mg", "Placebo"]
    rows = [
        {"title": title, "categories": [{"measurements": [{"groupId": f"OG00{at}", "value": value} for at in (0, 1)]}]}
        for title, value in (("Baseline", "611"), ("Week 24", "622"))
    ]
    groups = ["Zebranib", "Okapimab", "Placebo"]
    harms = adverse_events(
        groups, other=[("Cough", (5, 500), (60, 500), (5, 500)), ("Rash", (60, 500), (5, 500), (5, 500))]
    )
    three_arms = [*((name, "EXPERIMENTAL", name) for name in groups[:2]), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]
    valsartan = [("A", "EXPERIMENTAL", "Sacubitril/valsartan"), ("B", "ACTIVE_COMPARATOR", "Valsartan")]
    by_dose = [
        analysed(
            "Flare or death",
            doses,
            ((0, 2), "0.31", "Composite"),
            ((0, 2), "0.32", "Death"),
            ((1, 2), "0.33", "Composite"),
        ),
        analysed("Stroke", doses, ((0, 2), "0.41", ""), ((1, 2), "0.42", "")),
    ]
    tablet = [
        ("A", "EXPERIMENTAL", "Ibuprofen and caffeine"),
        ("B", "EXPERIMENTAL", "Ibuprofen"),
        ("C", "PLACEBO_COMPARATOR", "Placebo"),
    ]
    two_tests = analysed("Death", ["Naproxen", "Placebo"], ((0, 1), "0.71", ""), ((0, 1), "0.71", ""))
    two_tests["analyses"][0] |= {"nonInferiorityType": "NON_INFERIORITY"}
    harmful = hazard_ratio("2.00", "1.60", "2.50", **SUPERIOR)
    against_celecoxib = outcome(["Naproxen", "Celecoxib"], ["2", "1"], harmful, title="Death")
    records = [
        trial(
            1,
            "Factorial",
            900,
            arms=arms,
            outcomes=[analysed("Flare", factorial, ((0, 1), "0.21", ""), ((0, 2), "0.22", ""))],
        ),
        trial(2, "Doses", 800, outcomes=by_dose),
        trial(
            3,
            "Walk",
            700,
            arms=three_arms,
            events=harms,
            outcomes=[outcome(["Zebranib", "Placebo"], title="Walk", classes=rows)],
        ),
        trial(4, "One arm", 600, outcomes=[outcome(["Zebranib"], ["175"], title="Cleared")]),
        trial(5, "Ingredient", arms=valsartan, outcomes=[death("0.80")]),
        trial(6, "Combination", drug="Sacubitril/valsartan", outcomes=[death("0.81")]),
    ]
    records[1]["protocolSection"]["identificationModule"]["acronym"] = "GOUT"
    records += [
        trial(
            7,
            "One tablet",
            arms=tablet,
            outcomes=[analysed("Pain", ["Ibuprofen + Caffeine", "Ibuprofen"], ((0, 1), "0.61", ""))],
        ),
        trial(8, "Two tests", drug="Naproxen", outcomes=[two_tests]),
        trial(
            9,
            "Active control",
            arms=[("Naproxen", "EXPERIMENTAL", "Naproxen"), ("Celecoxib", "ACTIVE_COMPARATOR", "Celecoxib")],
            outcomes=[against_celecoxib],
        ),
    ]
    for at, record in enumerate(records):
        med.write(f"{at}.json", record)
    said = "Mortality was lower with {} than with placebo (HR 0.5{}; 95% CI 0.40 to 0.70)."
    discussion = f"<sec><title>Discussion</title><p>{said.format('warfarin', 3)}</p></sec>"
    med.write("a.xml", paper(1, "A trial of warfarin", said.format("warfarin", 1)))
    med.write("b.xml", paper(2, "Warfarin followed by digoxin: a trial", said.format("digoxin", 2)))
    med.write("c.xml", paper(3, "Another trial of warfarin", "", discussion))
    med.write("d.xml", paper(4, "A post hoc look at a trial of warfarin", said.format("warfarin", 4)))
    med.write("e.xml", LABEL)
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    return med


@pytest.fixture(scope="module")
def written(med):
    return Written(med, med.folder / "out", "zebranib")


def test_a_comparison_that_both_arms_get_the_drug_in_is_not_its_result(written):
    assert ("HR 0.21" in written.words("top"), "HR 0.22" in written.markdown) == (True, False)


def test_the_first_screen_has_all_doses_of_an_outcome_and_none_of_its_components(written):
    assert [value for value in ("0.31", "0.32", "0.33", "0.41", "0.42") if value in written.words("top")] == [
        "0.31",
        "0.33",
    ]
    assert "Analysis: Death" in written.words("endpoints")


def test_a_baseline_is_no_result(written):
    assert ("611" in written.words("top"), "622" in written.words("top")) == (False, True)


def test_a_trial_is_not_named_after_its_condition(written):
    assert written.json["headlines"][1]["name"] == "NCT99999002"


def test_another_drugs_side_effect_is_not_the_treatments(written):
    assert "Commoner with Zebranib Rash (other)" in written.words("safety")
    assert "Cough" not in written.words("safety") + written.words("interview")


def test_no_difference_is_asked_about_where_there_is_one_arm(written):
    asked = [each["question"].split()[0] for each in written.json["questions"] if "no analysis" in each["question"]]
    assert asked == ["NCT99999003"]


def test_a_combination_against_its_ingredient_does_not_test_that_ingredient(med, tmp_path):
    dossier = Written(med, tmp_path, "valsartan")
    assert dossier.relations() == {"NCT99999005": "comparator", "NCT99999006": "subject"}
    assert "Given in a combination" in dossier.words("top")


def test_a_papers_headline_is_its_abstracts_own_result_for_the_treatment(med, tmp_path):
    dossier = Written(med, tmp_path, "warfarin")
    assert [each["name"] for each in dossier.json["headlines"]] == ["PMC999999001"]
    assert ("HR 0.52" in dossier.markdown, "HR 0.53" in dossier.markdown) == (True, False)


def test_a_labels_trial_does_not_take_the_patients_of_the_next_sentences_trials(med, tmp_path):
    dossier = Written(med, tmp_path, "digoxin")
    (table,) = dossier.json["accounts"][0]["tables"]
    assert (table["study_name"], table["enrolled"]) == ("METEOR", None)
    assert "Labels give results of trials that are not shown here" in dossier.words("top")


def test_what_one_tablet_adds_to_the_drug_is_not_the_drugs_result(med, tmp_path):
    assert "HR 0.61" not in Written(med, tmp_path, "ibuprofen").markdown
    assert "HR 0.61" in Written(med, tmp_path, "caffeine").words("top")


def test_superiority_is_shown_where_it_followed_a_test_against_a_margin(med, tmp_path):
    top = Written(med, tmp_path, "naproxen").words("top")
    assert ("Test of non-inferiority" in top, "Superiority test" in top) == (True, True)


def test_results_against_different_comparators_are_no_conflict(med, tmp_path):
    dossier = Written(med, tmp_path, "naproxen")
    assert "HR 2.00 (95% CI 1.60 to 2.50) Naproxen against Celecoxib" in dossier.words("top")
    assert [each for each in dossier.json["questions"] if each["kind"] == "conflict"] == []
