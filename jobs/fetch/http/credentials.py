"""A source's key and contact address: added to a request as it leaves, and taken out of whatever comes back."""

import threading
from collections.abc import Callable
from urllib.parse import quote, quote_plus

import httpx

from jobs.fetch.sources import Source


class Credentials:
    def __init__(self, source: Source, new_token: Callable[[], str]) -> None:
        self._authentication, self._key = source.adapter.authentication, source.key
        self._new_token, self._token, self._token_lock = new_token, "", threading.Lock()
        self._secrets = [source.key] if source.key else []
        self._parameters: dict[str, str] = {}
        if (contact := source.adapter.contact) and source.email:
            self._parameters[contact.parameter] = source.email
        if self._authentication and self._authentication.kind == "parameter" and source.key:
            self._parameters[self._authentication.name] = source.key

    def signed(self, url: httpx.URL) -> httpx.URL:
        return url.copy_merge_params(self._parameters) if self._parameters else url

    def unsigned(self, url: httpx.URL) -> httpx.URL:
        """Services copy a request's parameters into their links and redirects."""
        for name in self._parameters.keys() & url.params.keys():
            url = url.copy_remove_param(name)
        return url

    def headers(self) -> dict[str, str]:
        if not self._authentication or not self._key or self._authentication.kind == "parameter":
            return {}
        if self._authentication.kind == "header":
            return {self._authentication.name: self._key}
        if self._authentication.kind == "bearer":
            return {"Authorization": f"Bearer {self._key}"}
        with self._token_lock:
            if not self._token:
                self._token = self._new_token()
                self._secrets.append(self._token)
            return {"Authorization": f"Bearer {self._token}"}

    def renew(self, refused: str) -> bool:
        """Whether that header held a token, which may have expired. Another thread may have renewed it already."""
        with self._token_lock:
            if refused == f"Bearer {self._token}":
                self._token = ""
        return bool(self._authentication and self._authentication.kind == "oauth")

    def scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            for form in (secret, quote(secret, safe=""), quote_plus(secret), quote(secret)):
                text = text.replace(form, "[key]")
        return text
