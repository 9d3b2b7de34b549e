"""What happens to a home before a command has it: it is brought up to this release, and a writer takes its turn."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from cli.printing import warn
from retrieval.manifest import has_earlier_layout
from schemas.errors import MedkgError
from schemas.home import Home

_OF_THE_SNAPSHOT = ("search", "ask", "brief", "fhir", "serve", "mcp", "keys")
# Any other command is taken to write, so that a new one is safe beside a purge.
_READERS = (*_OF_THE_SNAPSHOT, "sql", "status", "verify", "runs", "spark", "eval", "drift")
_NO_RUNS = ("stage", "backup", "rebuild", "catalog", "sources")
_TAKE_THEIR_OWN_TURNS = ("purge", "restore", "review")


@contextmanager
def prepared(home: Home, options: Namespace) -> Iterator[None]:
    command, writes = options.command, _writes(home, options)
    republishes = command in (*_OF_THE_SNAPSHOT, "verify") and has_earlier_layout(home.snapshot_folder)
    if home.address and command not in _TAKE_THEIR_OWN_TURNS and (writes or home.snapshot_folder.exists()):
        _follow_purges(home, writes)
    if command in _OF_THE_SNAPSHOT and not writes and not republishes:
        yield  # without the libraries of the lakehouse, which are slow to import
        return
    from lakehouse.sql import explained
    from lakehouse.turns import writing

    if command != "restore":
        _migrate(home)
    if republishes:
        _publish_again(home)
    with explained(), writing(home.location) if writes else nullcontext():
        yield
        # Stages that run one by one, as in the DAGs, end with maintenance.
        if writes and (command not in _NO_RUNS or vars(options).get("name") == "maintain"):
            _record_run(home, command)


def _writes(home: Home, options: Namespace) -> bool:
    given = vars(options)
    match options.command, given.get("name"), given.get("action"):
        case "run", _, _:  # a mistyped path is refused, and should leave no new home behind
            return all(path.exists() for path in options.paths)
        case "brief", _, _:
            return bool(given.get("fetch"))
        case "stage", "publish", _:  # a snapshot of one's own needs only keys that read the bucket
            return not (home.address and home.settings.snapshot.backend == "local")
        case "rejected", _, action:
            return action in ("retry", "dismiss")
        case (("catalog" | "sources"), _, action):
            return action not in ("list", "show", "search", "saved", "check", "validate", "schema")
    return options.command not in (*_READERS, *_TAKE_THEIR_OWN_TURNS)


def _migrate(home: Home) -> None:
    from lakehouse.formats import is_outdated, read_format
    from lakehouse.storage import open_storage
    from lakehouse.turns import alone

    stored = read_format(open_storage(home.lakehouse_uri), home.lakehouse_uri)
    if stored and is_outdated(stored) and not stored.restoring:
        from lakehouse.migrations import migrate
        from lakehouse.store import Lakehouse

        with alone(home.location) as confirm:
            migrate(Lakehouse(home.lakehouse_uri, confirm, unfinished=True))


def _follow_purges(home: Home, writes: bool) -> None:
    from jobs.purge.caches import follow_purges

    try:
        follow_purges(home)
    except MedkgError as error:
        if writes:
            raise
        warn(f"this machine's snapshot could not be checked for purged documents: {error}")


def _record_run(home: Home, command: str) -> None:
    from lakehouse.history import record_run
    from lakehouse.store import Lakehouse

    record_run(Lakehouse(home.lakehouse_uri), command)


def _publish_again(home: Home) -> None:
    from jobs.publish import publish
    from lakehouse.turns import writing

    warn("the snapshot is of an earlier release; publishing it again")
    with nullcontext() if home.address else writing(home.location):
        publish(home)
