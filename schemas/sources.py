"""The `sources` settings: a section for each source, and `all` for what holds for every one."""

from typing import Annotated

from msgspec import Meta, Struct

Address = Annotated[str, Meta(pattern=r"^https?://[^/@?#\s]+(/[^?#\s]*)?$")]
Count = Annotated[int, Meta(ge=1)]
Days = Annotated[int, Meta(ge=0, le=3650)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]

EVERY_SOURCE = "all"


class SourceSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What is left out comes from `all`, then from the source's adapter."""

    base_url: Address | None = None
    token_url: Address | None = None
    key: str | None = None
    client_id: str | None = None
    email: str | None = None
    enabled: bool | None = None
    requests_per_second: Annotated[float, Meta(ge=0.001)] | None = None
    connections: Annotated[int, Meta(ge=1, le=64)] | None = None
    page_size: Count | None = None
    attempts: Count | None = None
    retry_seconds: Seconds | None = None
    timeout_seconds: Seconds | None = None
    overlap_days: Days | None = None
    recheck_days: Days | None = None
    other_hosts: bool | None = None
    commercial: bool | None = None
    rate_folder: str | None = None

    def __repr__(self) -> str:
        return f"SourceSettings(base_url={self.base_url!r}, ...)"  # never the key


SourcesSettings = dict[str, SourceSettings]
