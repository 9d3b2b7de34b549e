"""A lock that holds across machines: an object on S3 that is only ever written on condition of its last content.

The holder keeps rewriting it. A waiter that sees no change for a whole term, by its own clock, takes it over.
"""

import secrets
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from schemas.bucket import Bucket
from schemas.errors import MedkgError

TERM_SECONDS = 60.0
_RENEWALS_A_TERM = 6
_LOOKS_A_TERM = 120
_FREE = b"free"
_BEATEN = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


@contextmanager
def lease(bucket: Bucket, name: str) -> Iterator[Callable[[], None]]:
    """Yields a function to call before each write that the lock guards. It raises if the lock has been lost."""
    held, finished = _Lease(bucket, name), threading.Event()
    held.take()

    def keep() -> None:
        while not finished.wait(TERM_SECONDS / _RENEWALS_A_TERM):
            with suppress(MedkgError):  # the holder learns of it when it next confirms
                held.confirm()

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield held.confirm
    finally:
        finished.set()
        keeper.join()
        with suppress(MedkgError):  # then it lapses
            held.replace(_FREE)


class _Lease:
    def __init__(self, bucket: Bucket, name: str) -> None:
        self._bucket, self._name = bucket, name
        self._object = {"Bucket": bucket.name, "Key": bucket.key(name)}
        self._holder = secrets.token_hex(16).encode()
        self._tag: str | None = None
        self._writing = threading.Lock()

    def take(self) -> None:
        changed_at, announced = time.monotonic(), False
        while True:
            tag, content = self._read()
            if tag != self._tag:
                self._tag, changed_at = tag, time.monotonic()
            if content == _FREE or time.monotonic() - changed_at > TERM_SECONDS:
                if self.replace(self._new_content()):
                    return
            elif not announced:
                print(f"waiting for {self._bucket.address}/{self._name}", file=sys.stderr)
                announced = True
            time.sleep(TERM_SECONDS / _LOOKS_A_TERM)

    def confirm(self) -> None:
        if not self.replace(self._new_content()):
            raise MedkgError(f"another run took {self._bucket.address}/{self._name} while this one stalled; run again")

    def replace(self, content: bytes) -> bool:
        client = self._bucket.client
        with self._writing, self._bucket.explained():
            while True:
                condition = {"IfMatch": self._tag} if self._tag else {"IfNoneMatch": "*"}
                try:
                    self._tag = client.put_object(**self._object, Body=content, **condition)["ETag"]
                    return True
                except client.exceptions.ClientError as error:
                    if error.response["Error"]["Code"] not in _BEATEN:
                        raise
                # It may have been beaten by a write of its own whose reply was lost.
                tag, found = self._read()
                if not found.startswith(self._holder):
                    return False
                self._tag = tag

    def _new_content(self) -> bytes:
        """An object's tag is a hash of its content, so each renewal has another."""
        return b"%s %d" % (self._holder, time.monotonic_ns())

    def _read(self) -> tuple[str | None, bytes]:
        with self._bucket.explained():
            try:
                reply = self._bucket.client.get_object(**self._object)
            except self._bucket.client.exceptions.NoSuchKey:
                return None, _FREE
            return reply["ETag"], reply["Body"].read()
