"""The catalog's concepts as vectors. The file is a projection: a new release encodes only the labels that it adds."""

import sys
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from filelock import FileLock

from inference.encoder import Vector, open_encoder
from ontology.catalog import Catalog
from ontology.linking.near_names import FAMILIES, ConceptVectors
from schemas.bucket import Bucket
from schemas.home import Home
from schemas.identity import digest
from schemas.models import EncoderSettings

_FOLDER = "catalog"
_AT_ONCE = 4096  # labels


def concept_vectors(home: Home, catalog: Catalog) -> ConceptVectors:
    return _open(home.catalog_folder, home.address, home.settings.encoder, catalog)


@lru_cache(maxsize=1)
def _open(folder: Path, address: str | None, encoder: EncoderSettings, catalog: Catalog) -> ConceptVectors:
    file = folder / f"vectors-{digest(open_encoder(encoder).name)[:16]}.arrow"
    bucket, key = Bucket(address) if address else None, f"{_FOLDER}/{file.name}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "vectors.lock"):
        if bucket and not _is_of(_read(file), catalog) and file.name in bucket.names(_FOLDER):
            bucket.download(key, file)
        if not _is_of(table := _read(file), catalog):
            _write(file, _encoded(catalog, encoder, table))
            if bucket:
                bucket.upload(key, file)
        table = _read(file)
        for other in set(folder.glob("vectors-*.arrow")) - {file}:
            other.unlink()
    return ConceptVectors(table["concept_id"].to_pylist(), np.array(table["family"].to_pylist()), _matrix(table))


def _encoded(catalog: Catalog, settings: EncoderSettings, earlier: pa.Table | None) -> pa.Table:
    concepts = [concept for concept in catalog if concept.family in FAMILIES]
    # By digest, since a label may be a licensed vocabulary's text, or a name from a record that is later purged.
    keys = [digest(concept.label) for concept in concepts]
    known = dict(zip(earlier["key"].to_pylist(), _matrix(earlier), strict=True)) if earlier else {}
    missing = list({key: each.label for key, each in zip(keys, concepts, strict=True) if key not in known}.items())
    print(f"encoding {len(missing):,} of the catalog's labels", file=sys.stderr)
    for start in range(0, len(missing), _AT_ONCE):
        some = dict(missing[start : start + _AT_ONCE])
        encode = open_encoder(settings).prepare(some.values())
        known.update((key, encode(label)) for key, label in some.items())
    matrix = np.stack([known[key] for key in keys])
    columns = {
        "concept_id": [concept.concept_id for concept in concepts],
        "family": [concept.family for concept in concepts],
        "key": keys,
        "vector": pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1]),
    }
    return pa.table(columns, metadata={"catalog": catalog.path.name})


def _matrix(table: pa.Table) -> Vector:
    """Mapped from the file, so that workers share it."""
    return np.asarray(table["vector"].chunk(0).flatten().to_numpy()).reshape(len(table), -1)


def _is_of(table: pa.Table | None, catalog: Catalog) -> bool:
    return table is not None and table.schema.metadata[b"catalog"].decode() == catalog.path.name


def _read(file: Path) -> pa.Table:
    try:
        return pa.ipc.open_file(pa.memory_map(str(file))).read_all()
    except (FileNotFoundError, pa.ArrowInvalid):
        return None


def _write(file: Path, table: pa.Table) -> None:
    draft = file.with_suffix(".draft")
    with pa.ipc.new_file(draft, table.schema) as writer:
        writer.write_table(table)
    draft.replace(file)
