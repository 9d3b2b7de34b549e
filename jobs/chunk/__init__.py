"""Documents to the passages that search returns."""

from jobs.chunk.packing import chunk_document
from jobs.stage import Batch, Stage
from lakehouse.ledger import Outcome
from schemas.documents import Block, Chunk, Document


def chunk(batch: Batch) -> list[Outcome]:
    stored = batch.stored
    return batch.each(
        lambda version: {Chunk: chunk_document(stored.one(Document, version), stored.all(Block, version))}
    )


CHUNK = Stage("chunk", version=1, after="parse", batch_size=4_000_000, process=chunk)
