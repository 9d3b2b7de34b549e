"""A home's chunks: do they begin where sections do, keep rows and criteria whole, and hold one subject each?"""

from importlib import resources
from itertools import combinations
from statistics import median

import numpy as np

from evaluation.figures import Figure
from extraction.sentences import split_sentences
from inference.encoder import open_encoder
from lakehouse.sql import Views
from schemas.documents import Block
from schemas.home import Home

_SAMPLE = 40  # chunks of each kind; ids are hashes, so the first are as good as any
_SENTENCES = 4  # of each, evenly spaced
_PASSAGES = f"""
    WITH ordered AS (
        SELECT *, lead(chunk_id) OVER (PARTITION BY doc_id ORDER BY start_char) AS next_id
        FROM (SELECT doc_id, chunk_id, start_char, path, tokens FROM chunks)
    ),
    sample AS (
        SELECT chunk_id, next_id FROM ordered
        WHERE tokens >= 120 AND next_id IS NOT NULL AND starts_with(doc_id, $source) AND starts_with(path, $path)
        ORDER BY chunk_id LIMIT 2 * {_SAMPLE}
    )
    SELECT own.text, next.text FROM sample
    JOIN chunks AS own USING (chunk_id) JOIN chunks AS next ON next.chunk_id = next_id
    WHERE NOT contains(own.text || next.text, ' | ') ORDER BY own.chunk_id LIMIT {_SAMPLE}
"""


def structure(views: Views) -> list[Figure]:
    """The shares are not rounded, so that one fault among many chunks is not lost."""
    sql = resources.files("evaluation").joinpath("chunking.sql").read_text("utf-8")
    return [
        Figure(name, part / whole, whole, is_fault)
        for name, part, whole, is_fault in views.query(sql).fetchall()
        if whole
    ]


def coherence(views: Views, home: Home) -> list[Figure]:
    """Median cosines of sentences: two of one chunk, and one of a chunk with one of the next."""
    encoder, figures = open_encoder(home.settings.encoder), []

    def vectors(text: str) -> list["np.ndarray"]:
        lines = (Block("paragraph", "", 0, len(line), line, "") for line in text.splitlines())
        sentences = [sentence.text for line in lines for sentence in split_sentences(line) if " " in sentence.text]
        chosen = sentences[:: max(len(sentences) // _SENTENCES, 1)][:_SENTENCES]
        encode = encoder.prepare(chosen)
        return [encode(sentence) for sentence in chosen]

    for kind, source, path in (("articles", "pmc:", ""), ("eligibility", "ctgov:", "Eligibility")):
        pairs = [
            list(map(vectors, texts)) for texts in views.query(_PASSAGES, {"source": source, "path": path}).fetchall()
        ]
        within = [median(float(a @ b) for a, b in combinations(own, 2)) for own, _ in pairs if len(own) > 1]
        across = [median(float(a @ b) for a in own for b in following) for own, following in pairs if own and following]
        for name, cosines, is_fault in (("within a chunk", within, False), ("with the next chunk", across, True)):
            if cosines:
                figures.append(Figure(f"{kind}: cosine {name}", round(median(cosines), 4), len(cosines), is_fault))
    return figures
