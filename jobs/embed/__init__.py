"""Chunks to vectors. The table of embeddings is its own cache: text that was encoded once is not encoded again."""

import re

from inference.encoder import open_encoder
from inference.sparse import open_passage_expander
from jobs.embed.probe import confirm_weights
from jobs.embed.stored import stored_vectors
from jobs.outages import failing_documents
from jobs.stage import Batch, Stage
from lakehouse.ledger import Outcome, Rows, Version
from schemas.documents import CELL_SEPARATOR, MODEL_SEPARATOR, Chunk, Document, Embedding
from schemas.home import Home
from schemas.identity import digest

_WORD = re.compile(r"[^\W\d_]{3}")
_COUNT_OF_EVENTS = re.compile(r" \([0-9]+ events?\)")


def embed(batch: Batch) -> list[Outcome]:
    encoder = open_encoder(batch.home.settings.encoder)
    expander = open_passage_expander(batch.home.settings.sparse, batch.home.settings.require_gpu)
    passages = {
        chunk.chunk_id: passage(batch.stored.one(Document, version).title, chunk)
        for version in batch.versions
        for chunk in batch.stored.all(Chunk, version)
    }
    hashes = {chunk_id: digest(encoder.name, text) for chunk_id, text in passages.items()}
    vectors = stored_vectors(batch.lake, set(hashes.values()))
    if batch.home.settings.encoder.server.url:
        confirm_weights(batch.home)
    encode = encoder.prepare(text for chunk_id, text in passages.items() if hashes[chunk_id] not in vectors)
    expand = expander.prepare(passages.values()) if expander else None

    def embeddings(version: Version) -> Rows:
        rows = []
        for chunk in batch.stored.all(Chunk, version):
            key, text = hashes[chunk.chunk_id], passages[chunk.chunk_id]
            vector = vectors.get(key) or encode(text).tobytes()
            rows.append(Embedding(chunk.chunk_id, key, vector, expand(text).tobytes() if expand else None))
            batch.alive()
        return {Embedding: rows}

    return batch.each(failing_documents(embeddings))


def passage(title: str | None, chunk: Chunk) -> str:
    """The chunk in its context. Cells of bare numbers are left out: they cost most and mean nothing to an encoder."""
    context = [] if chunk.start_char == 0 else [title, chunk.path, chunk.header]
    lines = [_cell_words(line) if CELL_SEPARATOR in line else line for line in chunk.text.split("\n")]
    return "\n".join(filter(None, [*context, *lines]))


def _cell_words(row: str) -> str:
    return ", ".join(filter(_WORD.search, _COUNT_OF_EVENTS.sub("", row).split(CELL_SEPARATOR)))


def encoder_name(home: Home) -> str:
    settings = home.settings
    models = open_encoder(settings.encoder), open_passage_expander(settings.sparse, settings.require_gpu)
    return MODEL_SEPARATOR.join(model.name for model in models if model)


EMBED = Stage("embed", version=1, after="chunk", batch_size=600_000, process=embed, model=encoder_name)
