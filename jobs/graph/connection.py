"""Transactions on Neo4j, tried again after a deadlock or a break in the connection."""

import re
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import resources
from typing import Any, TypeVar

from neo4j import Driver, GraphDatabase, Session, Transaction, basic_auth
from neo4j.exceptions import AuthError, DriverError, IncompleteCommit, Neo4jError
from tenacity import RetryCallState, Retrying, retry_if_exception, wait_random_exponential

from schemas.errors import MedkgError, UsageError
from schemas.graph import GraphSettings

Result = TypeVar("Result")
_DEADLOCK = "Neo.TransientError.Transaction.DeadlockDetected"
# A deadlock lets another writer finish, so it is no reason to give up, however long the transactions take.
_DEADLOCK_TRIES = 50


@cache
def _statements() -> dict[str, str]:
    text = resources.files("jobs.graph").joinpath("statements.cypher").read_text("utf-8")
    return dict(re.findall(r"^// (\w+):.*?\n(.*?);$", text, re.MULTILINE | re.DOTALL))


def cypher(name: str, **labels: object) -> str:
    """A statement of statements.cypher. `labels` fill its <places>, and come from the code, never from a record."""
    return re.sub(r"<(\w+)>", lambda place: str(labels[place[1]]), _statements()[name])


class Graph:
    def __init__(self, session: Session, retry_seconds: int) -> None:
        self._session, self._retry_seconds = session, retry_seconds

    def transact(self, work: Callable[[Transaction], Result], lease: str | None = None) -> Result:
        """`work` must be idempotent: a commit whose reply was lost is done again."""

        def attempt() -> Result:
            with self._session.begin_transaction() as transaction:
                if lease:
                    _hold(transaction, lease)
                return work(transaction)

        wait = wait_random_exponential(0.1, max=5)
        return Retrying(retry=retry_if_exception(_may_pass), stop=self._gives_up, wait=wait, reraise=True)(attempt)

    def rows(self, statement: str, lease: str | None = None, /, **parameters: object) -> list[dict[str, Any]]:
        return self.transact(lambda transaction: [dict(row) for row in transaction.run(statement, parameters)], lease)

    def pages(self, statement: str, size: int = 20_000) -> Iterator[list[dict[str, Any]]]:
        """Of a statement that takes `$after` and `$size`, and is ordered by `id`."""
        after = ""
        while page := self.rows(statement, after=after, size=size):
            yield page
            after = page[-1]["id"]

    def _gives_up(self, state: RetryCallState) -> bool:
        if state.outcome and getattr(state.outcome.exception(), "code", None) == _DEADLOCK:
            return state.attempt_number >= _DEADLOCK_TRIES
        return state.idle_for >= self._retry_seconds


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, IncompleteCommit) or (isinstance(error, DriverError | Neo4jError) and error.is_retryable())


def _hold(transaction: Transaction, lease: str) -> None:
    """A newer load deletes the leases: it so waits for the transactions under way, and no later one starts."""
    transaction.run(cypher("lock_lease"), id=lease).consume()
    if not transaction.run(cypher("find_lease"), id=lease).values():
        raise MedkgError("a newer `med stage graph` has taken over the graph; let that one finish")


@contextmanager
def open_graph(settings: GraphSettings, patient: bool = False) -> Iterator[Graph]:
    """Unless `patient`, as a task is in the middle of a load, a server that is not there is an error at once."""
    try:
        with _driver(settings) as driver, driver.session(database=settings.database) as session:
            if not patient:
                driver.verify_connectivity()
            yield Graph(session, settings.retry_seconds)
    except AuthError as error:
        raise MedkgError(
            f"Neo4j at {settings.uri} refused the login; check graph.username and graph.password"
        ) from error
    except (DriverError, Neo4jError) as error:
        cause = " ".join(((error.message or "") if isinstance(error, Neo4jError) else str(error)).split())
        raise MedkgError(
            f"Neo4j at {settings.uri} failed: {cause} Check the server and the settings under `graph`, "
            "and run again to resume"
        ) from error


def _driver(settings: GraphSettings) -> Driver:
    if settings.uri is None:
        raise UsageError("there is no graph; set graph.uri and graph.password, as docs/graph.md shows")
    options: dict[str, Any] = {"telemetry_disabled": True, "notifications_min_severity": "OFF"}
    if settings.password is not None:
        options["auth"] = basic_auth(settings.username, settings.password)
    if not settings.ca_file:
        return GraphDatabase.driver(settings.uri, **options)
    try:
        trust = ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise UsageError(f"graph.ca_file, {settings.ca_file}, is not a readable PEM file: {error}") from error
    # The driver takes another authority only with the plain scheme.
    return GraphDatabase.driver(settings.uri.replace("+s", "", 1), ssl_context=trust, **options)
