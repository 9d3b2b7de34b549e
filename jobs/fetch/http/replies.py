"""Reading a reply whole and within bounds, and telling its failures apart."""

import hashlib
import re
import time
from email.utils import parsedate_to_datetime
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

import httpx

from jobs.fetch.errors import SourceError, TransientError
from schemas.settings import MEGABYTE

_SLOWEST = 10_000  # bytes a second, so that a reply which trickles in cannot hold a run for ever
_MARKUP = re.compile(r"(?is)<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>")


class Reply(NamedTuple):
    status: int
    url: httpx.URL  # after any redirects, and without credentials
    headers: httpx.Headers
    body: IO[bytes]
    size: int
    next_link: str | None

    @property
    def is_delimited(self) -> bool:
        """Otherwise a broken connection looks like the end of the reply."""
        return "Content-Length" in self.headers or "Transfer-Encoding" in self.headers

    def md5(self) -> str:
        checksum = hashlib.md5(usedforsecurity=False)
        while block := self.body.read(MEGABYTE):
            checksum.update(block)
        self.body.seek(0)
        return checksum.hexdigest()


def read_body(response: httpx.Response, limit_mb: int, setting: str, timeout: float) -> tuple[IO[bytes], int]:
    limit, started = limit_mb * MEGABYTE, time.monotonic()
    too_large = SourceError(f"too large: the reply is over {limit_mb} MB; raise limits.{setting}")
    if int(response.headers.get("Content-Length", 0)) > limit:
        raise too_large
    body = SpooledTemporaryFile(8 * MEGABYTE)  # noqa: SIM115  # it outlives this call, and goes when it is dropped
    for block in response.iter_bytes():
        body.write(block)
        if body.tell() > limit:
            raise too_large
        if time.monotonic() - started > timeout + body.tell() / _SLOWEST:
            raise TransientError("the reply came too slowly")
    size = body.tell()
    body.seek(0)
    return body, size


def retry_after(headers: httpx.Headers) -> float | None:
    """In seconds. The header gives those, or a date."""
    text = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return None


def excerpt(text: str) -> str:
    """What an error page says, in one short line."""
    return " ".join(_MARKUP.sub(" ", text[:20_000]).split())[:300]
