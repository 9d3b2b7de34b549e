"""A PDF's quotes as they stand on its pages."""

from briefing.citations import passage_key, statements_in
from briefing.dossier import Dossier
from briefing.grouping import firsts, grouped
from retrieval.access import Access
from retrieval.pdf_pages import Excerpt, excerpts_of
from retrieval.snapshot import Snapshot
from schemas.home import Home

_MOST = 40  # each is some 30 kB. The later quotes still name their page


def pictures_of(home: Home, snapshot: Snapshot, dossier: Dossier, access: Access) -> dict[str, list[Excerpt]]:
    """By a passage's key. A picture shows more than its quote, so the whole document must be readable."""
    printed = [
        statement
        for statement in firsts(statements_in(dossier), passage_key)
        if dossier.passages[passage_key(statement)].pages
        and dossier.sources[statement["doc_id"]].text_terms in access.texts
    ]
    pictures: dict[str, list[Excerpt]] = {}
    for doc_id, own in grouped(printed[:_MOST], lambda statement: statement["doc_id"]).items():
        drawn = excerpts_of(home, snapshot, doc_id, [(each["start_char"], each["end_char"]) for each in own], width=900)
        pictures |= zip(map(passage_key, own), drawn, strict=True)
    return pictures
