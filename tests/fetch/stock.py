"""Small made-up records for the sources to hold."""

from datetime import UTC, datetime, timedelta

from tests.records import article, citation, hazard_ratio, label, outcome, study

TODAY = datetime.now(UTC).date()
YESTERDAY = TODAY - timedelta(days=1)
PDF = b"%PDF-1.7\n1 0 obj\n<<>>\nendobj\n" + b"% filler\n" * 300 + b"%%EOF\n"
TOPIC = "GLP-1 receptor agonists in obesity"


def trial(
    number, drug="Semaglutide", condition="Obesity", updated="2025-01-01", results=(), background=(), value="0.8"
):
    references = [{"pmid": str(pmid), "type": "RESULT"} for pmid in results]
    references += [{"pmid": str(pmid), "type": "BACKGROUND"} for pmid in background]
    return study(
        f"NCT{99990000 + number}",
        f"Trial {number}",
        str(updated),
        arms=[(drug, "EXPERIMENTAL", drug), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")],
        outcomes=[outcome((drug, "Placebo"), analysis=hazard_ratio(value))],
        conditionsModule={"conditions": [condition]},
        referencesModule={"references": references},
    )


def paper(pmid, abstract="Words.", revised=None, registered=None, pmcid=None):
    ids = f'<ArticleId IdType="doi">10.9999/paper.{pmid}</ArticleId>'
    ids += f'<ArticleId IdType="pmc">{pmcid}</ArticleId>' if pmcid else ""
    record = citation(pmid, abstract, data=f"<ArticleIdList>{ids}</ArticleIdList>")
    if registered:
        bank = f"<DataBankList><DataBank><DataBankName>ClinicalTrials.gov</DataBankName><AccessionNumberList><AccessionNumber>{registered}</AccessionNumber></AccessionNumberList></DataBank></DataBankList>"
        record = record.replace("</Article>", f"{bank}</Article>")
    if revised:
        record = record.replace(
            "<Year>2020</Year><Month>01</Month><Day>02</Day>",
            f"{revised:<Year>%Y</Year><Month>%m</Month><Day>%d</Day>}",
        )
    return record


def full_text(pmcid, text="The whole text."):
    return article(f"<p>{text}</p>", pmcid=pmcid)


def set_id(number):
    return f"{number:08}-0000-4000-8000-000000000000"


def spl(number, version=1, text="Take 1 mg once a week."):
    return label(text, set_id=set_id(number), version=version)


def stock_topic(live):
    """Three trials, four papers, one open full text and two labels belong to the topic. The rest do not."""
    live.ctgov.add(
        trial(1, results=[101], background=[900]),
        trial(2, "Liraglutide"),
        trial(3, "NN9535"),
        trial(8, "Metformin"),
        trial(9, condition="Asthma"),
    )
    live.pubmed.add(
        paper(101, pmcid="PMC9000101"),
        paper(102, registered="NCT99990002", pmcid="PMC9000102"),
        paper(103, "A randomized study of Wegovy in obesity.", pmcid="PMC9000103"),
        paper(104, "Tirzepatide or semaglutide for obesity: a randomised comparison.", revised=YESTERDAY),
        paper(900),
        paper(901, "Semaglutide and obesity in the news."),
    )
    live.pmc.add("PMC9000101", full_text("PMC9000101"))
    live.pmc.add("PMC9000102", full_text("PMC9000102"), license_code=None)
    live.dailymed.add(spl(1), "Wegovy (semaglutide) injection")
    live.dailymed.add(spl(2), "Saxenda (liraglutide) injection")
    live.dailymed.add(spl(3), "Metformin tablet")
    live.crossref.papers = {f"10.9999/paper.{pmid}": {"DOI": f"10.9999/paper.{pmid}"} for pmid in (101, 102, 103)}


IN_TOPIC = [
    *(f"ctgov:NCT9999000{number}" for number in (1, 2, 3)),
    *(f"dailymed:{set_id(number)}" for number in (1, 2)),
    "pmc:PMC9000101",
    *(f"pubmed:{pmid}" for pmid in (101, 102, 103, 104)),
]
PARSE_ONLY = ("--auto", *(f"--skip={stage}" for stage in ("chunk", "link", "extract", "embed", "publish", "maintain")))


def documents(med):
    return med.column("SELECT doc_id FROM documents ORDER BY 1")


def raw(med):
    """What is stored, whatever the order and the number of runs that stored it."""
    return med.column("SELECT version_id FROM raw_records ORDER BY 1")
