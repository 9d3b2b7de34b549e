"""Made-up trials of zebranib in gout, and their reports."""

from tests.records import article, hazard_ratio, outcome, study

SUPERIOR = {"nonInferiorityType": "SUPERIORITY", "ciPctValue": "95"}


def trial(number, title, size=1000, status="COMPLETED", drug="Zebranib", condition="Gout", **fields):
    record = study(
        f"NCT9999900{number}",
        title,
        arms=fields.pop("arms", [(drug, "EXPERIMENTAL", drug), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]),
        designModule={"designInfo": {"allocation": "RANDOMIZED"}, "enrollmentInfo": {"count": size, "type": "ACTUAL"}},
        conditionsModule={"conditions": [condition]},
        **fields,
    )
    record["protocolSection"]["statusModule"] |= {"overallStatus": status, "completionDateStruct": {"date": "2020-01"}}
    return record


def death(*numbers, title="Death from any cause", **analysis):
    return outcome(["Zebranib", "Placebo"], ["80", "100"], hazard_ratio(*numbers, **SUPERIOR | analysis), title=title)


def report(number, pmcid, result, licence="", kind="Results"):
    abstract = (
        f"<abstract><p>We randomized adults with gout to zebranib or placebo (NCT9999900{number}).</p></abstract>"
    )
    return article(f"<sec><title>{kind}</title><p>{result}</p></sec>", licence + abstract, pmcid=pmcid)
