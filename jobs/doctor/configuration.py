"""Settings that are valid and still not what their author meant."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from jobs.doctor.findings import Finding, attempted, ok, problem, warning
from jobs.fetch.sources import adapter_files, check_settings, open_source
from schemas.home import SETTINGS_FILE, Home
from schemas.settings import VARIABLE_PREFIX, Settings
from schemas.yaml_files import read_yaml

_SECRET_KEYS = ("key", "password")


def settings_file(home: Home, given: str | None) -> Iterator[Finding]:
    variables = sum(name.startswith(VARIABLE_PREFIX) for name in os.environ)
    file = Path(given) if given else None if home.address else home.folder / SETTINGS_FILE
    read = f"{SETTINGS_FILE} in the bucket, if any" if file is None else file if file.is_file() else "the defaults"
    overrides = f", and {variables} {VARIABLE_PREFIX} variable{'s' * (variables > 1)}" if variables else ""
    yield ok("settings", f"profile {home.settings.profile}, from {read}{overrides}")
    if file and file.is_file() and file.stat().st_mode & stat.S_IROTH and _holds_secret(read_yaml(file.read_bytes())):
        yield warning("settings", f"{file} holds a key or password, and every user may read it", f"chmod 600 {file}")


def _holds_secret(values: object) -> bool:
    return isinstance(values, dict) and any(
        (key in _SECRET_KEYS and bool(value)) or _holds_secret(value) for key, value in values.items()
    )


def overlooked(folder: Path | None) -> Iterator[Finding]:
    """Files and variables whose names are nearly right, and which nothing reads."""
    for file in sorted(folder.iterdir()) if folder and folder.is_dir() else ():
        if file.name != SETTINGS_FILE and file.name.lower() in (SETTINGS_FILE, "medkg.yml", f"{SETTINGS_FILE}.txt"):
            yield warning("settings", f"{file} is not read unless --config names it", f"rename it {SETTINGS_FILE}")
    for name in sorted(os.environ):
        key = name.upper().removeprefix("MEDKG").lstrip("_")
        section = next((each for each in Settings.__struct_fields__ if f"{key}_".startswith(f"{each.upper()}_")), None)
        if name.upper().startswith("MEDKG_") and not name.startswith(VARIABLE_PREFIX) and section:
            parts = filter(None, [section.upper(), key[len(section) :].lstrip("_")])
            yield warning(
                "settings", f"the variable {name} is not read", f"name it {VARIABLE_PREFIX}{'__'.join(parts)}"
            )


def service_files(home: Home) -> Iterator[Finding]:
    service = home.settings.service
    for name, file in (("tls_certificate", service.tls_certificate), ("tls_key", service.tls_key)):
        if file and not os.access(file, os.R_OK):
            yield problem("service", f"{file} cannot be read", f"correct service.{name}")
    for key in service.keys.values():
        service.tier(key.tier)


def sources(home: Home) -> Iterator[Finding]:
    """Their adapters and settings. `med sources check` is what asks the services."""
    check_settings(home)
    names = list(adapter_files(home))
    found = [finding for name in names for finding in attempted("sources", _source(home, name))]
    yield from dict.fromkeys(found) or [ok("sources", f"{len(names)} adapters are valid; no service was asked")]


def _source(home: Home, name: str) -> Iterator[Finding]:
    source = open_source(home, name)
    given = home.settings.sources.get(name)
    if given and (given.enabled or given.key or given.client_id) and source.enabled and source.lacking:
        yield warning("sources", f"{name} cannot be asked", source.lacking)
