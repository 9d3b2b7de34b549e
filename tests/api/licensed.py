"""A home in which each licence guards words that stand nowhere else."""

from tests.api.serving import bearer, key_entry
from tests.records import adverse_events, article, citation, citations, hazard_ratio, outcome, study

STUDY = "NCT99999001"
RESTRICTED, NON_COMMERCIAL, OPEN = "pmc:PMC999999001", "pmc:PMC999999002", "pmc:PMC999999003"
# What only a tier with that grant may see.
SECRETS = {
    "restricted": ("zebrafinch", "0.4321"),
    "non_commercial": ("kittiwake", "0.5432"),
    "atc": ("Secretwording",),
}
TIERS = {
    "public": {"requests_per_minute": 100_000},
    "academic": {"texts": ["non_commercial"], "requests_per_minute": 100_000},
    "full": {"texts": ["non_commercial", "restricted"], "vocabularies": ["atc"], "requests_per_minute": 100_000},
}
PUBLIC, ACADEMIC, FULL = (bearer(f"medkg_{tier}") for tier in TIERS)
_ATC = (
    "atc_code,atc_name,ddd,uom,adm_r,note\nV,Secretwording agents,NA,NA,NA,NA\nV01,Secretwording heirs,NA,NA,NA,NA\n"
    "V01A,Secretwording kin,NA,NA,NA,NA\nV01AA,Secretwording kind,NA,NA,NA,NA\nV01AA01,empagliflozin,NA,NA,NA,NA\n"
)


def _article(doc_id, licence, bird, value):
    link = f' xlink:href="https://creativecommons.org/licenses/{licence}/4.0/"' if licence else ""
    meta = (
        f"<permissions><license{link}><p>Terms.</p></license></permissions><abstract><p>In this randomized trial "
        f"({STUDY}) in heart failure, the risk of stroke was lower with empagliflozin than with placebo (hazard ratio, "
        "0.81; 95% CI, 0.70 to 0.94).</p></abstract>"
    )
    body = (
        f"<sec><title>Results in {bird} keepers</title><p>The risk of {bird} fever was lower with empagliflozin than "
        f"with placebo (hazard ratio, {value}; 95% CI, 0.30 to 0.70).</p></sec><sec><title>Methods</title>"
        f"<p>We looked for {bird} fever ({bird[0].upper()}F). Patients with a {bird} and asthma received empagliflozin 10 mg once daily.</p></sec>"
    )
    return article(body, meta, pmcid=doc_id.removeprefix("pmc:"))


def licensed_home(med):
    settings = med.write("../medkg.yaml", "licences: {held: [atc]}")
    assert med("--config", settings, "catalog", "load", "atc", med.write("../atc.csv", _ATC)).code == 0
    med.write("restricted.xml", _article(RESTRICTED, None, *SECRETS["restricted"]))
    med.write("non_commercial.xml", _article(NON_COMMERCIAL, "by-nc", *SECRETS["non_commercial"]))
    med.write("open.xml", _article(OPEN, "by", "puffin", "0.6543"))
    med.write("note.jsonl", '{"_id": "10.1000/a%2Fb c?", "text": "Patients took 😀 secretwording agent daily."}\n')
    retracted = "<CommentsCorrectionsList><CommentsCorrections RefType='RetractionIn'/></CommentsCorrectionsList>"
    claim = "The risk of death was lower with aspirin than with placebo (hazard ratio, 0.11; 95% CI, 0.05 to 0.20)."
    med.write("retracted.xml", citations(citation(7, claim, extra=retracted)))
    med.write(
        "paper.xml",
        citations(citation(8, "In this trial (NCT99999003), aspirin lowered the risk of stroke (hazard ratio, 0.77).")),
    )
    groups = ("Empagliflozin", "Placebo")
    outcomes = [
        outcome(groups, ("5", "9"), hazard_ratio("0.6", "0.5", "0.7"), type="SECONDARY", title="Stroke"),
        outcome(groups, ("10", "20"), hazard_ratio()),
        outcome(groups, analysis=hazard_ratio("2.5"), title="Falls"),  # outside its interval
    ]
    arms = [("Empagliflozin", "EXPERIMENTAL", "Empagliflozin"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]
    trial = study(
        STUDY,
        arms=arms,
        outcomes=outcomes,
        events=adverse_events(groups, [("Sepsis", (1, 50), (2, 50))]),
        conditionsModule={"conditions": ["Heart Failure"]},
        designModule={"phases": ["PHASE2", "PHASE3"]},
    )
    trial["protocolSection"]["identificationModule"]["nctIdAliases"] = ["NCT99999000"]
    med.write("trial.json", trial)
    arms = [("Aspirin", "EXPERIMENTAL", "Aspirin"), ("Empagliflozin", "ACTIVE_COMPARATOR", "Empagliflozin")]
    med.write(
        "other.json",
        study(
            "NCT99999002",
            arms=arms,
            eligibilityModule={"eligibilityCriteria": "Exclusion Criteria:\n\n* AST or ALT > 120 U/L"},
        ),
    )
    run = med("--config", settings, "run", "--skip", "embed", med.folder / "input")
    assert run.code == 0, run.err
    return med


def guarded_settings(issuer):
    keys = {tier: key_entry(f"medkg_{tier}", tier) for tier in TIERS}
    keys["lapsed"] = key_entry("medkg_lapsed", "full", expires="2020-01-01")
    return {"licences": {"held": ["atc"]}, "service": {"keys": keys, "tiers": TIERS, "oauth": issuer.settings}}
