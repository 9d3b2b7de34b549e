"""The file of a vocabulary's current release."""

import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from jobs.fetch.entries import Entry
from jobs.fetch.http.client import Call
from jobs.fetch.http.replies import Reply
from jobs.fetch.services.rest import RestService
from jobs.fetch.sources import Source
from jobs.fetch.templates import filled
from schemas.errors import BadInputError


class VocabularyRelease(RestService):
    def __init__(self, source: Source, load: Callable[[Path], str] = str) -> None:
        """`load` takes the file and gives the digest of its terms."""
        super().__init__(source)
        self.file_name = filled(source.adapter.release or "", {"year": str(datetime.now(UTC).year)})
        self.address, self._load = f"{source.base_url}/{self.file_name}", load

    def sample(self) -> tuple[int | None, list[Entry]]:
        return self.client.send(Call(httpx.URL(self.address), headers_only=True), lambda _: (None, []))

    def fetch(self, entries: list[Entry]) -> list[Entry]:
        (entry,) = entries

        def read(reply: Reply) -> Entry:
            if reply.status == 304:
                return entry.settled("unchanged")
            with TemporaryDirectory() as folder:
                with (file := Path(folder, self.file_name)).open("wb") as copy:
                    shutil.copyfileobj(reply.body, copy)
                try:
                    entry.digest = self._load(file)
                except BadInputError as error:
                    raise BadInputError(str(error).replace(str(file), self.address)) from error
            return self.stamped(entry, reply).settled("stored")

        return [self.client.send(self.conditional(Call(httpx.URL(self.address)), entry), read)]
