from decimal import Decimal

import pytest

from fhir_export.elements import decimal, markdown
from tests.fhir_export.conformance import assert_closed, assert_valid, faults, quotes, read_export
from tests.fhir_export.library import shared_library

pytestmark = pytest.mark.xdist_group("fhir")


def export(med, name="out"):
    result = med("fhir", "export", "--out", med.folder / name)
    assert result.code == 0, result.err
    return read_export(med.folder / name)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return shared_library(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def resources(library):
    return export(library)


@pytest.fixture
def titled(resources):
    def find(words, resource_type="Evidence"):
        (found,) = [each for each in resources.values() if each["resourceType"] == resource_type and each["title"].startswith(words)]  # fmt: skip
        return found

    return find


@pytest.fixture
def valued(resources):
    def find(value):
        return [each for each in resources.values() if "statistic" in each and str(each["statistic"][0]["quantity"]["value"]) == value]  # fmt: skip

    return find


def code(concept):
    return concept["coding"][0]["code"] if "coding" in concept else None


def roles(evidence):
    return [(code(each["variableRole"]), each["description"]) for each in evidence["variableDefinition"]]


def estimates(evidence):
    return {code(each["type"]): each for each in evidence["statistic"][0]["attributeEstimate"]}


def model(evidence):
    return {code(each["code"]): each for each in evidence["statistic"][0]["modelCharacteristic"]}


def test_every_resource_is_valid(resources, shared):
    assert len({resource["resourceType"] for resource in resources.values()}) == 7
    for resource in resources.values():
        assert_valid(resource, shared / "fhir")


def test_references_resolve_and_quotes_hold(resources):
    assert_closed(resources)
    assert all(list(quotes(each)) for each in resources.values() if each["resourceType"] == "Evidence")


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"status": "banana"}, "status"),
        ({"statistic": [{"attributeEstimate": [{"range": {"low": {"value": 2}, "high": {"value": 1}}}]}]}, "rng-2"),
        ({"studyDesign": [{"coding": [{"system": "http://hl7.org/fhir/study-design", "code": "RCT"}]}]}, "code RCT"),
        ({"statistic": [{"quantity": {"value": 1, "system": "http://unitsofmeasure.org", "code": "mcg"}}]}, "UCUM mcg"),
    ],
)
def test_our_checks_catch_what_the_libraries_accept(titled, shared, change, fault):
    assert list(faults(titled("MACE") | change, shared / "fhir")) == [fault]


def test_a_result_carries_what_it_is_of(titled, resources):
    evidence = titled("Hospitalisation")
    assert roles(evidence) == [
        ("population", "All randomised"),
        ("exposure", "Empagliflozin 10 mg"),
        ("referenceExposure", "Placebo"),
        ("measuredVariable", "Hospitalisation for heart failure"),
    ]
    assert len({each["observed"]["reference"] for each in evidence["variableDefinition"]}) == 4
    (statistic,) = evidence["statistic"]
    interval, p = estimates(evidence)["C53324"], estimates(evidence)["C44185"]
    assert (code(statistic["statisticType"]), statistic["sampleSize"]["numberOfParticipants"]) == ("C93150", 810)
    printed = statistic["quantity"]["value"], interval["range"]["low"]["value"], interval["level"]
    assert list(map(str, printed)) == ["0.80", "0.70", "0.9503"]
    assert interval["attributeEstimate"][0]["quantity"] == {"value": 2}
    assert p["quantity"] == {"value": Decimal("0.001"), "comparator": "<"}
    assert model(evidence)["coxProportionalHazards"]["code"]["text"] == "Regression, Cox"
    assert [code(each["valueCodeableConcept"]) for each in evidence["useContext"][:2]] == ["primary", "HDC1R2M35U"]
    assert "certainty" not in evidence


def test_non_inferiority_never_reads_as_benefit(titled):
    evidence = titled("MACE")
    assert "test of non-inferiority" in evidence["title"]
    assert "does not show benefit" in evidence["description"]
    assert estimates(evidence)["C44185"]["description"] == "p < 0.001 for non-inferiority"
    assert "SEVCO:01094" in map(code, evidence["studyDesign"])
    assert str(model(evidence)["margin"]["value"]["value"]) == "1.30"


def test_a_subgroup_is_in_the_title_and_the_population(titled):
    evidence = titled("Stroke")
    assert "subgroup: Subgroup With Diabetes" in evidence["title"]
    assert roles(evidence)[:2] == [("population", "Subgroup With Diabetes; Full analysis set"), ("subpopulation", "Subgroup With Diabetes")]  # fmt: skip


def test_a_posterior_probability_is_not_given_as_a_p_value(titled):
    evidence = titled("Bayesian")
    assert "C44185" not in estimates(evidence)
    assert estimates(evidence)[None]["quantity"] == {"value": Decimal("0.99")}
    assert "posterior probability (registered as a p-value) = 0.99" in evidence["description"]
    assert "About the p-value: A posterior probability" in evidence["description"]


def test_intervals_say_only_what_the_source_does(titled, valued):
    one_sided = estimates(titled("One-sided"))["C53324"]
    assert (one_sided["range"], one_sided["level"]) == ({"high": {"value": Decimal("0.95")}}, Decimal("0.975"))
    assert one_sided["attributeEstimate"][0]["quantity"] == {"value": 1}
    assert estimates(titled("Bayesian"))["0000455"]["description"] == "90% credible interval 0.7 to 0.9"
    unlabelled = estimates(*valued("1.75"))[None]
    assert "level" not in unlabelled and "attributeEstimate" not in unlabelled


def test_measures_without_a_standard_code_get_none(titled):
    assert titled("Logarithm")["statistic"][0]["statisticType"] == {"text": "Hazard Ratio, log"}
    assert str(estimates(titled("Logarithm"))["C44185"]["quantity"]["value"]) == "2.50E-20"
    wins = titled("Wins")["statistic"][0]["statisticType"]
    assert (code(wins), wins["text"]) == ("win-ratio", "Win ratio (registered as Rate Ratio)")


def test_an_unknown_comparator_is_absent(titled):
    evidence = titled("Unnamed groups")
    assert [role for role in roles(evidence) if "xposure" in role[0]] == [("exposure", "Cohort 1"), ("exposure", "Cohort 2")]  # fmt: skip
    assert "comparator not identified" in evidence["title"]


def test_a_difference_has_the_outcomes_unit_only_if_the_groups_values_agree(titled):
    assert titled("Weight")["statistic"][0]["quantity"]["code"] == "kg"
    assert titled("NT-proBNP")["statistic"][0]["quantity"] == {"value": Decimal("-0.29")}  # a logarithm


def test_a_crossovers_groups_are_not_added(titled):
    size = titled("Asthma attack")["statistic"][0]["sampleSize"]
    assert "numberOfParticipants" not in size and "XQ-4471 + Empagliflozin: 20" in size["description"]


def test_flagged_rows_stay_out_and_are_counted(library, resources, valued):
    sound = library.column("SELECT fact_id FROM effects WHERE value IS NOT NULL AND len(flags) = 0")
    assert {each["id"] for each in resources.values() if "statistic" in each} == set(sound)
    assert library.column("SELECT flags FROM effects WHERE value = 0.55") == [["cited_result"]]
    assert not valued("0.55")
    note = resources["ResearchStudy/NCT99999001"]["note"][0]["text"]
    assert "12 analyses, 1 give no estimate and 1 have numbers in doubt" in note


def test_a_paper_names_its_trial_by_identifier(valued):
    (evidence,) = valued("0.33")
    assert evidence["relatedArtifact"][0]["resourceReference"] == {
        "type": "ResearchStudy",
        "identifier": {"system": "https://clinicaltrials.gov", "value": "NCT99999777"},
        "display": "NCT99999777",
    }


def test_a_result_with_no_study_outcome_or_groups_claims_none(valued):
    (evidence,) = valued("1.75")
    assert evidence["title"] == "Outcome not identified: groups not identified"
    assert [each.get("observed") for each in evidence["variableDefinition"]] == [None]
    assert len(evidence["relatedArtifact"]) == 1


def test_a_retracted_papers_result_is_retired(valued, titled):
    (evidence,) = valued("0.22")
    assert evidence["status"] == "retired" and evidence["description"].startswith("RETRACTED")
    assert code(titled("RETRACTED", "Citation")["citedArtifact"]["currentState"][0]) == "retracted"


def test_only_grades_own_words_become_a_rating(resources):
    graded = [each for each in resources.values() if "certainty" in each]
    assert [(code(each["certainty"][0]["rating"]), "statistic" in each) for each in graded] == [("low", False), (None, False)]  # fmt: skip
    assert graded[1]["certainty"][0]["rating"]["text"] == "B (AUA)"


def test_eligibility_has_typed_limits(titled):
    age, lvef, hba1c, either, kidney, liver, inducer = titled("Eligibility", "EvidenceVariable")["characteristic"]

    def limit(characteristic):
        quantity = characteristic["definitionByTypeAndValue"]["valueQuantity"]
        return quantity["comparator"], quantity["value"], quantity["code"]

    def members(characteristic, combination="dataset"):
        assert characteristic["definitionByCombination"]["code"] == combination
        return characteristic["definitionByCombination"]["characteristic"]

    assert [limit(each) for each in (age, lvef, liver)] == [(">=", 18, "a"), (">", 40, "%"), (">", 3, "{ULN}")]
    assert [str(end["value"]) for end in hba1c["definitionByTypeAndValue"]["valueRange"].values()] == ["7.0", "10.5"]
    # A range with an end left out is no Range.
    assert list(map(limit, members(members(either)[1], "all-of"))) == [(">=", 30, "kg/m2"), ("<", 45, "kg/m2")]
    # "Or on dialysis" keeps the limit from being the whole criterion.
    assert list(map(limit, members(kidney))) == [("<", 30, "mL/min/{1.73_m2}")]
    assert [each["exclude"] for each in (lvef, kidney, inducer)] == [False, True, True]
    assert not any("exclude" in each for each in members(kidney))


def test_an_export_replaces_an_earlier_one_whole(library, resources):
    (library.folder / "again").mkdir()
    (library.folder / "again" / "Group.ndjson").write_text('{"resourceType": "Group", "id": "stale"}')
    assert export(library, "again") == resources


def test_export_reports_its_files_and_refuses_what_it_cannot_do(library, med):
    printed = library("fhir", "export", "--json", "--out", library.folder / "counted").json()
    assert {each["type"]: each["count"] for each in printed}["ResearchStudy"] == 2
    assert sorted(file.name for file in (library.folder / "counted").iterdir()) == sorted(f"{each['type']}.ndjson" for each in printed)  # fmt: skip
    refused = library("fhir", "export", "--out", library.write("a file", "x"))
    assert refused.code == 2 and "is a file" in refused.err
    assert "med run" in med("fhir", "export", "--out", med.folder / "out").err
    assert not (med.folder / "out").exists()


@pytest.mark.parametrize(
    ("value", "printed", "written"),
    [
        (0.9, "0·90", "0.90"),
        (-0.4, "−.40", "-0.40"),
        (0.74, "0,740", "0.740"),
        (1250.0, "1,250", "1250"),
        (-1133.5, "−£1,133.50", "-1133.50"),
        (0.0, "p = 0.000", "0.000"),
        (0.0, "0", "0"),
        (3.1e-8, "p = 3.10×10⁻⁸", "3.10E-8"),
        (100.0, None, "100"),
        (0.5, "0.61", "0.5"),
    ],
)
def test_decimals_keep_their_printed_digits(value, printed, written):
    assert str(decimal(value, printed)) == written


@pytest.mark.parametrize(
    "text", ["<img src=x onerror=y>", "2*3 and 4*5", "[a](http://b)", "# 1", "1. First", "- one", "> 65 years", "_a_ &lt; `b`", "a\\*"]
)  # fmt: skip
def test_a_sources_words_stay_words_in_markdown(text):
    from html import escape

    from markdown_it import MarkdownIt

    assert MarkdownIt().render(markdown(text)) == f"<p>{escape(text, quote=False)}</p>\n"


def test_plain_clinical_text_is_not_escaped():
    assert markdown("p < 0.001, eGFR_cr >= 30 [95% CI] -2.5") == "p < 0.001, eGFR_cr >= 30 [95% CI] -2.5"
