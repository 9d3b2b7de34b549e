"""Numbered, frozen releases. Linking reads one, so the order and sharding of documents change nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
from msgspec import Struct, field

from jobs.catalog.compiled import catalog_digest, compiled_catalog, compiled_file, compiled_name
from jobs.catalog.copies import PATTERN, store_copy
from lakehouse.ledger import new_attempt_id
from lakehouse.storage import open_storage
from lakehouse.store import Lakehouse
from lakehouse.tables import from_arrow, record_schema, to_arrow
from ontology.catalog import Catalog
from ontology.compilation import concept_rows
from ontology.key_filter import Keys
from ontology.licences import licence_of, redacted
from ontology.releases import changed_keys
from schemas.bucket import Bucket
from schemas.catalog import ConceptAncestor, ConceptRow, Release, VocabularyLoad
from schemas.home import Home


class ReleaseReport(Struct):
    release: int
    concepts: int
    is_new: bool
    loaded: VocabularyLoad | None = None
    removed: list[VocabularyLoad] = field(default_factory=list)


@contextmanager
def lock_catalog(home: Home) -> Iterator[Lakehouse]:
    """Two loads at once would each leave the other out."""
    Lakehouse(home.lakehouse_uri)  # refuses a newer format before anything is written
    with open_storage(home.location).lock("catalog/release.lock") as confirm:
        yield Lakehouse(home.lakehouse_uri, confirm)


def all_releases(lake: Lakehouse) -> list[Release]:
    releases = from_arrow(Release, lake.scan(Release).to_table())
    return sorted(releases, key=lambda release: (release.release, release.attempt_id))


def current_release(lake: Lakehouse) -> Release | None:
    return next(reversed(all_releases(lake)), None)


def keys_changed_since(releases: Sequence[Release], number: int) -> Keys | None:
    """None when that is not known, and any document may link otherwise."""
    changes = [release.changed_keys for release in releases if release.release > number]
    if None in changes:
        return None
    return np.unique(np.frombuffer(b"".join(filter(None, changes)), "<i8"))


def make_release(home: Home, lake: Lakehouse, loads: Sequence[VocabularyLoad]) -> ReleaseReport:
    """Makes none if the current one already holds just these loads."""
    previous, content = current_release(lake), catalog_digest(loads)
    if previous and previous.digest == content:
        return ReleaseReport(previous.release, previous.concepts, is_new=False)
    earlier, catalog = _comparable(home, previous, content), compiled_catalog(home, lake, loads)
    release = Release(
        attempt_id=new_attempt_id(),
        release=previous.release + 1 if previous else 1,
        digest=content,
        loads=[load.attempt_id for load in loads],
        licences=sorted({load.kind for load in loads if licence_of(load.kind).restricted}),
        concepts=len(catalog),
        changed_keys=changed_keys(earlier, catalog).astype("<i8").tobytes() if earlier is not None else None,
        created_at=datetime.now(UTC),
    )
    _append(lake, ConceptRow, catalog.concept_table(), attempt_id=release.attempt_id, licensed=bool(release.licences))
    if release.licences:
        without_text = concept_rows([redacted(concept, ()) for concept in catalog])
        _append(lake, ConceptRow, without_text, attempt_id=release.attempt_id, licensed=False)
    _append(lake, ConceptAncestor, catalog.ancestor_table(), attempt_id=release.attempt_id)
    # The one just replaced stays, for runs that are under way.
    kept = {compiled_name(each.digest) for each in (release, previous) if each}
    if home.address:
        store_copy(Bucket(home.address), compiled_file(home, content, bool(loads)), kept)
    lake.append(Release, to_arrow(Release, [release]))
    for file in home.catalog_folder.glob(PATTERN):
        if file.name not in kept:
            file.unlink()
    return ReleaseReport(release.release, release.concepts, is_new=True)


def _comparable(home: Home, previous: Release | None, content: str) -> Catalog | None:
    if not previous or previous.digest.partition("-")[0] != content.partition("-")[0]:
        return None
    file = compiled_file(home, previous.digest, bool(previous.loads))
    return Catalog.open(file) if file.exists() else None


def _append(lake: Lakehouse, kind: type[Struct], rows: pa.Table, **constants: object) -> None:
    for name, value in constants.items():
        rows = rows.append_column(name, pa.repeat(value, len(rows)))
    lake.append(kind, rows.select(record_schema(kind).names))
