"""The dead letters since some moment. A stage succeeds despite them, so a scheduler asks for them apart."""

from datetime import datetime

from msgspec import Struct

from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.home import Home

_LATEST = """
    SELECT origin, stage, reason, count(*) OVER () AS total FROM dead_letters
    WHERE epoch(finished_at) >= ? ORDER BY finished_at DESC, origin LIMIT 50
"""


class Rejection(Struct):
    origin: str
    stage: str
    reason: str


class Rejections(Struct):
    count: int
    latest: list[Rejection]


def find_rejections(home: Home, since: datetime | None) -> Rejections:
    rows = Views(Lakehouse(home.lakehouse_uri)).query(_LATEST, [since.timestamp() if since else 0]).fetchall()
    return Rejections(rows[0][-1] if rows else 0, [Rejection(*row[:-1]) for row in rows])
