"""A search of all that a home holds, unpacked, and a small home with a secret in it."""

import gzip
import io
import json
import sqlite3
import zlib
from contextlib import closing, suppress
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import tantivy

from ontology.merge import Vocabulary, merge
from schemas.concepts import Term
from tests.records import citation, citations, hazard_ratio, outcome, study

TRIAL, WORDS = "ctgov:NCT99999001", ("quokka", "wombat")
SUMMARY = "Nine quokka keepers with heart failure were followed for a year."


def secret_trial(updated="2025-01-01", summary=SUMMARY, **modules):
    outcomes = [outcome(analysis=hazard_ratio(), title="Death of a quokka")]
    return study(
        title="Quokka", updated=updated, outcomes=outcomes, descriptionModule={"briefSummary": summary}, **modules
    )


def no_default_catalog(cache):
    """It would be most of what these tests compile, copy and search."""
    concepts = list(merge([Vocabulary("table", [Term("T:1", "condition", "heart failure")], True)], ()))
    return mock.patch.multiple(
        "jobs.catalog.compiled",
        default_concepts=concepts.copy,
        _default_digest=lambda: "small",
        user_cache_path=lambda _: cache,
    )


def fill(med):
    """The trial in two versions, among records that share its files."""
    med.write("a.json", secret_trial("2024-01-01", "An early wombat summary that was later replaced."))
    med.write("b.json", study("NCT99999002", "Heart failure", outcomes=[outcome(analysis=hazard_ratio("0.75"))]))
    med.write("papers.xml", citations(*(citation(n, f"Walrus {n} had heart failure.") for n in range(1, 31))))
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    assert med.add("a.json", secret_trial()).code == 0


def cut_copies():
    """Of the trial, as downloads that broke off."""
    whole = json.dumps([secret_trial("2025-02-01"), *(study(f"NCT9999{n:04}", str(n**9)) for n in range(99))])
    return {"cut.json": whole[:700].encode("utf-16"), "cut.json.gz": gzip.compress(whole.encode())[:-40]}


def unpacked(content):
    yield content
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        table = pq.read_table(io.BytesIO(content))
        for column in table.columns:
            if pa.types.is_binary(column.type):
                yield from (part for value in column.to_pylist() if value for part in unpacked(value))
            else:
                yield from (buffer.to_pybytes() for chunk in column.chunks for buffer in chunk.buffers() if buffer)
    elif content.startswith(b"SQLite"):
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(content)
            for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
                cells = (cell for row in database.execute(f'SELECT * FROM "{name}"') for cell in row)
                yield from (part for cell in cells if isinstance(cell, bytes) for part in unpacked(cell))
    else:
        with suppress(zlib.error):
            yield zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(content)


def holds(content, words=WORDS):
    return any(word.encode() in part.replace(b"\0", b"").lower() for part in unpacked(content) for word in words)


def remains(folder, words=WORDS):
    """The places that hold one of the words: a table's folder, or the top one of anything else."""
    found = {file for file in folder.rglob("*") if file.is_file() and holds(file.read_bytes(), words)}
    for meta in folder.rglob("meta.json"):
        searcher = tantivy.Index.open(str(meta.parent)).searcher()
        fields = [field["name"] for field in json.loads(meta.read_text())["schema"] if field["type"] == "text"]
        found |= {meta for field in fields for word in words if searcher.doc_freq(field, word)}
    paths = (file.relative_to(folder).parts for file in found)
    return {parts[1] if parts[0] == "lakehouse" else parts[0] for parts in paths}


def hits(med, query="heart failure"):
    result = med("search", query, "--json")
    assert result.code == 0, result.err
    return result.json()["hits"]


def is_sound(med):
    result = med("verify")
    assert result.code == 0, result.out + result.err
    return True
