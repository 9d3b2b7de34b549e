"""Making the projections again from the lakehouse: the compiled catalog, the snapshot and the graph."""

import fnmatch
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from filelock import FileLock

from jobs.catalog import current_loads, open_catalog
from jobs.catalog.compiled import catalog_digest, compiled_name
from jobs.catalog.copies import store_copy
from jobs.publish import publish
from jobs.publish.local import take_catalog
from jobs.purge.caches import catalog_folders, keep_only
from lakehouse.storage import open_storage
from lakehouse.store import Lakehouse
from retrieval.manifest import MANIFEST_FILE, Manifest, read_manifest
from schemas.bucket import Bucket
from schemas.errors import MedkgError, UsageError
from schemas.home import Home

_VECTORS = "vectors-*.arrow"


def rebuild(home: Home, only: Collection[str] = ()) -> dict[str, dict[str, int]]:
    """`only` names parts: catalog, snapshot, graph. Returns the counts of each that was made."""
    if "graph" in only and not home.settings.graph.uri:
        raise UsageError("there is no graph to rebuild; set graph.uri")
    if not Lakehouse(home.lakehouse_uri).exists:
        raise MedkgError(f"{home.location} has no lakehouse to rebuild from; name the home with --home, or restore it")
    made = {}
    if not only or "catalog" in only:
        made["catalog"] = {"concepts": _compile_again(home)}
    if not only or "snapshot" in only:
        manifest = _publish_afresh(home)
        made["snapshot"] = {"chunks": manifest.chunks, "vectors": manifest.vectors}
    if (not only or "graph" in only) and home.settings.graph.uri:
        from jobs.graph import load_graph

        made["graph"] = load_graph(home, "rebuild")
    return made


def replace_snapshot(home: Home) -> None:
    """Leaves no byte of the earlier ones. Hiding a document would leave it in their layers, pages and segments."""
    if home.settings.snapshot.backend == "opensearch":
        from jobs.publish.opensearch import replace_generations

        keep_only(home.snapshot_folder, ())
        replace_generations(home)
    elif home.snapshot_folder.exists():
        _publish_afresh(home)
        with FileLock(home.snapshot_folder / "publish.lock"):
            live = read_manifest(home.snapshot_folder)
            keep_only(home.snapshot_folder, (MANIFEST_FILE, *live.parts) if live else ())


def drop_old_catalogs(home: Home) -> None:
    """Leaves the current release's compiled file, and its concepts' vectors."""
    current = compiled_name(catalog_digest(current_loads(Lakehouse(home.lakehouse_uri))))
    vectors = [file.name for file in home.catalog_folder.glob(_VECTORS) if _catalog_of(file) == current]
    for folder in catalog_folders(home):
        keep_only(folder, [current, *vectors])
    if home.address:
        bucket = Bucket(home.address)
        store_copy(bucket, open_catalog(home).path, set())
        for name in fnmatch.filter(bucket.names("catalog"), _VECTORS):
            with TemporaryDirectory(prefix="medkg-") as scratch:
                bucket.download(f"catalog/{name}", copy := Path(scratch, name))
                if _catalog_of(copy) != current:
                    bucket.delete(f"catalog/{name}")


def _catalog_of(vectors: Path) -> str | None:
    with suppress(pa.ArrowInvalid), pa.memory_map(str(vectors)) as content:
        return str(pa.ipc.open_file(content).schema.metadata[b"catalog"].decode())
    return None


def _compile_again(home: Home) -> int:
    """The default catalog is no projection of this home, and is left as it is."""
    loads = current_loads(Lakehouse(home.lakehouse_uri))
    if loads:
        name = compiled_name(catalog_digest(loads))
        open_storage(home.location).delete(f"catalog/{name}")
        (home.catalog_folder / name).unlink(missing_ok=True)
    catalog = open_catalog(home)
    if loads and home.address:
        Bucket(home.address).upload(f"catalog/{catalog.path.name}", catalog.path)
    return len(catalog)


def _publish_afresh(home: Home) -> Manifest:
    if home.settings.snapshot.backend == "opensearch":
        from jobs.publish.opensearch import refuse_anothers

        refuse_anothers(home)
    elif home.snapshot_folder.exists():
        take_catalog(open_catalog(home), home.snapshot_folder)  # publishing would trust a copy of the same name
    manifest = publish(home, rebuild=True)
    assert manifest
    return manifest
