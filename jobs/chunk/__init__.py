"""Documents to the passages that search returns."""

from inference.encoder import open_encoder
from jobs.chunk.coherence import subject_shifts
from jobs.chunk.packing import chunk_document
from jobs.outages import failing_documents
from jobs.stage import Batch, Stage
from lakehouse.ledger import Outcome, Rows, Version
from schemas.documents import Block, Chunk, Document
from schemas.home import Home


def chunk(batch: Batch) -> list[Outcome]:
    stored, settings = batch.stored, batch.home.settings

    def chunks(version: Version) -> Rows:
        document = stored.one(Document, version)
        shifts = subject_shifts(document.text, settings, batch.alive) if settings.chunking.coherence else None
        return {Chunk: chunk_document(document, stored.all(Block, version), shifts)}

    return batch.each(failing_documents(chunks))


def _rule_in_use(home: Home) -> str | None:
    if not (chunking := home.settings.chunking).coherence:
        return None
    return f"coherence {chunking.prose_cosine}, {chunking.list_cosine} by {open_encoder(home.settings.encoder).name}"


CHUNK = Stage("chunk", version=2, after="parse", batch_size=4_000_000, process=chunk, model=_rule_in_use)
