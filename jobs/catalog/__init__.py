"""The catalog's releases: loading a vocabulary, learning from the records, and opening the current one."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from extraction.statements import statements_of
from jobs.catalog.compiled import catalog_digest, compiled_catalog
from jobs.catalog.loads import read_loads, replaced_loads, store_load
from jobs.catalog.releases import ReleaseReport, current_release, lock_catalog, make_release
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from ontology.catalog import Catalog
from ontology.statements import stated_terms
from ontology.vocabularies import read_vocabulary
from schemas.catalog import VocabularyLoad
from schemas.concepts import Term
from schemas.documents import StatedTerm
from schemas.errors import UsageError
from schemas.home import Home

RECORDS = "records"  # the vocabulary of names and classes that stored records state
_STATED = """
    SELECT doc_id, kind, name, code, subject FROM stated_terms
    WHERE kind IN ('intervention', 'other_name', 'product', 'ingredient', 'drug_class')
    ORDER BY ALL
"""


def current_loads(lake: Lakehouse) -> list[VocabularyLoad]:
    return read_loads(lake, current_release(lake))


def open_catalog(home: Home) -> Catalog:
    """The default catalog with the home's loads. It writes nothing to the lakehouse."""
    lake = Lakehouse(home.lakehouse_uri)
    return compiled_catalog(home, lake, current_loads(lake))


def ensure_release(home: Home) -> ReleaseReport:
    """Makes the first release, or a new one when an upgrade has brought another default catalog."""
    lake = Lakehouse(home.lakehouse_uri)
    # Every shard asks, and mostly there is nothing to write or to wait for.
    if (release := current_release(lake)) and release.digest == catalog_digest(read_loads(lake, release)):
        return ReleaseReport(release.release, release.concepts, is_new=False)
    with lock_catalog(home) as lake:
        return make_release(home, lake, current_loads(lake))


def load_vocabulary(home: Home, kind: str, path: Path) -> ReleaseReport:
    if not path.exists():
        raise UsageError(f"there is no file or folder {path}")
    terms = read_vocabulary(kind, path, home.settings.licences.held)
    return load_terms(home, kind, str(path.resolve()), terms)


def load_terms(home: Home, kind: str, origin: str, terms: Iterable[Term]) -> ReleaseReport:
    with lock_catalog(home) as lake:
        return _release_with(home, lake, kind, origin, terms)


def update_catalog(home: Home) -> ReleaseReport:
    with lock_catalog(home) as lake:
        others = [load for load in current_loads(lake) if load.kind != RECORDS]
        statements = [
            statement
            for _, rows in groupby(Views(lake).stream(_STATED), lambda row: row.pop("doc_id"))
            for statement in statements_of([StatedTerm(**row) for row in rows])
        ]
        # Against the catalog without what was learned before, so that a deleted record's names go with it.
        terms = stated_terms(statements, compiled_catalog(home, lake, others))
        return _release_with(home, lake, RECORDS, RECORDS, terms) if terms else make_release(home, lake, others)


def unload_vocabulary(home: Home, name: str) -> ReleaseReport:
    """`name` is a kind, or the path that was loaded."""
    with lock_catalog(home) as lake:
        loads = current_loads(lake)
        gone = [load for load in loads if name in (load.kind, load.origin) or load.origin == str(Path(name).resolve())]
        if not gone:
            raise UsageError(f"nothing was loaded as {name}; `med catalog list` shows what was")
        report = make_release(home, lake, [load for load in loads if load not in gone])
        report.removed = gone
        return report


def _release_with(home: Home, lake: Lakehouse, kind: str, origin: str, terms: Iterable[Term]) -> ReleaseReport:
    loads = current_loads(lake)
    load = store_load(lake, kind, origin, terms, loads)
    replaced = [] if load in loads else replaced_loads(lake, load, loads)
    # A newer release of a vocabulary takes the older one's place, so that concepts keep their ids.
    kept = [load if old in replaced else old for old in loads] + [load]
    ordered = sorted({each.attempt_id: each for each in kept}.values(), key=lambda each: each.kind == RECORDS)
    report = make_release(home, lake, ordered)
    report.loaded, report.removed = load, replaced
    return report
