"""MinerU's output for one PDF, which is kept as one zip file."""

import io
import json
import zipfile
import zlib
from pathlib import Path

from jobs.ingest.inputs import check_size
from jobs.pdf.mineru.formats import Output, from_content_list, from_middle
from schemas.errors import BadInputError, UsageError
from schemas.settings import Limits

_MIDDLE, _CONTENT_LIST = ("middle_json.json", "middle.json"), ("content_list.json",)


def packed(path: Path, limits: Limits) -> bytes:
    """From a zip file, a folder or one JSON file. MinerU's copies of the PDF are left out."""
    if not path.exists():
        raise UsageError(f"there is no file or folder {path}")
    files = (
        sorted(file for file in path.rglob("*") if file.is_file() and file.suffix != ".pdf")
        if path.is_dir()
        else [path]
    )
    check_size(sum(file.stat().st_size for file in files), limits.unpacked_mb, "unpacked_mb")
    if len(files) == 1 and zipfile.is_zipfile(files[0]):
        return files[0].read_bytes()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, file.relative_to(path) if path.is_dir() else file.name)
    return buffer.getvalue()


def read_output(artefacts: bytes, limits: Limits) -> Output:
    try:
        with zipfile.ZipFile(io.BytesIO(artefacts)) as archive:
            members = [each for each in archive.infolist() if "__MACOSX" not in each.filename]
            only = [each for each in members if each.filename.endswith(".json")] if len(members) == 1 else []
            for endings in (_MIDDLE, _CONTENT_LIST):
                found = [each for each in members if each.filename.endswith(endings)] or only
                if len(found) > 1:
                    raise BadInputError(f"MinerU's output for {len(found)} PDFs: give that of one at a time")
                if found:
                    check_size(found[0].file_size, limits.unpacked_mb, "unpacked_mb")
                    return _converted(json.loads(archive.read(found[0])), found[0].filename)
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError) as error:
        raise BadInputError(f"damaged MinerU output: {error}; run MinerU again") from error
    raise BadInputError("not MinerU's output: it has no middle_json.json, *_middle.json or *_content_list.json")


def _converted(value: object, name: str) -> Output:
    try:
        return from_content_list(value) if isinstance(value, list) else from_middle(value)  # type: ignore[arg-type]
    except (KeyError, TypeError, AttributeError, IndexError, ZeroDivisionError) as error:
        raise BadInputError(f"not MinerU's output: {name} is in no form of versions 2 to 4 ({error!r})") from error
