"""Lexical and dense results fused into one hit for each work."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from extraction.canonical import canonical
from retrieval.lexical import matching_spans
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError, UsageError
from schemas.settings import EncoderSettings

MAX_QUERY_CHARACTERS = 2000
MAX_HITS = 100
CHUNK_FIELDS = {"text": 1.0, "rows": 1.0, "title": 0.5, "path": 0.5, "facets": 0.3}
_DEPTH = 1000  # candidates from each retriever, whatever the number of hits asked for, so the order never depends on it
_NCT_ID = re.compile(r"\bNCT[0-9]{8}\b", re.IGNORECASE)


class Hit(Struct, kw_only=True):
    doc_id: str
    source: str
    source_id: str
    title: str | None
    year: int | None
    url: str | None
    retracted: bool
    chunk_id: str
    path: str
    score: float
    components: dict[str, float]
    start_char: int
    end_char: int
    quote: str
    header: str | None
    highlights: list[tuple[int, int]]  # offsets into the document, like the quote's


class SearchReply(Struct):
    hits: list[Hit]
    warnings: list[str]


def checked_query(text: str, name: str = "query") -> str:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"the {name} has {len(text):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}")
    # A terminal in another encoding passes bytes that are no characters.
    if not (text := canonical(text.encode(errors="replace").decode())):
        raise UsageError(f"the {name} is empty")
    return text


def search(snapshot: Snapshot, encoder: EncoderSettings, query: str, top_k: int = 10) -> SearchReply:
    query = checked_query(query)
    if not 1 <= top_k <= MAX_HITS:
        raise UsageError(f"the number of hits must be from 1 to {MAX_HITS}, not {top_k}")
    warnings: list[str] = []
    lexical = snapshot.chunk_index.best(query, CHUNK_FIELDS, _DEPTH)
    dense = _dense_scores(snapshot, encoder, query, set(lexical), warnings)
    ranked = _fuse(lexical, dense)
    for number in _named_trials(snapshot, query):
        ranked[number] = {"identifier": 1.0}, 2.0  # a fused score is at most 1

    hits: dict[str, Hit] = {}
    for number in sorted(ranked, key=lambda number: (-ranked[number][1], number)):
        (chunk,) = snapshot.rows("chunks", number=number)
        (document,) = snapshot.rows("documents", doc_id=chunk["doc_id"])
        if document["work_id"] not in hits:
            hits[document["work_id"]] = _hit(snapshot, query, document, chunk, *ranked[number])
            if len(hits) == top_k:
                break
    return SearchReply(list(hits.values()), warnings)


def _dense_scores(
    snapshot: Snapshot, settings: EncoderSettings, query: str, also: set[int], warnings: list[str]
) -> dict[int, float]:
    """The nearest chunks, and those in `also` that have a vector."""
    manifest = snapshot.manifest
    if manifest.vectors < manifest.chunks:
        missing = f"{manifest.chunks - manifest.vectors:,} of {manifest.chunks:,}"
        warnings.append(f"{missing} chunks are not embedded, so only their words are searched; `med run` embeds them")
    if not manifest.vectors:
        return {}
    import numpy as np

    from inference.encoder import open_encoder

    try:
        encoder = open_encoder(settings)
        if encoder.name != manifest.encoder:
            raise MedkgError(f"the index was made by {manifest.encoder}, not {encoder.name}; `med run` embeds it again")
        numbers = np.flatnonzero(snapshot.arrays.live & snapshot.arrays.traits["embedded"])
        cosines = snapshot.arrays.cosines(encoder.encode_query(query))[numbers]
    except MedkgError as error:
        warnings.append(f"only words were searched: {error}")
        return {}
    floor = np.partition(cosines, -_DEPTH)[-_DEPTH] if len(cosines) > _DEPTH else -np.inf
    chosen = (cosines >= floor) | np.isin(numbers, list(also))
    return dict(zip(numbers[chosen].tolist(), cosines[chosen].tolist(), strict=True))


def _fuse(lexical: Mapping[int, float], dense: Mapping[int, float]) -> dict[int, tuple[dict[str, float], float]]:
    """The mean of the scores, each scaled from 0 to 1. A chunk that has no vector goes by its words alone."""
    best_lexical = max(lexical.values(), default=1.0)
    low, high = min(dense.values(), default=0.0), max(dense.values(), default=1.0)
    fused = {}
    for number in lexical.keys() | dense.keys():
        components = {"bm25": lexical.get(number, 0.0)}
        scaled = [components["bm25"] / best_lexical]
        if number in dense:
            components["dense"] = dense[number]
            scaled.append((dense[number] - low) / (high - low) if high > low else 1.0)
        fused[number] = components, sum(scaled) / len(scaled)
    return fused


def _named_trials(snapshot: Snapshot, query: str) -> Iterator[int]:
    """The first chunk of each trial that the query names by its id or by an alias of it."""
    for nct_id in map(str.upper, _NCT_ID.findall(query)):
        for doc_id in snapshot.trial_index.with_all(nct_id, "names"):
            (study,) = snapshot.rows("studies", doc_id=doc_id)
            if nct_id in (study["study_id"], *study["aliases"]):
                yield from (chunk["number"] for chunk in snapshot.rows("chunks", doc_id=study["doc_id"], start_char=0))


def _hit(
    snapshot: Snapshot,
    query: str,
    document: Mapping[str, Any],
    chunk: Mapping[str, Any],
    components: dict[str, float],
    score: float,
) -> Hit:
    start = chunk["start_char"]
    quote = snapshot.text(document["doc_id"])[start : chunk["end_char"]]
    return Hit(
        **{name: document[name] for name in ("doc_id", "source", "source_id", "title", "year", "url", "retracted")},
        **{name: chunk[name] for name in ("chunk_id", "path", "start_char", "end_char", "header")},
        score=round(score, 6),
        components={name: round(value, 6) for name, value in components.items()},
        quote=quote,
        highlights=[(start + first, start + last) for first, last in matching_spans(query, quote)],
    )
