"""Reads documents annotated in brat's standoff format, from a folder or a tar archive."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evaluation.gold_files import archived_texts
from schemas.errors import BadInputError


class Entity(NamedTuple):
    label: str
    start: int
    end: int  # of its last fragment


class Annotated(NamedTuple):
    name: str  # its path, without the suffix
    text: str
    entities: dict[str, Entity]
    relations: list[tuple[str, str, str]]  # label, first and second argument
    events: dict[str, list[tuple[str, str]]]  # roles and arguments; the trigger comes first
    attributes: dict[str, str]  # values by the id that they are said of


def annotated(path: Path) -> Iterator[Annotated]:
    """Line ends are left as they are, since offsets count carriage returns."""
    try:
        files = dict(_files(path))
        names = sorted(name[: -len(".ann")] for name in files if name.endswith(".ann"))
        if not names:
            raise ValueError("it holds no .ann file")
        for name in names:
            yield _document(name, files[f"{name}.txt"], files[f"{name}.ann"].removeprefix("\ufeff"))
    except (OSError, BadInputError, ValueError, LookupError) as error:
        raise BadInputError(
            f"{path} is not a brat set: {error}; give a folder or tar of .txt and .ann files"
        ) from error


def _files(path: Path) -> Iterator[tuple[str, str]]:
    if not path.is_dir():
        yield from archived_texts(path, ".txt", ".ann").items()
        return
    for file in sorted(path.rglob("*")):
        if file.suffix in (".txt", ".ann"):
            yield str(file.relative_to(path)), file.read_bytes().decode()
        elif file.name.startswith(("train.tar", "dev.tar", "validation.tar")):
            yield from _files(file)


def _document(name: str, text: str, standoff: str) -> Annotated:
    document = Annotated(name, text, {}, [], {}, {})
    for line in standoff.split("\n"):
        if not re.match(r"[TREA]\d+\t", line):
            continue
        key, body = line.split("\t")[:2]
        label, *parts = body.replace(";", " ").split()
        if key[0] == "T":
            document.entities[key] = Entity(label, int(parts[0]), int(parts[-1]))
        elif key[0] == "R":
            document.relations.append((label, parts[0].partition(":")[2], parts[1].partition(":")[2]))
        elif key[0] == "E":
            document.events[key] = [(part.partition(":")[0], part.partition(":")[2]) for part in (label, *parts)]
        elif len(parts) > 1:
            document.attributes[parts[0]] = parts[1]
    return document
