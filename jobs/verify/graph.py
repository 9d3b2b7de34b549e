"""The graph against the lakehouse. A server that cannot be asked is a problem like any other."""

from collections import Counter
from collections.abc import Iterator

from jobs.graph import needs_extra
from lakehouse.sql import Views
from schemas.errors import MedkgError
from schemas.home import Home


def check(home: Home, views: Views, checked: Counter[str]) -> Iterator[str]:
    try:
        with needs_extra():
            from jobs.graph.audit import audit
        yield from audit(home, views, checked)
    except MedkgError as error:
        yield str(error)
