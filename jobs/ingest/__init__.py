"""Stores the records found in files as raw bytes, each once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import pyarrow as pa
from msgspec import Struct, field

from jobs.ingest.files import read_paths
from jobs.ingest.inputs import Found, Record, Rejected, Skipped
from jobs.progress import progress
from jobs.purge.barrier import without_purged
from lakehouse.ledger import Activity, Outcome, Version, commit
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.home import Home
from schemas.identity import digest
from schemas.ledger import RawRecord
from schemas.settings import MEGABYTE

_ACTIVITY = Activity("ingest", "ingest 1")
PACK_BYTES = 16 * MEGABYTE
PACK_RECORDS = 20_000

_ALREADY_STORED = """
    SELECT version_id, max(revision) FROM stored_ledger
    WHERE stage = 'ingest' AND version_id IN (SELECT unnest($ids))
    GROUP BY version_id
"""


class Intake(Struct):
    """What one run found. Whether a record is kept or rejected is known only once it is parsed."""

    new: list[pa.Array] = field(default_factory=list)  # version ids, in Arrow because there can be millions
    known: list[pa.Array] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def ingest(home: Home, paths: Iterable[Path]) -> Intake:
    lake = Lakehouse(home.lakehouse_uri)
    intake = Intake()
    skipped: Counter[str] = Counter()
    # Unpacking and storing are mostly native code, so one pack is stored while the next is read.
    with progress("ingest") as bar, ThreadPoolExecutor(1) as storing:
        earlier = None
        for pack in _packs(read_paths(paths, home.settings.limits, home.folder), skipped):
            if earlier:
                earlier.result()
            earlier = storing.submit(store_pack, home, lake, pack, intake)
            bar.update(len(pack))
        if earlier:
            earlier.result()
    intake.skipped.update(skipped)
    return intake


def store_pack(home: Home, lake: Lakehouse, pack: Sequence[Record | Rejected], intake: Intake) -> None:
    admitted = without_purged(lake, map(_outcome, pack), intake.skipped)
    outcomes = {each.version.version_id: each for each in sorted(admitted, key=_saved_at)}
    intake.skipped["repeated in the input"] += len(admitted) - len(outcomes)
    known = dict(Views(lake).query(_ALREADY_STORED, {"ids": list(outcomes)}).fetchall())
    # Text that we know is entered again when it was saved later: it may have been edited and changed back.
    fresh = [each for key, each in outcomes.items() if key not in known or _saved_at(each) > (known[key] or "")]
    if fresh:
        commit(lake, _ACTIVITY, fresh, home.settings.maintenance.grace)
    intake.new.append(pa.array(outcomes.keys() - known.keys(), pa.string()))
    intake.known.append(pa.array(list(known), pa.string()))


def _packs(inputs: Iterable[Found], skipped: Counter[str]) -> Iterator[list[Record | Rejected]]:
    pack: list[Record | Rejected] = []
    size = 0
    for found in inputs:
        if isinstance(found, Skipped):
            skipped[found.reason] += 1
            continue
        pack.append(found)
        size += len(found.content)
        if size >= PACK_BYTES or len(pack) >= PACK_RECORDS:
            yield pack
            pack, size = [], 0
    if pack:
        yield pack


def _outcome(found: Record | Rejected) -> Outcome:
    content_hash = sha256(found.content).hexdigest()
    now = datetime.now(UTC)
    if isinstance(found, Rejected):
        version = Version(version_id=digest(content_hash, found.origin, found.reason), origin=found.origin)
        raw = RawRecord("rejected", found.origin, content_hash, found.content, now)
        return Outcome(version, {RawRecord: [raw]}, found.reason)
    version_id = digest(content_hash, found.place) if found.place else content_hash[:32]
    version = Version(version_id=version_id, origin=found.origin, size=len(found.content), revision=found.saved_at)
    raw = RawRecord(found.format, found.origin, content_hash, found.content, now)
    if found.format == "pdf":  # no parser takes it up, so it is named here
        version.doc_id, version.source, version.source_id = f"pdf:{found.place}", "pdf", found.place
        return Outcome(version, {RawRecord: [raw]}, status="pdf_downloaded")
    return Outcome(version, {RawRecord: [raw]})


def _saved_at(outcome: Outcome) -> str:
    return outcome.version.revision or ""
