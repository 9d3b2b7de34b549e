"""From an id, or its first characters, to the fact that it names. A rejected fact is found too."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lakehouse.sql import Views
from lakehouse.tables import FACT_VIEWS
from schemas.errors import UsageError

SHORT_ID = 12
_ID = re.compile("[0-9a-f]{8,32}")
_STORED = " UNION ALL ".join(
    f"SELECT '{view}' AS fact_view, fact_id, version_id, attempt_id FROM stored_{view}" for view in FACT_VIEWS
)
_FOUND = f"""
    SELECT fact_view, fact_id, max(doc_id)
    FROM (FROM ({_STORED}) WHERE left(fact_id, 8) IN (SELECT unnest(?::VARCHAR[])))
    LEFT JOIN live_attempts USING (version_id, attempt_id)
    GROUP BY ALL
"""


class Address(NamedTuple):
    fact_view: str
    fact_id: str
    doc_id: str


def find_facts(views: Views, ids: Sequence[str]) -> list[Address]:
    ids = [given.strip().lower() for given in ids]
    if malformed := [given for given in ids if not _ID.fullmatch(given)]:
        raise UsageError(f"{malformed[0][:80]!r} is no fact_id, nor the first 8 or more of its 32 characters")
    stored = [Address(*row) for row in views.query(_FOUND, [[given[:8] for given in ids]]).fetchall()]
    return list(dict.fromkeys(_only(given, [at for at in stored if at.fact_id.startswith(given)]) for given in ids))


def _only(given: str, found: list[Address]) -> Address:
    live = [address for address in found if address.doc_id]
    if len(live) > 1:
        raise UsageError(f"{len(live)} facts have an id that begins with {given}; give more of it")
    if not live:
        cause = "is of an earlier version or extraction of its document" if found else "is not in this home"
        raise UsageError(f"the fact {given} {cause}; `med sql` and `med review list` show the present ids")
    return live[0]
