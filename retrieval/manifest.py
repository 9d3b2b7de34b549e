"""What a snapshot is made of. Its files are never changed: publishing adds new ones and replaces the manifest.

Rows and vectors lie in layers, the oldest and largest first. A document that changes is written to a new layer and
hidden in its old one, so generations share most of their files.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from schemas.coverage import Coverage

LAYOUT = 5  # raised when the files or OpenSearch's documents change; a snapshot of another is rebuilt
MANIFEST_FILE = "current.json"
# In a generation's folder
CHUNK_INDEX = "chunk_index"
TRIAL_INDEX = "trial_index"
HIDDEN_FILE = "hidden.json"  # for each layer, the documents that no longer count
DRUG_NAMES_FILE = "drug_names.txt"
# In a layer's folder
ROWS_FILE = "rows.sqlite"
TRAITS_FILE = "traits"
VECTORS_FILE = "vectors.f32"
CODES_FILE = "codes.faiss"
TERMS_FILE = "terms"


class Layer(Struct, frozen=True):
    folder: str
    first_chunk: int  # chunks are numbered through all layers
    chunks: int  # the hidden among them


class Deletion(Struct):
    """A document that its source has deleted. None of its words are kept."""

    doc_id: str
    version_id: str  # its last
    stored_on: str
    deleted_on: str
    subjects: list[str]  # the ids of its concepts and trials


class Manifest(Struct):
    layout: int
    generation: str  # its folder
    watermark: str  # of the lakehouse state that it shows
    published_at: str
    chunks: int
    vectors: int
    encoder: str | None
    catalog: str  # its file
    recipe: str  # a layer is kept only by generations with the same
    layers: list[Layer]
    size: int = 0  # of its files, by which one that was cut short or lost is noticed
    coverage: Coverage = Coverage()
    deletions: list[Deletion] = []  # the latest first

    @property
    def parts(self) -> list[str]:
        return [self.generation, self.catalog, *(layer.folder for layer in self.layers)]


def files_of(manifest: Manifest, folder: Path) -> list[Path]:
    paths = (path for part in manifest.parts for path in (folder / part, *(folder / part).rglob("*")))
    return [path for path in paths if path.is_file()]


def read_manifest(folder: Path) -> Manifest | None:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=Manifest)
        size = sum(file.stat().st_size for file in files_of(manifest, folder))
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return manifest if (manifest.layout, manifest.size) == (LAYOUT, size) else None


def has_earlier_layout(folder: Path) -> bool:
    try:
        return bool(msgspec.json.decode((folder / MANIFEST_FILE).read_bytes())["layout"] < LAYOUT)
    except (FileNotFoundError, KeyError, TypeError, msgspec.DecodeError):
        return False
