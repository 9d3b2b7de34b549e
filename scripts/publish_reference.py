"""Writes docs/reference/ from the commands' parsers, the settings' types and the views.

    python -m scripts.publish_reference

What a setting or a column means is the comment beside its field.
"""

import inspect
import re
import tempfile
from argparse import SUPPRESS, Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec import inspect as types

from cli.arguments import parser
from lakehouse.public_views import public_views
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import TABLES
from schemas.settings import Settings

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
_MARK = "<!-- `python -m scripts.publish_reference` writes the rest of this page. -->\n"
_COMMON = ("help", "home", "config")
_COMMENT = re.compile(r"^    (\w+): .*?  # (.*)$", re.MULTILINE)
_WORDS: dict[type[types.Type], str] = {
    types.StrType: "text",
    types.IntType: "whole number",
    types.FloatType: "number",
    types.BoolType: "true or false",
    types.DateType: "date",
    types.DictType: "mapping",
}


def pages() -> dict[str, str]:
    """Each keeps what stands above its mark."""
    written = {"commands.md": _commands(), "settings.md": _settings(), "views.md": _views()}
    return {
        file: "\n".join([(FOLDER / file).read_text("utf-8").partition(_MARK)[0] + _MARK, *lines]).rstrip() + "\n"
        for file, lines in written.items()
    }


def _commands() -> Iterator[str]:
    for command in _below(parser()):
        yield f"## `{command.prog}`\n\n{_sentence(command.description)}\n"
        if options := [
            each for each in sorted(command._actions, key=lambda each: each.dest == "json") if _is_shown(each)
        ]:
            yield from _table(("Argument", "Means"), [(f"`{_written(each)}`", _help(each)) for each in options])


def _below(parent: ArgumentParser) -> Iterator[ArgumentParser]:
    for action in parent._actions:
        for command in action.choices.values() if isinstance(action, _SubParsersAction) else ():
            yield command
            yield from _below(command)


def _is_shown(action: Action) -> bool:
    return action.dest not in _COMMON and action.help != SUPPRESS and not isinstance(action, _SubParsersAction)


def _written(action: Action) -> str:
    value = "" if action.nargs == 0 else str(action.metavar or action.dest.upper())
    return " ".join(filter(None, [*action.option_strings[-1:], value + "..." * (action.nargs in ("*", "+"))]))


def _help(action: Action) -> str:
    choices = f"One of {', '.join(f'`{choice}`' for choice in action.choices)}." if action.choices else ""
    is_listed = action.choices and all(str(choice) in (action.help or "") for choice in action.choices)
    return _sentence(action.help) if is_listed else f"{_sentence(action.help)} {choices}".strip()


def _settings() -> Iterator[str]:
    yield from _table(("Key", "Takes", "Default", "Note"), list(_keys("", types.type_info(Settings), Settings())))


def _keys(prefix: str, section: Any, defaults: Struct | None) -> Iterator[tuple[str, ...]]:
    notes = _comments(section.cls)
    for field in section.fields:
        kind, default = _bare(field.type), getattr(defaults, field.name, None)
        if isinstance(kind, types.StructType):
            yield from _keys(f"{prefix}{field.name}.", kind, default)
        elif isinstance(kind, types.DictType) and isinstance(kind.value_type, types.StructType):
            own = None if any(each.required for each in kind.value_type.fields) else kind.value_type.cls()
            yield from _keys(f"{prefix}{field.name}.NAME.", kind.value_type, own)
        else:
            value = default if defaults else None if field.required else field.default
            shown = "" if value in (None, "", (), {}) else f"`{msgspec.json.encode(value).decode().strip(chr(34))}`"
            yield f"`{prefix}{field.name}`", _takes(kind), shown, notes.get(field.name, "")


def _bare(kind: Any) -> Any:
    """Without the None that leaves it unset."""
    return kind.types[0] if isinstance(kind, types.UnionType) and kind.includes_none else kind


def _takes(kind: Any) -> str:
    if isinstance(kind, types.LiteralType):
        return ", ".join(f"`{value}`" for value in kind.values)
    if isinstance(kind, types.VarTupleType):
        return f"list of {_takes(kind.item_type)}"
    return _WORDS[type(kind)]


def _views() -> Iterator[str]:
    records = {table.name: kind for kind, table in TABLES.items()}
    with tempfile.TemporaryDirectory() as folder:
        views = Views(Lakehouse(folder))
        for name in public_views():
            notes = _comments(records[name]) if name in records else {}
            columns = [(column, kind.lower()) for column, kind, *_ in views.query(f"DESCRIBE {name}").fetchall()]
            by_type: dict[str, list[str]] = {}
            for column, kind in columns:
                by_type.setdefault(kind, []).append(f"`{column}`")
            yield f"## `{name}`\n"
            yield from _table(("Type", "Columns"), [(kind, ", ".join(own)) for kind, own in by_type.items()])
            if noted := [f"- `{column}`: {notes[column]}" for column, _ in columns if column in notes]:
                yield from (*noted, "")


def _comments(record: type[Struct]) -> dict[str, str]:
    own = (kind for kind in reversed(record.__mro__) if kind.__module__.startswith("schemas"))
    found = (match for kind in own for match in _COMMENT.findall(inspect.getsource(kind)))
    return {name: comment.replace("None", "null") for name, comment in found}


def _sentence(words: str | None) -> str:
    return f"{words[0].upper()}{words[1:].replace('%%', '%')}." if words else ""


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> Iterator[str]:
    for row in (header, ("---",) * len(header), *rows):
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
    yield ""


if __name__ == "__main__":
    for file, text in pages().items():
        (FOLDER / file).write_text(text, "utf-8")
