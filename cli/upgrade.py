"""After an upgrade, the first command that reads the snapshot builds it again from the lakehouse."""

import sys

from retrieval.manifest import has_earlier_layout
from schemas.home import Home

_READERS = ("search", "ask", "brief", "fhir", "serve", "mcp", "verify")


def upgrade_snapshot(home: Home, command: str) -> None:
    if command in _READERS and has_earlier_layout(home.snapshot_folder):
        from jobs.publish import publish

        print("med: the snapshot is of an earlier release; publishing it again", file=sys.stderr)
        publish(home)
