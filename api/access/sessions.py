"""A browser's session. Its cookie carries the credential, which is checked anew at every request.

So no worker or replica keeps anything, and a session ends when its key is withdrawn or its token expires.
"""

from base64 import urlsafe_b64encode
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256

from cryptography.fernet import Fernet, InvalidToken

from api.access.callers import Callers
from api.access.keys import key_hash
from schemas.errors import UsageError
from schemas.settings import Settings

COOKIE = "medkg_session"
SESSION_SECONDS = 12 * 3600
_LONGEST_COOKIE = 4000  # browsers drop a longer one without a word


class Sessions:
    """An API key travels encrypted under its own hash, with the time of signing in.

    The cookie then does not give the key away, and the hashes in the settings do not suffice to make a cookie.
    """

    def __init__(self, settings: Settings) -> None:
        self.callers = Callers(settings)
        self._ciphers = {
            key.sha256: Fernet(urlsafe_b64encode(sha256(f"session {key.sha256}".encode()).digest()))
            for key in settings.service.keys.values()
        }

    def cookie(self, credential: str) -> str:
        """For a credential that has been accepted."""
        if cipher := self._ciphers.get(key_hash(credential)):
            return cipher.encrypt(credential.encode()).decode().rstrip("=")
        if len(credential) > _LONGEST_COOKIE:
            raise UsageError(f"a browser keeps a token of at most {_LONGEST_COOKIE:,} characters; use an API key")
        return credential

    def credential(self, cookies: Mapping[str, str]) -> str | None:
        cookie = cookies.get(COOKIE, "")
        if "." in cookie:  # a token, which has an expiry of its own
            return cookie
        for cipher in self._ciphers.values():
            with suppress(InvalidToken):
                return cipher.decrypt(f"{cookie}==".encode(), SESSION_SECONDS).decode()
        return None
