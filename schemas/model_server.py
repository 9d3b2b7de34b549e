"""Where a model's server is: vLLM, llama.cpp, or another with OpenAI's API."""

from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct
from msgspec.structs import replace

from schemas.errors import MedkgError
from schemas.service import is_loopback


class ServerError(MedkgError):
    """Here, so that a stage can catch it without loading an HTTP client."""


class ServerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str | None = None  # up to and with /v1. None: no server
    key: Annotated[str, Meta(pattern=r"^[!-~]*\Z")] | None = None
    ca_file: str | None = None  # None: the usual public authorities
    timeout_seconds: Annotated[float, Meta(gt=0)] = 120
    query_seconds: Annotated[float, Meta(gt=0)] = 3  # instead, where someone waits for a search
    attempts: Annotated[int, Meta(ge=1)] = 4
    connections: Annotated[int, Meta(ge=1)] = 8  # requests that one process has under way at once

    def __post_init__(self) -> None:
        if not self.url:
            return
        address = urlsplit(self.url)
        is_plain = "@" not in address.netloc and not address.query and address.port != 0
        if address.scheme not in ("http", "https") or not address.hostname or not is_plain:
            raise ValueError("url must be like https://HOST:8000/v1, with any key in the setting key")
        if self.key and address.scheme == "http" and not is_loopback(address.hostname):
            raise ValueError("url must be https:// for the key to be sent to another machine")

    def for_queries(self) -> "ServerSettings":
        return replace(self, timeout_seconds=self.query_seconds, attempts=min(self.attempts, 2))

    def __repr__(self) -> str:
        return f"ServerSettings(url={self.url!r})"
