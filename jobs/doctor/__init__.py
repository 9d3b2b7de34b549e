"""Checks what a run or a search depends on. It writes nothing, downloads nothing, and asks no live source."""

from collections.abc import Iterator
from pathlib import Path

from jobs.doctor import configuration, machine, models, servers, state
from jobs.doctor.findings import Finding, attempted, problem, warning
from schemas.errors import MedkgError
from schemas.home import find_home, home_location, settings_path

_CHECKS = {
    "service": configuration.service_files,
    "sources": configuration.sources,
    "memory": machine.memory,
    "home": state.contents,
    "encoder": models.encoder,
    "sparse model": models.sparse,
    "reranker": models.reranker,
    "language model": models.language_model,
    "GPU": models.gpu,
    "MinerU": models.mineru,
    "OpenSearch": servers.opensearch,
    "Neo4j": servers.neo4j,
    "Spark": servers.spark,
}


def examine(given_home: str | None, given_settings: str | None) -> Iterator[Finding]:
    location = home_location(given_home)
    on_disk = "://" not in location
    home = None
    try:
        home = find_home(given_home, given_settings)
    except (MedkgError, OSError) as error:
        yield problem("settings" if on_disk else "settings or S3", str(error))
    if home:
        yield from attempted("settings", configuration.settings_file(home, settings_path(given_settings)))
    folder = home.folder if home else Path(location).expanduser() if on_disk else None
    yield from attempted("settings", configuration.overlooked(folder if on_disk else None))
    yield from attempted("disk", machine.disk(folder))
    if home is None:
        yield warning("the rest", "models, servers and the home's contents were not checked", "mend the above first")
        return
    if home.address:
        yield from attempted("S3", servers.bucket(home))
    for name, check in _CHECKS.items():
        yield from attempted(name, check(home))
