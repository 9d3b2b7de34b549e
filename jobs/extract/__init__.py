"""Documents to facts, each checked against the text before it is stored."""

from itertools import chain

from extraction.gates import check_quotes
from extraction.registry import registry_facts
from jobs.catalog import open_catalog
from jobs.stage import Batch, Stage
from lakehouse.ledger import Outcome, Rows, Version
from schemas.documents import Block, Document
from schemas.ledger import RawRecord


def extract(batch: Batch) -> list[Outcome]:
    catalog = open_catalog(batch.home)

    def facts(version: Version) -> Rows:
        if version.source != "ctgov":
            return {}
        stored = batch.stored
        rows = registry_facts(stored.one(RawRecord, version).content, stored.all(Block, version), catalog)
        check_quotes(chain.from_iterable(rows.values()), stored.one(Document, version).text)
        return rows

    return batch.each(facts)


EXTRACT = Stage("extract", version=1, after="link", batch_size=4_000_000, process=extract)
