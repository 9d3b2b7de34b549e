"""The sources that a home can ask: each an adapter file, ours or the user's, with the settings laid over it."""

import re
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct, structs
from platformdirs import user_cache_path

from jobs.fetch.adapter_files import AdapterFile, read_adapter
from jobs.fetch.own_adapters import keep_adapter, own_adapters
from schemas.adapters import Adapter, Rate
from schemas.errors import UsageError
from schemas.home import Home
from schemas.service import is_loopback
from schemas.settings import Limits
from schemas.sources import EVERY_SOURCE, SourceSettings

ALIASES = {"spl": "dailymed"}
_SHARED = (
    "base_url",
    "rate",
    "rate_with_key",
    "authentication",
    "contact",
    "headers",
    "throttled",
    "error",
    "no_match",
)
_OWN_SETTINGS = ("base_url", "token_url", "key", "client_id")
_RESERVED = {EVERY_SOURCE, "topic", "updates", "enrich", "text", *ALIASES}


class Source(Struct, frozen=True, kw_only=True):
    name: str
    section: str  # of the settings
    adapter: Adapter
    rate: Rate
    limits: Limits
    rate_folder: Path
    overlap_days: int
    recheck_days: int
    base_url: str = ""
    token_url: str = ""
    key: str = ""
    client_id: str = ""
    email: str = ""
    enabled: bool = True
    page_size: int | None = None
    attempts: int = 5
    retry_seconds: float = 0.5
    timeout_seconds: float = 60
    other_hosts: bool = True
    commercial: bool = False

    def __repr__(self) -> str:
        return f"Source({self.name!r})"  # never the key

    @property
    def takes(self) -> list[str]:
        """The options of `med ingest` that it can honour."""
        adapter = self.adapter
        search = adapter.listing or adapter.search
        dates = str(search.dates.values()) if search else ""
        taken = {
            "id": adapter.single or adapter.batch or not self.base_url,
            "query": search and (search.query or "{query" in str(search.json)),
            "since": "{since" in dates,
            "until": "{until" in dates,
            "all": search,
        }
        return [option for option, is_taken in taken.items() if is_taken and adapter.holds != "terms"]

    @property
    def lacking(self) -> str | None:
        """Why it cannot be asked, and what to do."""
        authentication, contact = self.adapter.authentication, self.adapter.contact
        if not self.enabled:
            return f"sources.{self.section}.enabled is off"
        if authentication and authentication.required:
            needed = ("client_id", "key") if authentication.kind == "oauth" else ("key",)
            if missing := [f"sources.{self.section}.{name}" for name in needed if not getattr(self, name)]:
                return f"it needs {' and '.join(missing)}: {authentication.how}"
        if contact and contact.required and not self.email:
            return f"it needs your email address in sources.{EVERY_SOURCE}.email"
        return None


def adapter_files(home: Home) -> dict[str, AdapterFile]:
    """A user's file takes the place of ours of the same name."""
    files: list[AdapterFile] = [
        *resources.files("jobs.fetch").joinpath("adapters").iterdir(),
        *sorted(own_adapters(home), key=str, reverse=True),
    ]
    return dict(sorted({Path(file.name).stem: file for file in files}.items()))


def open_source(home: Home, name: str) -> Source:
    files, name = adapter_files(home), ALIASES.get(name, name)
    if name not in files:
        raise UsageError(f"there is no source {name!r}; `med sources` lists them")
    return source_from(home, files[name])


def add_adapter(home: Home, file: Path) -> Source:
    source = source_from(home, file)
    keep_adapter(home, source.name, file.read_bytes())
    return source


def source_from(home: Home, file: AdapterFile) -> Source:
    files, name = adapter_files(home), Path(file.name).stem
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or name in _RESERVED:
        raise UsageError(f"{file} cannot name a source; rename it in small letters, digits and _, as my_registry.yaml")
    check_settings(home, name)
    adapter, section = read_adapter(file), name
    if adapter.extends:
        if adapter.extends not in files:
            raise UsageError(f"{file} extends {adapter.extends!r}, which is no source; `med sources` lists them")
        section, shared = adapter.extends, read_adapter(files[adapter.extends])
        adapter = structs.replace(adapter, **{field: getattr(shared, field) for field in _SHARED})
    values: dict[str, Any] = {
        "base_url": adapter.base_url or "",
        "token_url": (adapter.authentication and adapter.authentication.token_url) or "",
        "overlap_days": adapter.overlap_days,
        "recheck_days": adapter.recheck_days,
    }
    for layer in (EVERY_SOURCE, section, name):
        given = structs.asdict(home.settings.sources.get(layer, SourceSettings()))
        values |= {key: value for key, value in given.items() if value not in (None, "")}
    values |= {key: values[key].strip() for key in ("key", "client_id", "email") if key in values}
    if not re.fullmatch(r"[ -~]*", values.get("key", "")):
        raise UsageError(f"sources.{section}.key holds a character that no key has; copy it again")
    rates = Path(values.get("rate_folder") or _default_rate_folder(home, values["base_url"])).expanduser()
    values |= {"base_url": values["base_url"].rstrip("/"), "rate_folder": rates}
    rate = (values.get("key" if adapter.authentication else "email") and adapter.rate_with_key) or adapter.rate
    if per_second := values.pop("requests_per_second", None):
        rate = Rate(requests=per_second, connections=rate.connections)
    rate = structs.replace(rate, connections=values.pop("connections", rate.connections))
    return Source(name=name, section=section, adapter=adapter, rate=rate, limits=home.settings.limits, **values)


def _default_rate_folder(home: Home, base_url: str) -> Path:
    """A service counts the requests of all a user's homes together. A loopback port is another service tomorrow."""
    is_public = base_url and not is_loopback(urlsplit(base_url).hostname or "")
    return (user_cache_path("medkg") if is_public else home.folder) / "rates"


def check_settings(home: Home, new_source: str = EVERY_SOURCE) -> None:
    """A misspelt section would leave its source at the public address."""
    if unknown := sorted(home.settings.sources.keys() - {*adapter_files(home), new_source, EVERY_SOURCE}):
        raise UsageError(f"the settings have sources.{unknown[0]}, which is no source; `med sources` lists them")
    for field in _OWN_SETTINGS:
        if getattr(home.settings.sources.get(EVERY_SOURCE), field, None):
            raise UsageError(f"sources.{EVERY_SOURCE}.{field} would go to every source; put it under one source's name")
