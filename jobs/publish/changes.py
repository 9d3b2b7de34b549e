"""What has changed since a snapshot was published; and for a local one, which layers can stay."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from jobs.publish.derived import derived_tables
from lakehouse.sql import Views
from ontology.catalog import Catalog
from retrieval.local import LocalSnapshot
from retrieval.manifest import Layer

# A retraction that only an index of papers knows of changes the views without an attempt. A snapshot counts the
# dead letters. A review's recipe is the same whatever was decided.
_WATERMARK = """
    SELECT count(*) || '-' || coalesce(hex(bit_xor(md5_number(mark))), '') FROM (
        SELECT version_id || recipe || if(stage = 'review', attempt_id, '') AS mark FROM live_attempts
        UNION ALL SELECT DISTINCT coalesce(doi, pmcid) FROM paper_lookups WHERE retracted
        UNION ALL SELECT version_id || stage FROM dead_letters WHERE state = 'open'
    )
"""
# Part-way through a change of encoder, only the new one's vectors are comparable with a query's.
_LATEST_ENCODER = "SELECT arg_max(model, attempt_id) FROM live_attempts WHERE stage = 'embed'"
# A layer that is not this many times larger than the new one is written into it. Layers then stay few, and a document
# is written again only each time that the snapshot around it has grown by a fraction.
_GROWTH = 4
_COUNTS = "counts 1"  # raised whenever a layer's counts of facts would be others
# What a document owes to others is fixed first, since the views are then narrowed to the documents of the new layer.
CONTEXT_TABLES = ("chosen_attempts", "all_works", "all_study_documents", "document_trials", "earlier_attempts")
_CONTEXT = """
    CREATE TABLE chosen_attempts AS FROM live_attempts;
    CREATE TABLE earlier_attempts AS
        SELECT doc_id, attempt_id FROM winning_attempts ANTI JOIN chosen_attempts USING (version_id)
        WHERE stage IN ('extract', 'review');
    CREATE TABLE all_works AS SELECT * FROM works;
    CREATE TABLE all_study_documents AS SELECT * FROM study_documents;
    CREATE TABLE document_trials AS
        SELECT link.doc_id, list_sort(list_distinct(list(study_id))) AS study_ids,
            list_sort(list_distinct(flatten(list(string_split(phase, '/'))))) AS phases
        FROM all_study_documents AS link LEFT JOIN studies USING (study_id)
        WHERE relation <> 'cites' GROUP BY ALL
"""
_FINGERPRINTS = """
    CREATE TABLE fingerprints AS SELECT doc_id, md5((attempts, work, links, phases)::VARCHAR) AS fingerprint
    FROM (SELECT doc_id, list_sort(list(version_id || attempt_id)) AS attempts FROM chosen_attempts GROUP BY doc_id)
    JOIN all_works AS work USING (doc_id)
    LEFT JOIN (
        SELECT doc_id, list_sort(list(study_id || relation || reason)) AS links FROM all_study_documents GROUP BY doc_id
    ) USING (doc_id)
    LEFT JOIN document_trials USING (doc_id)
"""
_CHOSEN_ATTEMPTS = """
    SELECT attempt_id FROM chosen_attempts UNION SELECT attempt_id FROM earlier_attempts SEMI JOIN chosen USING (doc_id)
"""


class Changes(NamedTuple):
    kept: dict[Layer, set[str]]  # the layers that stay, each with its hidden documents
    written: dict[str, tuple[str, str]]  # the new layer's documents: fingerprint, and when it first had that
    removed: set[str]  # the documents to take out of the word indexes


def watermark(views: Views) -> str:
    """Changes exactly when what the views show does."""
    return str(views.value(_WATERMARK))


def latest_encoder(views: Views) -> str | None:
    return cast(str | None, views.value(_LATEST_ENCODER))


def recipe_of(catalog: Catalog) -> str:
    return ", ".join([catalog.path.name, _COUNTS, *(f"{table.name} {table.version}" for table in derived_tables())])


def take_fingerprints(views: Views) -> None:
    """Makes the context tables, and `fingerprints`: each changes whenever its document's rows in the snapshot could."""
    views.pin_ledger()
    views.query(_CONTEXT)
    for view in ("works", "study_documents"):
        views.query(f"CREATE OR REPLACE VIEW {view} AS SELECT * FROM all_{view}")
    views.query(_FINGERPRINTS)


def fingerprints(views: Views) -> dict[str, str]:
    take_fingerprints(views)
    return dict(views.query("SELECT * FROM fingerprints").fetchall())


def pin_attempts(views: Views) -> None:
    views.query("CREATE OR REPLACE VIEW live_attempts AS SELECT * FROM chosen_attempts")


def find_changes(wanted: Mapping[str, str], live: LocalSnapshot | None, now: str) -> Changes:
    """With no `live` snapshot to build on, everything is written."""
    layers = list(zip(live.manifest.layers, live.layers, strict=True)) if live else []
    held = {layer: {row["doc_id"]: row for row in rows.scan("states", {})} for layer, rows in layers}
    sound = {
        layer: {doc_id for doc_id, row in states.items() if wanted.get(doc_id) == row["fingerprint"]}
        for layer, states in held.items()
    }
    kept = {layer: set(rows.hidden) | (held[layer].keys() - sound[layer]) for layer, rows in layers}
    written = wanted.keys() - set().union(*sound.values())
    # Hidden documents take room and blur the word statistics, so a layer with too many goes, and all after it.
    worn = [layer for layer in kept if len(sound[layer]) < _GROWTH * len(kept[layer])]
    for layer in reversed(list(kept)):
        if len(sound[layer]) >= _GROWTH * len(written) and not set(worn) & kept.keys():
            break
        written |= sound[layer]
        del kept[layer]
    since = {doc_id: held[layer][doc_id]["updated_at"] for layer in held for doc_id in sound[layer]}
    removed = {doc_id for layer in held for doc_id in held[layer] if layer not in kept or doc_id not in sound[layer]}
    return Changes(kept, {doc_id: (wanted[doc_id], since.get(doc_id, now)) for doc_id in written}, removed)


def skip_other_files(views: Views) -> None:
    """Of narrowed views: they open only the files that may hold their documents' rows."""
    views.keep_to([attempt for (attempt,) in views.query(_CHOSEN_ATTEMPTS).fetchall()])


def narrow(views: Views, doc_ids: Sequence[str]) -> None:
    """From here on, the views show only these documents."""
    views.query("CREATE TABLE chosen AS SELECT unnest(from_json(?, '[\"VARCHAR\"]')) AS doc_id", [json.dumps(doc_ids)])
    views.query("CREATE OR REPLACE TABLE chosen_attempts AS FROM chosen_attempts SEMI JOIN chosen USING (doc_id)")
    pin_attempts(views)
    for view in ("works", "study_documents"):
        views.query(f"CREATE OR REPLACE VIEW {view} AS SELECT * FROM all_{view} SEMI JOIN chosen USING (doc_id)")
