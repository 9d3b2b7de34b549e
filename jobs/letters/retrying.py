"""Trying dead letters again: inputs are read again, and a stage's failures are entered as never tried."""

import io
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import PurePosixPath

from msgspec import Struct, field, structs

from jobs.ingest import Intake, ingest, store_pack
from jobs.ingest.files import read_file
from jobs.ingest.inputs import InputFile, Skipped
from jobs.letters.explaining import kept_bytes
from jobs.letters.listing import Choice, Letter, find_letters, named_letters, note
from jobs.letters.rereading import file_of, given_again, note_rereading
from jobs.pipeline import StageReport, guard_gpu, run_stages
from lakehouse.ledger import Activity, Outcome, Version, commit
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.home import Home

_VERSIONS = f"""
    SELECT {", ".join(Version.__struct_fields__)} FROM winning_attempts
    WHERE status = 'failed' AND stage = ? AND version_id IN (SELECT unnest(?::VARCHAR[]))
"""
_QUEUED = "SELECT version_id, stage FROM winning_attempts WHERE status = 'queued'"
_HAS_EMBEDDED = "SELECT 1 FROM stored_ledger WHERE stage = 'embed' LIMIT 1"


class Retried(Struct):
    tried: int = 0
    open: list[Letter] = field(default_factory=list)  # that failed again, or in a new way
    queued: dict[str, int] = field(default_factory=dict)  # by the stage that has yet to run
    stages: list[StageReport] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def retry(home: Home, choice: Choice, skip: Collection[str], queue_only: bool) -> Retried:
    """Without ids, only open letters are tried."""
    lake = Lakehouse(home.lakehouse_uri)
    views = Views(lake)
    letters = named_letters(views, structs.replace(choice, only_open=not choice.ids))
    if not letters:
        return Retried()
    if not views.value(_HAS_EMBEDDED):  # one letter should not set off the embedding of everything
        skip = [*skip, "embed"]
    if not queue_only:
        guard_gpu(home, skip)
    taken = _read_again(home, lake, letters)
    # What its file has replaced is not worth another try, unless it was asked for by name.
    still = {each.letter_id for each in find_letters(Views(lake), Choice(only_open=True))}
    still |= {each.letter_id for each in letters if each.state == "dismissed"}
    still |= {each.letter_id for each in letters if each.state == "mended" and each.stage == "parse"}
    _queue(home, lake, [each for each in letters if each.stage != "ingest" and each.letter_id in still])
    result = Retried(len(letters))
    if not queue_only:
        report = run_stages(home, None, skip)
        result.stages, result.errors = report.stages, report.errors
    views, tried = Views(lake), {(each.version_id, each.stage) for each in letters}
    now_open = find_letters(views, Choice(only_open=True))
    concerned = {each.version_id for each in letters} | given_again(views, now_open, taken)
    result.open = [each for each in now_open if each.version_id in concerned]
    result.queued = Counter(row[1] for row in views.query(_QUEUED).fetchall() if row in tried)
    return result


def _read_again(home: Home, lake: Lakehouse, letters: Sequence[Letter]) -> Intake:
    """From its file as it is now, or else from the bytes that were kept."""
    files = {each.letter_id: file for each in letters if each.state != "mended" and (file := file_of(each))}
    paths = sorted(set(files.values()))
    intake = ingest(home, paths)
    note_rereading(lake, paths, intake)
    views, read = Views(lake), []
    for letter in letters:
        if letter.stage == "ingest" and letter.letter_id not in files and (content := kept_bytes(views, letter)):
            name, received = PurePosixPath(letter.origin).name.partition("#")[0], letter.finished_at.timestamp()
            kept = InputFile(letter.origin, name, io.BytesIO(content), len(content), received, named=True)
            if pack := [each for each in read_file(kept, home.settings.limits) if not isinstance(each, Skipped)]:
                store_pack(home, lake, pack, intake)
                read.append(letter)
    again = given_again(views, read, intake)
    note(lake, [each for each in read if each.version_id not in again], "mended")
    note(lake, [each for each in read if each.version_id in again], "open")
    return intake


def _queue(home: Home, lake: Lakehouse, letters: Sequence[Letter]) -> None:
    views, by_stage = Views(lake), attrgetter("stage")
    for stage, of_stage in groupby(sorted(letters, key=by_stage), by_stage):
        rows = views.stream(_VERSIONS, [stage, [each.version_id for each in of_stage]])
        if outcomes := [Outcome(Version(**row), status="queued") for row in rows]:
            commit(lake, Activity(stage, "queued"), outcomes, home.settings.maintenance.grace)
