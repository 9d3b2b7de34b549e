"""Bringing a home of an earlier storage format up to this one.

A new table or a new nullable column needs no migration. Anything else that would change how stored rows are read does.
"""

import sys
from collections.abc import Callable

from lakehouse.formats import StoredFormat, is_outdated, read_format, write_format
from lakehouse.store import Lakehouse

# By the format that each starts from. A step that was cut short is run again whole, so it must skip what it has done.
STEPS: dict[int, Callable[[Lakehouse], None]] = {}


def migrate(lake: Lakehouse) -> None:
    """No other command may be writing. `lake` is opened as `unfinished`."""
    while (stored := read_format(lake.storage, lake.uri)) and is_outdated(stored):
        old, new = stored.reached, stored.reached + 1
        print(f"med: migrating {lake.uri} from storage format {old} to {new}", file=sys.stderr)
        write_format(lake.storage, StoredFormat(new, old, stored.restoring))
        STEPS[old](lake)
        write_format(lake.storage, StoredFormat(new, None, stored.restoring))
