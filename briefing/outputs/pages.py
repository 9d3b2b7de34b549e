"""HTML and Markdown."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from briefing.citations import passage_key
from briefing.dossier import Dossier
from briefing.outputs.quotes import Quotes
from briefing.page import lay_out
from retrieval.pdf_pages import Excerpt
from schemas.documents import CELL_SEPARATOR

_TEMPLATES = Path(__file__).parents[1] / "templates"
_STYLE, _SCRIPT = ((_TEMPLATES / f"dossier.{kind}").read_text("utf-8") for kind in ("css", "js"))
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|#~$!]|<(?=[^ 0-9=.])|&(?=#?\w+;)|^[>+-]|(?<=\w):(?=//)|(?<=^\d)[.)](?= )")


def _allowed(content: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src {_allowed(_STYLE)}; script-src {_allowed(_SCRIPT)}; img-src data:; base-uri 'none'"
)


class Surroundings(NamedTuple):
    """What the workspace adds to the page when it serves it."""

    policy: str
    stylesheet: str
    bar: Markup
    quote_address: Callable[[str, int, int], str]  # from a `doc_id` and offsets


def as_html(
    dossier: Dossier, pictures: Mapping[str, Sequence[Excerpt]] | None = None, around: Surroundings | None = None
) -> bytes:
    """`pictures` has, by a passage's key, the parts of a PDF's page around it."""
    own = {"style": Markup(_STYLE), "script": Markup(_SCRIPT), "policy": CONTENT_SECURITY_POLICY}
    return _render(_html(), "dossier.html.jinja", dossier, pictures=pictures or {}, around=around, **own)


def as_markdown(dossier: Dossier) -> bytes:
    text = _render(
        _html().overlay(autoescape=False, finalize=_markdown_text, cache_size=0), "dossier.md.jinja", dossier
    )
    return re.sub(rb"\n{3,}", b"\n\n", text)


def _render(environment: jinja2.Environment, template: str, dossier: Dossier, **more: object) -> bytes:
    return environment.get_template(template).render(page=lay_out(dossier), quotes=Quotes(dossier), **more).encode()


@cache
def _html() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "kind": lambda node: type(node).__name__,
        "passage_key": passage_key,
        "base64": lambda content: b64encode(content).decode(),
        "cells": lambda row: row.split(CELL_SEPARATOR),
        "percent": lambda fraction: f"{100 * fraction:.1f}%",
        "address": lambda url: Markup(quote(url, safe=":/?#@&=%+,;")),
    }
    return environment


@jinja2.pass_context  # which also keeps Jinja from applying it to the template's own text
def _markdown_text(_: jinja2.runtime.Context, value: object) -> str:
    if isinstance(value, Markup):
        return value
    return _MARKDOWN_SIGNS.sub(lambda sign: f"\\{sign[0]}", re.sub(r"\s+", " ", str(value)))
