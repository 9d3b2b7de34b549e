"""What reading a file again shows of its dead letters. A record that cannot be read has no id, only its place."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from jobs.ingest import Intake
from jobs.letters.listing import Choice, Letter, find_letters, note
from lakehouse.sql import Views
from lakehouse.store import Lakehouse

READING_STAGES = ("ingest", "parse")
_ANY = "SELECT 1 FROM stored_ledger WHERE status = 'failed' AND stage IN ('ingest', 'parse') LIMIT 1"
_GAVE_RECORDS = """
    SELECT 1 FROM stored_ledger SEMI JOIN taken USING (version_id)
    WHERE origin = $file OR starts_with(origin, $file || '#') OR starts_with(origin, $file || '!/') LIMIT 1
"""


def file_of(letter: Letter) -> Path | None:
    """The file on this machine that a record without a name was read from."""
    if letter.doc_id or letter.stage not in READING_STAGES or not letter.origin.startswith("/"):
        return None
    cuts = [found.start() for found in re.finditer("#|!/|$", letter.origin)]
    # `Path.is_file` would raise on a name that is too long, or in a closed folder.
    return next((Path(letter.origin[:cut]) for cut in reversed(cuts) if os.path.isfile(letter.origin[:cut])), None)  # noqa: PTH113


def note_rereading(lake: Lakehouse, paths: Sequence[Path], intake: Intake) -> None:
    """A letter is mended when its file no longer gives it, and open again when it comes back."""
    views = Views(lake)
    if not views.value(_ANY):
        return
    letters = [each for each in find_letters(views, Choice(stages=READING_STAGES)) if each.state != "dismissed"]
    again = given_again(views, letters, intake)
    named = {path.resolve() for path in paths}
    gone = [
        letter
        for letter in letters
        if letter.state == "open"
        and letter.version_id not in again
        and (file := file_of(letter))
        and (file in named or (named & set(file.parents) and _was_read(views, file, letter)))
    ]
    note(lake, gone, "mended")
    note(lake, [letter for letter in letters if letter.version_id in again], "open")


def given_again(views: Views, letters: Iterable[Letter], intake: Intake) -> set[str]:
    """Their versions that the intake holds."""
    taken = pa.chunked_array([*intake.new, *intake.known], pa.string())
    views.connection.register("taken", pa.table({"version_id": taken}))
    sql = "SELECT version_id FROM taken WHERE version_id IN (SELECT unnest(?::VARCHAR[]))"
    return {version_id for (version_id,) in views.query(sql, [[each.version_id for each in letters]]).fetchall()}


def _was_read(views: Views, file: Path, letter: Letter) -> bool:
    """Within a folder, a file may have been skipped as it is."""
    changed = file.stat().st_ctime > letter.finished_at.timestamp()
    return changed or bool(views.value(_GAVE_RECORDS, {"file": str(file)}))
