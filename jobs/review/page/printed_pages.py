"""A PDF's quote as it is printed, since the stored text may itself be what was misread."""

from jobs.review.cases import Case
from retrieval.opening import live_manifest, open_snapshot
from retrieval.pdf_pages import Excerpt, excerpts_of
from schemas.home import Home

_WIDTH = 1400  # pixels


def printed_quote(home: Home, case: Case) -> list[Excerpt]:
    """None until the fact is published, since the snapshot has the places of its words."""
    doc_id, fact = case.source.version.doc_id, case.fact
    if not live_manifest(home):
        return []
    snapshot = open_snapshot(home)
    is_published = snapshot.rows("documents", doc_id=doc_id, version_id=case.source.version.version_id)
    if not is_published or snapshot.text(doc_id, fact.start_char, fact.end_char) != fact.quote:
        return []
    return excerpts_of(home, snapshot, doc_id, [(fact.start_char, fact.end_char)], _WIDTH)[0]
