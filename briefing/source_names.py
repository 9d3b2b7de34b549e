"""What a dossier calls a source: DELIVER, Lipitor label 2024, PMID 34449189."""

import re
import textwrap
from collections import Counter, defaultdict

from ontology.words import name_key
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from schemas.concepts import FINDINGS


def trial_names(snapshot: Snapshot, doc_ids: list[str]) -> dict[str, str]:
    known = {row["doc_id"]: row["names"] for row in snapshot.scan("trial_names", doc_id=doc_ids)}
    subjects: dict[str, set[str]] = defaultdict(set)
    for table in ("study_conditions", "study_interventions"):
        for row in snapshot.select(table, ["concept_id"], doc_id=doc_ids):
            subjects[row["doc_id"]].update(snapshot.ancestors(row["concept_id"] or ""))
    names = {}
    for study in snapshot.select("studies", ("study_id", "acronym", "title"), doc_id=doc_ids):
        doc_id = study["doc_id"]
        name = study["acronym"] or _as_in_title(known.get(doc_id, []), study["title"] or "")
        # Some give their condition or their drug for an acronym.
        is_term = any(
            concept.concept_id in subjects[doc_id] or (concept.family in FINDINGS and not name.isupper())
            for concept in snapshot.catalog.with_key(name_key(name))
        )
        names[doc_id] = name if name and not is_term else study["study_id"]
    # A pilot and its main trial often share one.
    shared = Counter(names.values())
    return {
        doc_id: f"{name} ({doc_id.partition(':')[2]})" if shared[name] > 1 else name for doc_id, name in names.items()
    }


def document_name(document: Row, is_label: bool) -> str:
    if is_label:
        year = f" {document['year']}" if document["year"] else ""
        return f"{(document['title'] or 'Drug').partition(' (')[0]} label{year}"
    if document["source"] == "pubmed":
        return f"PMID {document['source_id']}"
    if document["source"] in ("guideline", "gudid", "pdf", "text"):
        return textwrap.shorten(document["title"] or "", 80, placeholder=" …").rstrip(".") or str(document["source_id"])
    return str(document["source_id"])


def _as_in_title(names: list[str], title: str) -> str:
    """Many trials give the name that they are known by only in their title."""
    for name in names:
        if found := re.search(r"\b" + r"\W+".join(map(re.escape, name.split())) + r"\b", title, re.IGNORECASE):
            return found[0]
    return ""
