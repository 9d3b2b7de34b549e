"""OAuth2 bearer tokens, checked against the keys that their issuer publishes."""

import asyncio
from math import inf
from time import monotonic
from typing import Any

import httpx
import jwt
from litestar.exceptions import ServiceUnavailableException

from api.observability.logs import logger
from schemas.service import OAuth

FRESH_SECONDS = 300  # so long a key that the issuer has withdrawn is still accepted
RETRY_SECONDS = 5  # between fetches, so that made-up key ids cannot flood the issuer
STALE_SECONDS = 3600  # so long the known keys serve while the issuer is down
_FETCH_SECONDS = 3
_CLOCK_SKEW_SECONDS = 10

_log = logger(__name__)


class Issuer:
    """PyJWKClient would fetch under a blocking lock, once for every request while the issuer is down."""

    def __init__(self, settings: OAuth) -> None:
        self._settings = settings
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._tried_at = -inf
        self._fetching: asyncio.Task[None] | None = None

    async def claims(self, token: str) -> dict[str, Any]:
        """Raises PyJWTError for a token that does not hold."""
        key = await self._key(jwt.get_unverified_header(token).get("kid"))
        return jwt.decode(
            token,
            key,
            algorithms=self._settings.algorithms,
            audience=self._settings.audience,
            issuer=self._settings.issuer,
            leeway=_CLOCK_SKEW_SECONDS,
            options={"require": ["exp"]},
        )

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        known = self._known(key_id)
        if (not known or monotonic() - self._fetched_at > FRESH_SECONDS) and (
            monotonic() - self._tried_at > RETRY_SECONDS
        ):
            self._tried_at = monotonic()
            self._fetching = asyncio.create_task(self._fetch())
        # A key in use is checked again in the background, so that a slow issuer slows nobody.
        if self._fetching and (not known or monotonic() - self._fetched_at > 2 * FRESH_SECONDS):
            await asyncio.shield(self._fetching)
        if monotonic() - self._fetched_at > STALE_SECONDS:
            raise ServiceUnavailableException(
                "the token cannot be checked, because its issuer's keys cannot be fetched",
                headers={"Retry-After": str(RETRY_SECONDS)},
            )
        if not (key := self._known(key_id)):
            raise jwt.InvalidKeyError("the issuer does not publish the key that signed it")
        return key

    def _known(self, key_id: str | None) -> jwt.PyJWK | None:
        """A token need not name the key where there is only one."""
        named = [key for key in self._keys if key_id in (None, key.key_id)]
        return named[0] if len(named) == 1 else None

    async def _fetch(self) -> None:
        try:
            async with asyncio.timeout(_FETCH_SECONDS), httpx.AsyncClient() as client:
                reply = (await client.get(str(self._settings.jwks_url))).raise_for_status()
            published = jwt.PyJWKSet.from_dict(reply.json())
        except (httpx.HTTPError, TimeoutError, ValueError, TypeError, AttributeError, jwt.PyJWTError) as error:
            _log.error("the keys at service.oauth.jwks_url could not be read", cause=type(error).__name__)
            return
        self._keys = [key for key in published.keys if key.public_key_use in ("sig", None)]
        self._fetched_at = monotonic()
