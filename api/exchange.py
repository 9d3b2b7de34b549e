"""What the layers of the service note about one request, for each other and for its record."""

from litestar.types import Scope
from msgspec import Struct, field

from api.access.callers import ANONYMOUS, Caller


class Exchange(Struct):
    request_id: str
    caller: Caller = ANONYMOUS
    is_audited: bool = False
    has_session: bool = False  # the caller is known by a cookie
    generation: str | None = None  # of the snapshot that answered
    headers: dict[str, str] = field(default_factory=dict)  # for the reply, be it an error or not


def exchange_of(scope: Scope) -> Exchange:
    exchange: Exchange = scope["state"]["exchange"]
    return exchange
