"""The catalog that ships with medkg. `scripts/build_default_catalog.py` derives it; `data/NOTICE.md` credits it."""

import lzma
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ontology.hierarchy import fill_ancestors
from ontology.word_lists import DATA
from schemas.concepts import Concept

DEFAULT_TABLE = DATA / "default_catalog.jsonl.xz"
# What a compiled file depends on besides its concepts: its layout, how terms merge, and how names become keys.
_COMPILER_FILES = (
    *(DATA.parent / name for name in ("catalog.sql", "compilation.py", "key_filter.py", "words.py")),
    *(DATA.parent / name for name in ("merge.py", "equivalence.py", "misnomers.py", "placements.py")),
    *(DATA / name for name in ("spellings.tsv", "equivalents.tsv", "endings.tsv", "misleading_names.txt")),
    DATA / "placements.tsv",
)


def default_concepts(table: Path = DEFAULT_TABLE) -> list[Concept]:
    concepts = msgspec.json.Decoder(Concept).decode_lines(lzma.decompress(table.read_bytes()))
    fill_ancestors(concepts)
    return concepts


def write_table(concepts: Iterable[Concept], table: Path) -> None:
    lines = msgspec.json.Encoder().encode_lines([replace(concept, ancestors=()) for concept in concepts])
    table.write_bytes(lzma.compress(lines))


def compiler_digest() -> str:
    """Changes when every compiled catalog has to be compiled again."""
    return sha256(b"".join(path.read_bytes() for path in _COMPILER_FILES)).hexdigest()


def default_digest() -> str:
    """Names the compiled default catalog in a cache."""
    return sha256(DEFAULT_TABLE.read_bytes() + compiler_digest().encode()).hexdigest()
