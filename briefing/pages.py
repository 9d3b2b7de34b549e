"""Writes a dossier as JSON, HTML and Markdown. In each, a source's text stays text."""

import re
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup

from briefing import phrases
from briefing.dossier import Dossier, Statement

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|#~$!]|<(?=[^ 0-9=.])|&(?=#?\w+;)|^[>+-]|(?<=\w):(?=//)")


class _Quotes:
    """Numbers the quotes in the order that a page cites them. The cells of one row share a quote."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, int], int] = {}
        self.cited: list[Statement] = []

    def number(self, statement: Statement) -> int:
        key = statement["doc_id"], statement["start_char"]
        if key not in self._numbers:
            self.cited.append(statement)
            self._numbers[key] = len(self.cited)
        return self._numbers[key]


def write_dossier(dossier: Dossier, folder: Path) -> list[Path]:
    loader = jinja2.PackageLoader("briefing")
    html = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    markdown = html.overlay(autoescape=False, finalize=_markdown_text, cache_size=0)
    contents = {
        name: environment.get_template(f"{name}.jinja").render(dossier=dossier, say=phrases, quotes=_Quotes()).encode()
        for name, environment in (("dossier.html", html), ("dossier.md", markdown))
    }
    contents["dossier.json"] = msgspec.json.format(msgspec.json.encode(dossier), indent=1)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in contents]


@jinja2.pass_context  # which also keeps Jinja from applying it to the template's own text
def _markdown_text(_: jinja2.runtime.Context, value: object) -> str:
    if isinstance(value, Markup):
        return value
    return _MARKDOWN_SIGNS.sub(lambda sign: f"\\{sign[0]}", " ".join(str(value).split()))
