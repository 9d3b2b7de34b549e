"""Fetching batches of entries over several connections, so that slow replies do not lower the rate."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from jobs.fetch.entries import Entry
from jobs.fetch.errors import AllowanceError, SourceError
from jobs.fetch.services.rest import RestService
from schemas.errors import BadInputError

_FAILURES_IN_A_ROW = 3  # fewer may be records that the service cannot give; this many are the service


def download(service: RestService, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Every entry comes back settled, if only as failed. Raises SourceError when the source is down."""
    remaining, connections = iter(entries), service.source.rate.connections
    under_way: dict[Future[list[Entry]], list[Entry]] = {}
    pool, failures = ThreadPoolExecutor(connections), 0
    try:
        while True:
            while len(under_way) < 2 * connections and (batch := list(islice(remaining, service.batch_size))):
                under_way[pool.submit(service.fetch, batch)] = batch
            if not under_way:
                return
            for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                batch = under_way.pop(future)
                try:
                    settled, failures = future.result(), 0
                except (SourceError, BadInputError) as error:
                    # Records that failed before say nothing new about the service, and must not block the rest.
                    failures += not all(entry.reason for entry in batch)
                    settled = [Entry(entry.id, held=entry.held).settled("failed", str(error)) for entry in batch]
                    is_down = service.source.base_url and failures >= _FAILURES_IN_A_ROW
                    if is_down or isinstance(error, AllowanceError):
                        yield from settled
                        raise
                yield from settled
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
