"""Documents to facts, each checked against the text before it is stored."""

from extraction.registry import registry_facts
from jobs.stage import Batch, Stage
from lakehouse.ledger import Outcome, Rows, Version
from schemas.documents import Block, Document
from schemas.facts import Fact
from schemas.ledger import RawRecord


def extract(batch: Batch) -> list[Outcome]:
    def facts(version: Version) -> Rows:
        if version.source != "ctgov":
            return {}
        stored = batch.stored
        rows = registry_facts(stored.one(RawRecord, version).content, stored.all(Block, version))
        check_quotes(rows, stored.one(Document, version).text)
        return rows

    return batch.each(facts)


def check_quotes(rows: Rows, text: str) -> None:
    for of_kind in rows.values():
        for row in of_kind:
            if isinstance(row, Fact) and (not row.quote or text[row.start_char : row.end_char] != row.quote):
                raise ValueError(f"the quote of {row.locator} is not the text at {row.start_char}–{row.end_char}")


EXTRACT = Stage("extract", version=1, after="parse", batch_size=4_000_000, process=extract)
