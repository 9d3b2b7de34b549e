"""Reading gold files, plain or compressed, with or without a byte-order mark."""

import csv
import io
import lzma
import tarfile
from pathlib import Path
from typing import TypeVar

import msgspec

from ontology.vocabularies.files import open_text
from schemas.errors import BadInputError

Record = TypeVar("Record", bound=msgspec.Struct)


def gold_text(file: Path) -> str:
    with open_text(file, has_lines=False) as text:
        return text.read()


def gold_records(file: Path, kind: type[Record], what: str) -> list[Record]:
    """JSON Lines with at least one record."""
    keys = ", ".join(f"`{field.name}`" for field in msgspec.structs.fields(kind))
    try:
        if records := msgspec.json.Decoder(kind).decode_lines(gold_text(file)):
            return records
        cause = "it is empty"
    except msgspec.DecodeError as error:
        cause = str(error)
    raise BadInputError(f"{file} is not a set of {what}: {cause}; give JSON Lines with {keys}")


def gold_rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(gold_text(file))))


def archived_texts(archive: Path, *suffixes: str) -> dict[str, str]:
    """By their names in a tar file. Line ends are left as they are, since offsets may count carriage returns."""
    try:
        with tarfile.open(archive) as members:
            return {
                member.name: content.read().decode()
                for member in members
                if member.isfile() and member.name.endswith(suffixes) and (content := members.extractfile(member))
            }
    except (OSError, EOFError, tarfile.TarError, lzma.LZMAError, UnicodeDecodeError) as error:
        raise BadInputError(f"{archive} cannot be read as a tar file of UTF-8 texts: {error}") from error
