"""Writes every resource into a folder, one NDJSON file a type."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fhir_export.entries import RESOURCE_TYPES, TABLE
from fhir_export.resources import exported, ndjson
from retrieval.access import Access
from retrieval.snapshot import Snapshot
from schemas.errors import UsageError


def write_export(snapshot: Snapshot, access: Access, folder: Path) -> dict[Path, int]:
    """Each file with its number of resources. An earlier export there stays whole until the new one is."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; name a folder with --out")
    folder.mkdir(parents=True, exist_ok=True)
    files = {resource_type: folder / f"{resource_type}.ndjson" for resource_type in RESOURCE_TYPES}
    with TemporaryDirectory(prefix=".export-", dir=folder) as drafts:
        for resource_type, file in files.items():
            with Path(drafts, file.name).open("wb") as draft:
                draft.writelines(ndjson(snapshot, access, resource_type))
        # An empty file too, or an earlier export's resources of that type would stay.
        for file in files.values():
            Path(drafts, file.name).replace(file)
    return {file: snapshot.count(TABLE, **exported(access, resource_type)) for resource_type, file in files.items()}
