"""The settings: one YAML file, overridden by `MEDKG__SECTION__KEY` variables."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from schemas.errors import UsageError
from schemas.graph import GraphSettings
from schemas.language_model import LanguageModelSettings
from schemas.models import ChunkingSettings, EncoderSettings, LinkingSettings, RerankerSettings, SparseSettings
from schemas.operation import Maintenance, RunSettings
from schemas.pdfs import PdfSettings
from schemas.service import ServiceSettings
from schemas.snapshot import SnapshotSettings
from schemas.sources import SourcesSettings
from schemas.spark import SparkSettings

Positive = Annotated[int, Meta(ge=1)]
MEGABYTE = 1 << 20
VARIABLE_PREFIX = "MEDKG__"
GPU_VARIABLE = "REQUIRE_GPU"
# What `profile: cluster` changes. The file and the variables still override each key.
_CLUSTER_DEFAULTS: dict[str, Any] = {
    "require_gpu": True,
    "snapshot": {"backend": "opensearch", "loader": "spark"},
    "graph": {"loader": "spark"},
}


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    record_mb: Positive = 64
    json_file_mb: Positive = 1024  # openFDA's bulk files are single JSON values, which are read whole
    unpacked_mb: Positive = 512
    unpack_ratio: Positive = 100  # lets a large archive past `unpacked_mb`; real ones expand 5 to 25 times
    archive_depth: Positive = 4


class Licences(Struct, frozen=True, forbid_unknown_fields=True):
    held: tuple[str, ...] = ()  # kinds of restricted vocabulary or model


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    profile: Literal["local", "cluster"] = "local"
    require_gpu: bool = False  # also the variable REQUIRE_GPU
    limits: Limits = Limits()
    encoder: EncoderSettings = EncoderSettings()
    sparse: SparseSettings = SparseSettings()
    reranker: RerankerSettings = RerankerSettings()
    pdf: PdfSettings = PdfSettings()
    chunking: ChunkingSettings = ChunkingSettings()
    linking: LinkingSettings = LinkingSettings()
    language_model: LanguageModelSettings = LanguageModelSettings()
    licences: Licences = Licences()
    run: RunSettings = RunSettings()
    maintenance: Maintenance = Maintenance()
    sources: SourcesSettings = SourcesSettings()
    service: ServiceSettings = ServiceSettings()
    snapshot: SnapshotSettings = SnapshotSettings()
    graph: GraphSettings = GraphSettings()
    spark: SparkSettings = msgspec.field(default_factory=SparkSettings)


def load_settings(file: Path, variables: Mapping[str, str] = os.environ) -> Settings:
    return parse_settings(file.read_bytes() if file.exists() else b"", str(file), variables)


def parse_settings(content: bytes, file: str, variables: Mapping[str, str] = os.environ) -> Settings:
    values = _read_yaml(content, file) if content else {}
    origins = {section: [file] for section in values}
    for name in sorted(name for name in variables if name.startswith(VARIABLE_PREFIX)):
        keys = name.removeprefix(VARIABLE_PREFIX).lower().split("__")
        values = _overridden(values, Settings, keys, variables[name])
        origins.setdefault(keys[0], []).append(name)
    if variables.get(GPU_VARIABLE):
        values["require_gpu"], origins["require_gpu"] = variables[GPU_VARIABLE], [GPU_VARIABLE]
    # A section is judged whole, since its keys may need each other, and alone, so that an error names its origins.
    for section, held in values.items():
        _validate({section: held}, " or ".join(origins[section]))
    if values.get("profile") == "cluster":
        for name, default in _CLUSTER_DEFAULTS.items():
            values[name] = default | values.get(name, {}) if isinstance(default, dict) else values.get(name, default)
    return msgspec.convert(values, Settings, strict=False)


def _overridden(held: Any, kind: Any, keys: list[str], variable: str) -> Any:
    """`held`, a value of type `kind`, with the variable put in at the path `keys`."""
    if not keys:
        if get_origin(kind) is dict:  # whole, in YAML or JSON: a variable's name cannot hold Spark's dots and capitals
            return _read_yaml(variable.encode(), "a MEDKG__ variable")
        # A list is `snomed,umls`, or the same in YAML or JSON.
        return re.findall(r"""[^\s,\[\]"']+""", variable) if get_origin(kind) is tuple else variable
    key, *further = keys
    section = held if isinstance(held, dict) else {}
    inner = get_args(kind)[1] if get_origin(kind) is dict else getattr(kind, "__annotations__", {}).get(key)
    return section | {key: _overridden(section.get(key), inner, further, variable)}


def _read_yaml(content: bytes, file: str) -> dict[str, Any]:
    from schemas.yaml_files import read_yaml

    try:
        values = read_yaml(content) or {}
    except ValueError as error:
        raise UsageError(f"{file} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise UsageError(f"{file} must hold sections such as `limits:`; see docs/reference/settings.md")
    # A section whose keys are all commented out reads as null.
    return {section: keys for section, keys in values.items() if keys is not None}


def _validate(values: dict[str, Any], origin: str) -> None:
    try:
        msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"bad setting in {origin}: {error}; see docs/reference/settings.md") from error
