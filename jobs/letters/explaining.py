"""One dead letter: what failed, what is missing because of it, and what can be done."""

from msgspec import Struct

from jobs.letters.listing import Choice, Letter, named_letters
from jobs.letters.rereading import file_of
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.pdfs import READ_STAGE, RELEASE_STAGE

_UNREAD = "This input is in no view. An earlier version of it, if there is one, is shown instead."
_MISSING = {
    "ingest": _UNREAD,
    "parse": _UNREAD,
    READ_STAGE: "The PDF is stored, and has no reading to release.",
    RELEASE_STAGE: "The PDF has been read, and is in no view.",
    "chunk": "The document's text is stored. Search does not find it, and it has no mentions or facts.",
    "link": "Search finds the document. It has no mentions, and no facts have been taken from it since.",
    "extract": "Search finds the document. It has no facts, so briefings and FHIR leave its numbers out.",
    "embed": "Search finds the document by its words alone.",
    "assist": "The document has the facts that rules find, and none from the language model.",
}
_TRIES = """
    SELECT finished_at::VARCHAR AS at, software, recipe, reason FROM stored_ledger
    WHERE version_id = ? AND stage = ? AND status = 'failed' ORDER BY attempt_id
"""


class Try(Struct):
    at: str
    software: str
    recipe: str
    reason: str


class Explanation(Struct):
    letter: Letter
    missing: str | None
    next_step: str
    bytes_kept: int
    tries: list[Try]


def explain(lake: Lakehouse, letter_id: str) -> tuple[Explanation, bytes]:
    """With the input's bytes, which are empty if it was too large to keep."""
    views = Views(lake)
    letter = named_letters(views, Choice(ids=[letter_id]))[0]
    content = kept_bytes(views, letter)
    tries = [Try(**row) for row in views.stream(_TRIES, [letter.version_id, letter.stage])]
    missing = None if letter.state == "mended" else _MISSING.get(letter.stage, f"The rows of {letter.stage}.")
    return Explanation(letter, missing, _next_step(letter, bool(content)), len(content), tries), content


def kept_bytes(views: Views, letter: Letter) -> bytes:
    attempt = "SELECT attempt_id FROM winning_attempts WHERE version_id = ? AND stage = 'ingest'"
    keys = [letter.version_id, views.value(attempt, [letter.version_id])]
    return views.value("SELECT content FROM stored_raw WHERE version_id = ? AND attempt_id = ?", keys) or b""


def _next_step(letter: Letter, has_bytes: bool) -> str:
    retry = f"`med rejected retry {letter.letter_id}`"
    if letter.state == "mended":
        return "None: this input has been replaced since."
    if file := file_of(letter):
        return f"Mend {file} or the setting named above, then run {retry}."
    if not has_bytes:
        return f"No copy is kept. Give or fetch it again, or close this with `med rejected dismiss {letter.letter_id}`."
    if letter.stage == READ_STAGE:
        return f"Run {retry}, then `med pdf-text-run` or `med mineru-run`."
    return f"Remove the cause, then run {retry}, which works from what is stored."
