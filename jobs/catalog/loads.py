"""The terms of each loaded vocabulary, kept so that every release can be merged afresh."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import islice
from typing import cast

import msgspec
import pyarrow as pa

from lakehouse.ledger import new_attempt_id
from lakehouse.store import Lakehouse
from lakehouse.tables import from_arrow, to_arrow
from schemas.catalog import LoadedTerm, Release, VocabularyLoad
from schemas.concepts import Name, NameKind, Term

_BATCH = 20_000


def store_load(
    lake: Lakehouse, kind: str, origin: str, terms: Iterable[Term], known: Sequence[VocabularyLoad]
) -> VocabularyLoad:
    """Writes nothing before the last term: only then is a file known to be whole, or to be loaded already."""
    attempt_id, content, tables = new_attempt_id(), sha256(kind.encode()), []
    remaining = iter(terms)
    while batch := list(islice(remaining, _BATCH)):
        content.update(msgspec.json.encode(batch))
        tables.append(to_arrow(LoadedTerm, [_flat(attempt_id, term) for term in batch]))
    if same := [load for load in known if load.digest == content.hexdigest()]:
        return same[0]
    rows = pa.concat_tables(tables)
    load = VocabularyLoad(attempt_id=attempt_id, kind=kind, origin=origin, terms=len(rows), digest=content.hexdigest())
    lake.append(LoadedTerm, rows)
    lake.append(VocabularyLoad, to_arrow(VocabularyLoad, [load]))
    return load


def read_loads(lake: Lakehouse, release: Release | None) -> list[VocabularyLoad]:
    if not release or not release.loads:
        return []
    loads = from_arrow(VocabularyLoad, lake.scan(VocabularyLoad, release.loads).to_table())
    return sorted(loads, key=lambda load: release.loads.index(load.attempt_id))


def read_terms(lake: Lakehouse, load: VocabularyLoad) -> Iterator[Term]:
    for batch in lake.scan(LoadedTerm, [load.attempt_id]).to_batches():
        for row in from_arrow(LoadedTerm, batch):
            names = tuple(map(Name, row.synonyms, cast(Sequence[NameKind], row.synonym_kinds)))
            links = tuple(row.parents), tuple(row.same_as), tuple(row.cross_references)
            yield Term(row.code, row.family, row.label, names, *links, row.retired, row.replaced_by)


def replaced_loads(lake: Lakehouse, new: VocabularyLoad, loads: Sequence[VocabularyLoad]) -> list[VocabularyLoad]:
    """Earlier versions of the same vocabulary: from the same file, or with most of their entries in the new load.

    File names cannot tell: MeSH's descriptors change theirs each year, and are not replaced by its supplement.
    """
    rivals = [load for load in loads if load.kind == new.kind]
    entries = _entries(lake, new) if rivals else set()
    return [
        old for old in rivals if old.origin == new.origin or 2 * len((own := _entries(lake, old)) & entries) > len(own)
    ]


def _entries(lake: Lakehouse, load: VocabularyLoad) -> set[tuple[str, ...]]:
    # A file of mappings has no labels, and shares its codes with the files of other mappings.
    return {(term.code,) if term.label else (term.code, *term.same_as) for term in read_terms(lake, load)}


def _flat(attempt_id: str, term: Term) -> LoadedTerm:
    names, kinds = [name.text for name in term.synonyms], [name.kind for name in term.synonyms]
    links = term.parents, term.same_as, term.cross_references
    return LoadedTerm(
        attempt_id, term.code, term.family, term.label, names, kinds, *links, term.retired, term.replaced_by
    )
