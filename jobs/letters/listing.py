"""Finding dead letters, and noting what has become of them."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.errors import UsageError
from schemas.letters import LetterNote, LetterState

_CHOSEN = """
    FROM dead_letters AS letter JOIN winning_attempts AS attempt USING (version_id, stage)
    WHERE epoch(letter.finished_at) >= $since AND (NOT $only_open OR state = 'open')
        AND (len($stages::VARCHAR[]) = 0 OR list_contains($stages, stage))
        AND (len($ids::VARCHAR[]) = 0 OR list_contains($ids, letter_id))
"""
_LETTERS = f"""
    SELECT letter.*, attempt_id {_CHOSEN} ORDER BY state <> 'open', letter.finished_at DESC, letter.origin LIMIT $most
"""
_COUNTS = f"SELECT count(*), count(*) FILTER (state = 'open') {_CHOSEN}"


class Choice(Struct, frozen=True):
    """Which letters a command is about. What is not given narrows nothing."""

    ids: Sequence[str] = ()
    stages: Sequence[str] = ()
    since: datetime | None = None
    only_open: bool = False

    def parameters(self) -> dict[str, object]:
        since = self.since.timestamp() if self.since else 0
        return {"ids": list(self.ids), "stages": list(self.stages), "since": since, "only_open": self.only_open}


class Letter(Struct):
    origin: str
    stage: str
    reason: str
    letter_id: str
    state: LetterState
    doc_id: str | None
    version_id: str
    attempt_id: str
    finished_at: datetime


class Rejections(Struct):
    count: int
    open: int
    latest: list[Letter]  # the open ones first


def list_letters(lake: Lakehouse, choice: Choice, most: int) -> Rejections:
    views = Views(lake)
    count, still_open = views.query(_COUNTS, choice.parameters()).fetchall()[0]
    return Rejections(count, still_open, find_letters(views, choice, most))


def find_letters(views: Views, choice: Choice, most: int | None = None) -> list[Letter]:
    return [Letter(**row) for row in views.stream(_LETTERS, choice.parameters() | {"most": most})]


def named_letters(views: Views, choice: Choice) -> list[Letter]:
    """Refuses an id that names none."""
    letters = find_letters(views, choice)
    if unknown := sorted(set(choice.ids) - {letter.letter_id for letter in letters}):
        raise UsageError(f"there is no such dead letter as {', '.join(unknown)}; `med rejected` lists their ids")
    return letters


def note(lake: Lakehouse, letters: Iterable[Letter], state: LetterState) -> int:
    """Writes nothing for those that are so already. Returns how many were not."""
    now = datetime.now(UTC)
    notes = [LetterNote(each.version_id, each.attempt_id, state, now) for each in letters if each.state != state]
    if notes:
        lake.append(LetterNote, to_arrow(LetterNote, notes))
    return len(notes)


def dismiss(lake: Lakehouse, choice: Choice) -> int:
    return note(lake, named_letters(Views(lake), choice), "dismissed")
