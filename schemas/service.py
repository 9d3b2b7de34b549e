"""The `service` section of the settings."""

from datetime import date
from ipaddress import ip_address
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from msgspec import Meta, Struct, field

from schemas.errors import UsageError

Scope = Literal["retrieve:read", "catalog:read", "extract:run", "fhir:read", "metrics:read"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
PUBLIC_TIER = "public"

# Only those with a public key: whoever could check a token signed with a shared secret could also make one.
Algorithm = Literal["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_Positive = Annotated[int, Meta(ge=1)]


def is_loopback(host: str) -> bool:
    """By its spelling alone: what any other name resolves to is up to whoever owns it."""
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Tier(Struct, frozen=True, forbid_unknown_fields=True):
    vocabularies: tuple[str, ...] = ()  # restricted kinds, out of `licences.held`
    texts: tuple[Literal["non_commercial", "restricted"], ...] = ()  # besides open texts, which every tier has
    requests_per_minute: _Positive = 1200  # of each caller


class ApiKey(Struct, frozen=True, forbid_unknown_fields=True):
    sha256: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
    scopes: tuple[Scope, ...]
    tier: str = PUBLIC_TIER
    expires: date | None = None  # its last day, in UTC


class OAuth(Struct, frozen=True, forbid_unknown_fields=True):
    issuer: str | None = None
    audience: str | None = None
    jwks_url: str | None = None
    algorithms: Annotated[tuple[Algorithm, ...], Meta(min_length=1)] = ("RS256", "ES256")
    tier_claim: str = "licence_tier"

    def __post_init__(self) -> None:
        given = (self.issuer, self.audience, self.jwks_url)
        if any(given) and not all(given):
            raise ValueError("issuer, audience and jwks_url go together")
        address = urlsplit(self.jwks_url or "")
        is_local = address.scheme == "http" and is_loopback(address.hostname or "")
        if self.jwks_url and address.scheme != "https" and not is_local:
            raise ValueError("jwks_url must begin with https://")


class Traces(Struct, frozen=True, forbid_unknown_fields=True):
    endpoint: Annotated[str, Meta(pattern="^https?://")] | None = None  # of an OTLP collector, with /v1/traces
    sample: Annotated[float, Meta(ge=0, le=1)] = 0.1


class ServiceSettings(Struct, frozen=True, forbid_unknown_fields=True):
    keys: dict[str, ApiKey] = field(default_factory=dict)
    oauth: OAuth = OAuth()
    tiers: dict[str, Tier] = field(default_factory=dict)
    cors_origins: tuple[str, ...] = ()
    tls_certificate: str | None = None
    tls_key: str | None = None
    body_kb: _Positive = 512
    threads: _Positive = 2  # requests that a worker works on at once; more only contend for the interpreter
    queue: Annotated[int, Meta(ge=0)] = 100  # as many connections as httpx and aiohttp open at most
    wait_seconds: Annotated[float, Meta(gt=0, le=600)] = 4
    audit_log: str | None = None  # a file; None: with the other logs
    traces: Traces = Traces()

    @property
    def authenticates(self) -> bool:
        return bool(self.keys or self.oauth.issuer)

    @property
    def all_tiers(self) -> dict[str, Tier]:
        return {PUBLIC_TIER: Tier(), **self.tiers}

    def tier(self, name: str) -> Tier:
        if name not in self.all_tiers:
            raise UsageError(f"there is no tier {name}, only {', '.join(self.all_tiers)}; add it to service.tiers")
        return self.all_tiers[name]
