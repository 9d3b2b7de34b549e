"""Cutting JSON and JSON Lines into records, each with its exact bytes."""

from collections.abc import Iterator

import msgspec
from msgspec import Raw

from jobs.ingest.inputs import Found, InputFile, NotARecordError, Record, Rejected, check_size, text_revision
from jobs.ingest.json_checks import TOO_DEEP, check_json, explain_json
from schemas.errors import BadInputError
from schemas.limits import JSON_VALUES
from schemas.settings import MEGABYTE, Limits

_OUTLINE = msgspec.json.Decoder(dict[str, Raw] | list[Raw])  # checks all the syntax, and decodes only the top
# A registry page; an openFDA reply or bulk file; the USPSTF's data.
_LISTS_OF_RECORDS = ("studies", "results", "specificRecommendations")
_BYTES_A_VALUE = 10  # at least, on average, in a large file; so its outline is in proportion to it
_UNKNOWN = "unknown format: JSON that is no trial, label, device, report, recommendation or text record"


def split_json(file: InputFile, limits: Limits) -> Iterator[Found]:
    start = file.stream.tell()
    if _is_json_lines(file, limits):
        file.stream.seek(start)
        yield from _split_lines(file, limits)
        return
    check_size(file.size, limits.json_file_mb, "json_file_mb")
    file.stream.seek(start)
    yield from _split_value(file.stream.read(), file.origin, text_revision(file), limits)


def _is_json_lines(file: InputFile, limits: Limits) -> bool:
    """A whole value on the first line and more after it. If that line is broken, a .jsonl file's second decides."""
    lines = (line for line in _lines(file, limits) if line.strip())
    first = next(lines, b"")
    if len(first) > limits.record_mb * MEGABYTE:
        return False  # reading on to the end of that line would only delay its refusal
    second = next(lines, b"")
    candidates = (first, second) if file.name.lower().endswith((".jsonl", ".ndjson")) else (first,)
    return bool(second) and any(map(_is_value, candidates))


def _is_value(line: bytes) -> bool:
    try:
        _outline(line)
    except BadInputError:
        return False
    return True


def _lines(file: InputFile, limits: Limits) -> Iterator[bytes]:
    """A line over the limit is cut just past it, for the caller to refuse."""
    limit = limits.record_mb * MEGABYTE + 1
    while line := file.stream.readline(limit):
        yield line
        while len(line) == limit and not line.endswith(b"\n"):
            line = file.stream.readline(limit)


def _split_lines(file: InputFile, limits: Limits) -> Iterator[Found]:
    for number, line in enumerate(_lines(file, limits), 1):
        if line.strip():
            yield from _split_part(line.strip(), f"{file.origin}#line {number}", text_revision(file, number), limits)


def _split_part(content: bytes, origin: str, saved_at: str, limits: Limits, nested: bool = False) -> Iterator[Found]:
    """A bad line or list item is rejected alone."""
    try:
        check_size(len(content), limits.record_mb, "record_mb")
        yield from _split_value(content, origin, saved_at, limits, nested)
    except NotARecordError:
        raise
    except BadInputError as error:
        yield Rejected(origin, str(error), content if len(content) <= limits.record_mb * MEGABYTE else b"")


def _split_value(content: bytes, origin: str, saved_at: str, limits: Limits, nested: bool = False) -> Iterator[Found]:
    outline = _outline(content)
    if isinstance(outline, dict):
        key = next((key for key in _LISTS_OF_RECORDS if key in outline and "text" not in outline), None)
        if key is None:
            check_size(len(content), limits.record_mb, "record_mb")
            check_json(content)
            yield _record(outline, content.strip(), origin, saved_at)
            return
        outline = _outline(outline[key])
    if nested or not isinstance(outline, list):
        raise BadInputError(_UNKNOWN)
    if not outline:
        raise BadInputError("no record: the list of results is empty")
    for number, item in enumerate(outline, 1):
        yield from _split_part(bytes(item), f"{origin}#record {number}", f"{saved_at}:{number:010}", limits, True)


def _record(keys: dict[str, Raw], content: bytes, origin: str, saved_at: str) -> Record:
    if "protocolSection" in keys or ("study" in keys and b'"protocolSection"' in content):
        return Record("ctgov", origin, content)
    if "set_id" in keys:
        return Record("openfda", origin, content)
    if "safetyreportid" in keys:
        return Record("faers", origin, content)
    if "gudid" in keys or ("identifiers" in keys and keys.keys() & {"brandName", "brand_name", "company_name"}):
        return Record("gudid", origin, content)
    if "anatomy" in keys and b'"identifiers"' in bytes(keys["anatomy"]):  # as openFDA's documentation wraps a device
        return Record("gudid", f"{origin}#anatomy", bytes(keys["anatomy"]))
    if keys.keys() >= {"grade", "gradeVer"}:
        return Record("uspstf", origin, content, saved_at)
    if "text" in keys or "_id" in keys:
        return Record("json_text", origin, content, saved_at)
    if keys.keys() in ({"term", "count"}, {"time", "count"}):
        raise NotARecordError("openFDA counts: they hold no record; ask without `count` for the records themselves")
    if "history" in keys or keys.keys() >= {"udi", "di"}:
        raise NotARecordError("AccessGUDID history or parsed UDI: use the device's lookup reply")
    if "error" in keys:
        raise BadInputError(f"no record: the service replied {bytes(keys['error'])[:200].decode(errors='replace')}")
    raise BadInputError(f"{_UNKNOWN} (first keys: {list(keys)[:5]})")


def _outline(content: bytes | Raw) -> dict[str, Raw] | list[Raw]:
    if isinstance(content, bytes) and content.count(b",") > max(JSON_VALUES, len(content) // _BYTES_A_VALUE):
        raise BadInputError(f"too large: over {JSON_VALUES:,} values, of under {_BYTES_A_VALUE} bytes each; split it")
    try:
        outline: dict[str, Raw] | list[Raw] = _OUTLINE.decode(content)
    except msgspec.ValidationError as error:
        raise BadInputError(f"unknown format: {error}") from error
    except RecursionError:
        raise BadInputError(TOO_DEEP) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInputError(explain_json(error, bytes(content))) from error
    return outline
