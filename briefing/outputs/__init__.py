"""The files that a dossier is written as. In each, a source's text stays text."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import msgspec

from briefing.dossier import Dossier
from briefing.outputs.pages import as_html, as_markdown
from briefing.outputs.references import as_ris
from briefing.outputs.tables import TABLES, as_csv
from briefing.outputs.word import as_word


class Output(NamedTuple):
    media_type: str
    write: Callable[[Dossier], bytes]


OUTPUTS = {
    "dossier.html": Output("text/html", as_html),
    "dossier.md": Output("text/markdown", as_markdown),
    "dossier.json": Output("application/json", msgspec.json.encode),
    "dossier.docx": Output("application/vnd.openxmlformats-officedocument.wordprocessingml.document", as_word),
    "sources.ris": Output("application/x-research-info-systems", as_ris),
    **{f"{name}.csv": Output("text/csv", partial(as_csv, name)) for name in TABLES},
}
