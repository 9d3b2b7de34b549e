"""From a credential to the caller: a name, scopes and a licence tier."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import jwt
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from msgspec import Struct

from api.access.issuer import Issuer
from api.access.keys import PREFIX, key_hash
from retrieval.access import Access, owner_access
from schemas.errors import UsageError
from schemas.service import PUBLIC_TIER, SCOPES, Tier
from schemas.settings import Settings


class Caller(Struct, frozen=True):
    name: str
    tier: str
    scopes: frozenset[str]
    access: Access
    requests_per_minute: int | None = None


ANONYMOUS = Caller("anonymous", PUBLIC_TIER, frozenset(), Access())


def owner(settings: Settings) -> Caller:
    return Caller("owner", "owner", frozenset(SCOPES), owner_access(settings.licences.held))


def local_access(settings: Settings, tier: str | None) -> Access:
    """For someone who can read the home, and may choose to pass on less of it."""
    if tier is None:
        return owner(settings).access
    _check(settings)
    return _access(settings.service.tier(tier))


def credential_in(headers: Mapping[str, str]) -> str | None:
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    return bearer.strip() if scheme.lower() == "bearer" else headers.get("x-api-key")


class Callers:
    def __init__(self, settings: Settings) -> None:
        _check(settings)
        service = settings.service
        self._tiers = service.all_tiers
        self._keys = {key.sha256: (name, key) for name, key in service.keys.items()}
        self._issuer = Issuer(service.oauth) if service.oauth.issuer else None
        self._tier_claim = service.oauth.tier_claim

    async def identify(self, credential: str | None) -> Caller:
        if not credential:
            raise NotAuthorizedException(
                "send an API key or a token in the header `Authorization: Bearer …`",
                headers={"WWW-Authenticate": 'Bearer realm="medkg"'},
            )
        if self._issuer and not credential.startswith(PREFIX):
            try:
                return self._of_token(await self._issuer.claims(credential))
            except jwt.PyJWTError as error:
                raise _invalid(f"the token was refused: {error}") from None
        if not (found := self._keys.get(key_hash(credential))):
            raise _invalid("the API key is not known")
        name, key = found
        if key.expires and key.expires < datetime.now(UTC).date():
            raise _invalid(f"the API key expired on {key.expires}; ask for a new one")
        return self._caller(f"key:{name}", key.tier, key.scopes)

    def _of_token(self, claims: Mapping[str, Any]) -> Caller:
        subject = claims.get("sub") or claims.get("client_id")
        if not subject:
            raise _invalid("the token names nobody: it needs `sub` or `client_id`")
        tier = claims.get(self._tier_claim, PUBLIC_TIER)
        if not isinstance(tier, str) or tier not in self._tiers:
            raise PermissionDeniedException(f"the token's `{self._tier_claim}` is no tier of this service")
        # RFC 9068 has `scope`, a string. Okta and Microsoft Entra send `scp`, as a list or a string.
        scopes = claims.get("scope") or claims.get("scp")
        granted = scopes.split() if isinstance(scopes, str) else scopes if isinstance(scopes, list) else []
        return self._caller(f"token:{subject}", tier, (scope for scope in SCOPES if scope in granted))

    def _caller(self, name: str, tier_name: str, scopes: Iterable[str]) -> Caller:
        tier = self._tiers[tier_name]
        return Caller(name, tier_name, frozenset(scopes), _access(tier), tier.requests_per_minute)


def _access(tier: Tier) -> Access:
    return Access(frozenset(tier.vocabularies), Access().texts.union(tier.texts))


def _invalid(detail: str) -> NotAuthorizedException:
    return NotAuthorizedException(detail, headers={"WWW-Authenticate": 'Bearer realm="medkg", error="invalid_token"'})


def _check(settings: Settings) -> None:
    service = settings.service
    for name, tier in service.tiers.items():
        if unheld := [kind for kind in tier.vocabularies if kind not in settings.licences.held]:
            raise UsageError(f"service.tiers.{name} grants {', '.join(unheld)}, which licences.held does not list")
    names: dict[str, str] = {}
    for name, key in service.keys.items():
        if key.tier not in service.all_tiers:
            raise UsageError(f"service.keys.{name} has the tier {key.tier}; add that to service.tiers")
        if (first := names.setdefault(key.sha256, name)) != name:
            raise UsageError(f"service.keys.{first} and {name} are one key; make another with `med keys new {name}`")
