"""Small records in the real formats, and the product's reading of them without a lakehouse."""

import json
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from extraction.reading import Reading
from extraction.registry.facts import registry_facts
from jobs.catalog import open_catalog
from jobs.parse import parse_record
from schemas.home import Home
from schemas.ledger import RawRecord


def parsed(format_, content):
    content = json.dumps(content) if isinstance(content, dict) else content
    builder = parse_record(RawRecord(format_, "/in/file", "0" * 64, content.encode(), datetime.now(UTC)))
    builder.finish()
    for span in (*builder.blocks, *builder.cells):
        assert builder.document.text[span.start_char : span.end_char] == span.text
    return builder


def texts(builder, block_type):
    return [block.text for block in builder.blocks if block.block_type == block_type]


@cache
def _default_catalog():
    return open_catalog(Home(Path(__file__).with_name("no home")))


def facts(record, kind):
    builder = parsed("ctgov", record)
    found = registry_facts(json.dumps(record).encode(), Reading(builder.document, builder.blocks), _default_catalog())
    rows = [row for row in found if type(row) is kind]
    for row in rows:
        if hasattr(row, "quote"):
            assert builder.document.text[row.start_char : row.end_char] == row.quote
    return rows


def study(nct="NCT99999001", title="A trial", updated="2025-01-01", arms=(), outcomes=(), events=None, **modules):
    """`arms` are (label, type, *interventions)."""
    given = dict.fromkeys(name for _, _, *names in arms for name in names)
    record = {
        "protocolSection": {
            "identificationModule": {"nctId": nct, "briefTitle": title},
            "statusModule": {"lastUpdatePostDateStruct": {"date": updated}},
            "armsInterventionsModule": {
                "armGroups": [
                    {"label": label, "type": kind, "interventionNames": [f"Drug: {name}" for name in names]}
                    for label, kind, *names in arms
                ],
                "interventions": [{"type": "DRUG", "name": name} for name in given],
            },
            **modules,
        }
    }
    if outcomes or events:
        record["resultsSection"] = {
            "outcomeMeasuresModule": {"outcomeMeasures": list(outcomes)},
            "adverseEventsModule": events or {},
        }
    return record


def outcome(groups=("Drug", "Placebo"), values=(), analysis=None, **fields):
    ids = [f"OG00{index}" for index in range(len(groups))]
    cells = [
        {"groupId": id_, **({"value": v} if isinstance(v, str) else v)} for id_, v in zip(ids, values, strict=False)
    ]
    return {
        "type": "PRIMARY",
        "title": "Death",
        "groups": [{"id": id_, "title": title} for id_, title in zip(ids, groups, strict=True)],
        "classes": [{"categories": [{"measurements": cells}]}] if cells else [],
        "analyses": [] if analysis is None else [{"groupIds": ids, **analysis}],
        **fields,
    }


def hazard_ratio(value="0.8", low="0.7", high="0.9", **fields):
    return {"paramType": "Hazard Ratio (HR)", "paramValue": value, "ciLowerLimit": low, "ciUpperLimit": high, **fields}


def adverse_events(groups, serious=(), other=()):
    """Events are (term, *(affected, at risk))."""

    def table(events):
        return [
            {
                "term": term,
                "stats": [
                    {"groupId": f"EG00{i}", "numAffected": n, "numAtRisk": of} for i, (n, of) in enumerate(cells)
                ],
            }
            for term, *cells in events
        ]

    return {
        "frequencyThreshold": "5",
        "eventGroups": [{"id": f"EG00{index}", "title": title} for index, title in enumerate(groups)],
        "seriousEvents": table(serious),
        "otherEvents": table(other),
    }


def article(body="", meta="", after="", prologue="", pmcid="PMC999999001"):
    return (
        f'{prologue}<article xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:mml="http://www.w3.org/1998/Math/MathML">'
        f'<front><article-meta><article-id pub-id-type="pmcid">{pmcid}</article-id>'
        f"<title-group><article-title>An article</article-title></title-group>{meta}</article-meta></front>"
        f"<body>{body}</body>{after}</article>"
    )


def citation(pmid=1, abstract="Words.", revised="2020", date="<Year>2019</Year>", extra="", data="", version=1):
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"<DateRevised><Year>{revised}</Year><Month>01</Month><Day>02</Day></DateRevised>"
        f"<Article><Journal><JournalIssue><PubDate>{date}</PubDate></JournalIssue></Journal>"
        f"<ArticleTitle>Paper {pmid}</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText></Abstract></Article>"
        f"{extra}</MedlineCitation><PubmedData>{data}</PubmedData></PubmedArticle>"
    )


def citations(*records):
    return '<?xml version="1.0"?>\n<PubmedArticleSet>\n' + "\n".join(records) + "\n</PubmedArticleSet>\n"


def label(text="", product="", set_id="set-1", version=1):
    return (
        f'<document xmlns="urn:hl7-org:v3"><effectiveTime value="20240101"/><setId root="{set_id}"/>'
        f'<versionNumber value="{version}"/><component><structuredBody>'
        f"<component><section><subject><manufacturedProduct>{product}</manufacturedProduct></subject></section></component>"
        f'<component><section><code code="34068-7"/><title>DOSAGE</title><text>{text}</text></section></component>'
        "</structuredBody></component></document>"
    )
