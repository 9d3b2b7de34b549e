"""A small home with one record for each way in which a FHIR reader could be misled."""

from functools import cache

from tests.conftest import Med
from tests.records import article, citation, citations, hazard_ratio, outcome, study

CRITERIA = """Inclusion Criteria:

* LVEF > 40%
* HbA1c between 7.0% and 10.5%
* One of the following:

  * Prior stroke
  * BMI >= 30 and < 45 kg/m2

Exclusion Criteria:

* eGFR < 30 mL/min/1.73 m2 or on dialysis
* ALT > 3 x ULN
* Use of <b>any</b> *strong* inducer
"""
NON_COMMERCIAL = '<permissions><license xlink:href="https://creativecommons.org/licenses/by-nc/4.0/"/></permissions>'
SECRET = "Xylophagia"  # an outcome that only the licensed paper's body names


def sizes(*counts):
    return [
        {"units": "Participants", "counts": [{"groupId": f"OG00{i}", "value": str(n)} for i, n in enumerate(counts)]}
    ]


def design(model="PARALLEL", enrolled=1000, phase="PHASE3"):
    return {
        "studyType": "INTERVENTIONAL",
        "phases": [phase],
        "designInfo": {"allocation": "RANDOMIZED", "interventionModel": model},
        "enrollmentInfo": {"count": enrolled, "type": "ACTUAL"},
    }


def main_trial(updated="2025-01-01"):
    def of(title, analysis, groups=("Placebo", "Empagliflozin 10 mg"), values=("20", "15"), **fields):
        return outcome(
            groups, values, analysis, **{"title": title, "type": "SECONDARY", "denoms": sizes(400, 410), **fields}
        )

    interval = {"ciPctValue": "95", "ciNumSides": "TWO_SIDED"}
    difference = {"paramType": "Mean Difference (Net)", **interval}
    outcomes = [
        of("Hospitalisation for heart failure", hazard_ratio("0.80", "0.70", "0.90", ciPctValue="95.03", ciNumSides="TWO_SIDED", pValue="<.001", statisticalMethod="Regression, Cox", nonInferiorityType="SUPERIORITY"), type="PRIMARY", populationDescription="All randomised", timeFrame="2 years"),
        of("MACE", hazard_ratio("0.97", "0.85", "1.11", **interval, pValue="<0.001", nonInferiorityType="NON_INFERIORITY", nonInferiorityComment="The margin is a hazard ratio of 1.30.")),
        of("Stroke in the Subgroup With Diabetes", hazard_ratio(**interval), populationDescription="Full analysis set"),
        of("One-sided", {"paramType": "Odds Ratio (OR)", "paramValue": "0.7", "ciUpperLimit": "0.95", "ciPctValue": "97.5", "ciNumSides": "ONE_SIDED"}),
        of("Bayesian", hazard_ratio(statisticalMethod="Bayesian model", ciPctValue="90", pValue="0.99", pValueComment="A posterior probability")),
        of("Logarithm", {"paramType": "Hazard Ratio, log", "paramValue": "-0.22", "pValue": "2.50E-20"}),
        of("Wins", {"paramType": "Rate Ratio", "paramValue": "1.11", "statisticalMethod": "Win Ratio"}),
        of("Unnamed groups", hazard_ratio(), groups=("Cohort 1", "Cohort 2")),
        of("Weight", {**difference, "paramValue": "-4.8", "ciLowerLimit": "-6", "ciUpperLimit": "-3"}, paramType="MEAN", unitOfMeasure="kilograms"),
        of("NT-proBNP", {**difference, "paramValue": "-0.29", "ciLowerLimit": "-0.4", "ciUpperLimit": "-0.1"}, paramType="MEAN", unitOfMeasure="pg/mL"),
        of("Reversed", hazard_ratio("0.8", "0.9", "0.7")),
        of("Only a p-value", {"pValue": "0.04"}),
    ]  # fmt: skip
    record = study(
        "NCT99999001",
        "Empagliflozin in heart failure",
        arms=[("Empagliflozin", "EXPERIMENTAL", "Empagliflozin", "Metformin"), ("Control", "PLACEBO_COMPARATOR", "Placebo", "Metformin")],
        outcomes=outcomes,
        designModule=design(),
        statusModule={"overallStatus": "COMPLETED", "lastUpdatePostDateStruct": {"date": updated}},
        conditionsModule={"conditions": ["Heart Failure With Preserved Ejection Fraction"]},
        eligibilityModule={"eligibilityCriteria": CRITERIA, "minimumAge": "18 Years", "sex": "ALL"},
    )  # fmt: skip
    record["protocolSection"]["identificationModule"]["nctIdAliases"] = ["NCT99999091"]
    return record


def background_trial():
    groups = ("XQ-4471 + Empagliflozin", "Placebo + Empagliflozin")
    return study(
        "NCT99999002",
        "A crossover of XQ-4471",
        arms=[(groups[0], "EXPERIMENTAL", "XQ-4471", "Empagliflozin"), (groups[1], "PLACEBO_COMPARATOR", "Placebo", "Empagliflozin")],
        outcomes=[outcome(groups, ("3", "5"), hazard_ratio("0.61", "0.5", "0.75"), title="Asthma attack", denoms=sizes(20, 21))],
        designModule=design("CROSSOVER", 60, "PHASE2"),
        conditionsModule={"conditions": ["Asthma"]},
    )  # fmt: skip


def licensed_paper():
    abstract = "<abstract><p>In trial NCT99999091, mortality was lower with empagliflozin than with placebo (HR 0.66, 95% CI 0.51 to 0.86).</p></abstract>"
    body = (
        "<sec><title>Introduction</title><p>A previous trial by Smith et al. found fewer deaths (HR 0.55, 95% CI 0.41 to 0.74).</p></sec>"
        f"<sec><title>Results</title><p>{SECRET} was less frequent with empagliflozin than with placebo (OR 0·44, 95% CI 0·31 to 0·60).</p></sec>"
    )
    return article(body, NON_COMMERCIAL + abstract)


def abstracts():
    retracted = "<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList>"
    return citations(
        citation(1, "In trial NCT99999777, relapse was rarer with aspirin than with placebo (RR 0.33, 95% CI 0.21 to 0.52)."),
        citation(2, "Death was rarer with aspirin than with placebo (RR 0.22, 95% CI 0.11 to 0.44).").replace("</Article>", f"{retracted}</Article>"),
        citation(3, "𝛽 was noted; the OR was 1.75 (1.20-2.55)."),
    )  # fmt: skip


GUIDELINE = """<html><head><title>Kidney stones</title></head><body><main><h1>Kidney stones</h1><h2>Recommendations</h2>
<p>We recommend increased fluid intake in adults with kidney stones (strong recommendation, low-quality evidence).</p>
<p>Clinicians should limit sodium intake. (Standard; Evidence Strength Grade B)</p></main></body></html>"""


@cache
def shared_library(base):
    """Tests only read it."""
    return stocked(base / "library")


def stocked(folder):
    med = Med(folder)
    records = {"1.json": main_trial(), "2.json": background_trial(), "paper.xml": licensed_paper(), "pubmed.xml": abstracts(), "guideline.html": GUIDELINE}  # fmt: skip
    files = [med.write(name, record) for name, record in records.items()]
    result = med("run", "--skip", "embed", *files)
    assert result.code == 0, result.err
    return med
