"""One command's requests. A source that fails does so alone, and is not asked again."""

from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from typing import Literal

from msgspec import structs

from jobs.fetch.entries import Ask
from jobs.fetch.harvest import Harvest, Harvested, new_run
from jobs.fetch.services import open_service
from jobs.fetch.services.rest import RestService
from jobs.fetch.sources import Source, adapter_files, check_settings, open_source
from jobs.ingest import Intake
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.errors import UsageError
from schemas.fetching import FetchRun
from schemas.home import Home


class Fetching:
    def __init__(self, home: Home, announce: Callable[[Harvested], None] = lambda _: None) -> None:
        check_settings(home)
        self.home, self.intake = home, Intake()
        self.results: list[Harvested] = []
        self.down: dict[str, str] = {}  # by address, with the error
        self.uncounted: dict[str, str] = {}  # by source, with the error
        self._announce = announce

    @cached_property
    def sources(self) -> list[Source]:
        """All of them. A user's adapter that cannot be read fails by itself."""
        sources = []
        for name in adapter_files(self.home):
            try:
                sources.append(open_source(self.home, name))
            except UsageError as error:
                self.refuse(name, "", str(error))
        return sources

    @property
    def succeeded(self) -> bool:
        return not any(result.run.status == "failed" or result.problems for result in self.results)

    def views(self) -> Views:
        return Views(Lakehouse(self.home.lakehouse_uri))

    def ask(self, ask: Ask, service: RestService | None = None) -> None:
        service = service or open_service(open_source(self.home, ask.source))
        source = service.source
        with closing(service.client):
            ask = structs.replace(ask, source=source.name, ids=_normal_ids(ask, service))
            if source.lacking:
                if not any(each.run.error == source.lacking for each in self.results):
                    self._note(new_run(ask, service), "skipped", source.lacking)
            elif error := self.down.get(source.base_url):
                self._note(new_run(ask, service), "failed", error)
            else:
                harvest = Harvest(self.home, service, ask, self.intake)
                self._report(result := harvest.run())
                if harvest.is_down and result.run.error:
                    self.down[source.base_url] = result.run.error

    def refuse(self, source: str, name: str, error: str) -> None:
        self._note(new_run(Ask(source=source, name=name)), "failed", error)

    def _note(self, run: FetchRun, status: Literal["failed", "skipped"], error: str) -> None:
        """Records a request that was not made."""
        run.status, run.error = status, error
        Lakehouse(self.home.lakehouse_uri).append(FetchRun, to_arrow(FetchRun, [run]))
        self._report(Harvested(run))

    def _report(self, result: Harvested) -> None:
        self.results.append(result)
        self._announce(result)


def _normal_ids(ask: Ask, service: RestService) -> tuple[str, ...]:
    """A user's bad id stops the command. One that a record gave is no id of this source, and leads nowhere."""
    ids = []
    for text in ask.ids:
        try:
            ids.append(service.normal_id(text))
        except UsageError:
            if not ask.followed:
                raise
    return tuple(dict.fromkeys(ids))
