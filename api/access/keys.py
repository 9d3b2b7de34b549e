"""API keys. Only their hashes are stored."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from schemas.errors import UsageError
from schemas.service import SCOPES, ApiKey, Scope, ServiceSettings

PREFIX = "medkg_"  # tells a key from a token, and lets a secret scanner find one
_USUAL_SCOPES = tuple(scope for scope in SCOPES if scope != "metrics:read")
_MOST_DAYS = 36500


def issue_key(
    service: ServiceSettings, name: str, tier: str, scopes: Sequence[Scope] | None = None, days: int | None = None
) -> tuple[str, ApiKey]:
    """A new key, and its entry for the settings."""
    if name in service.keys:
        raise UsageError(f"service.keys already has {name}; choose another name, or remove that key first")
    service.tier(tier)
    if days and days > _MOST_DAYS:
        raise UsageError(f"--days is at most {_MOST_DAYS:,}; leave it out for a key that does not expire")
    key = PREFIX + secrets.token_urlsafe(32)
    expires = datetime.now(UTC).date() + timedelta(days) if days else None
    return key, ApiKey(key_hash(key), tuple(scopes or _USUAL_SCOPES), tier, expires)


def key_hash(key: str) -> str:
    """A key is 256 random bits, so a slow or salted hash would add nothing."""
    return sha256(key.encode()).hexdigest()
