"""What has become of a dead letter."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

LetterState = Literal["open", "mended", "dismissed"]


class LetterNote(Struct):
    """Of one failed attempt. The latest note overrules what the ledger suggests."""

    version_id: str
    attempt_id: str
    state: LetterState
    noted_at: datetime
