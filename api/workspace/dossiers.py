"""A dossier: the page that `med brief` writes, under a bar of the workspace, and its files."""

import re
from datetime import date
from typing import Any

from msgspec import Struct

from api.operations.dossiers import USUAL_TRIALS, MaxTrials, dossier_of
from api.operations.operation import NotFoundError
from api.workspace.addresses import address, quote_address
from api.workspace.coverage import topics_of
from api.workspace.page import File, Visit, Words, page
from api.workspace.rendering import fragment
from briefing.outputs import OUTPUTS
from briefing.outputs.pages import CONTENT_SECURITY_POLICY, Surroundings, as_html
from briefing.outputs.pictures import pictures_of
from briefing.suggestions import UnknownTopicError

_STYLESHEET = "/static/dossier_bar.css"
_POLICY = CONTENT_SECURITY_POLICY.replace("style-src", "style-src 'self'").replace("img-src", "img-src 'self'")
_NAME_CHARACTERS = 60


class TopicRequest(Struct):
    q: Words = ""
    since: date | None = None
    max_trials: MaxTrials | None = None


class FileRequest(TopicRequest, kw_only=True):
    name: str


def show_dossier(visit: Visit, request: TopicRequest) -> dict[str, Any] | File:
    form = {"topics": topics_of(visit), "usual_trials": USUAL_TRIALS, "suggestions": None}
    if not request.q:
        return form
    try:
        dossier = dossier_of(visit.reader, request.q, request.max_trials or USUAL_TRIALS, request.since)
    except UnknownTopicError as unknown:
        return form | {"suggestions": unknown.suggestions}
    given = {"q": request.q, "since": request.since, "max_trials": request.max_trials}
    files = {name: address("/dossier", name, **given) for name in OUTPUTS}
    bar = fragment(
        "dossier_bar", {"asked": request, "files": files, "usual_trials": USUAL_TRIALS, "scopes": visit.scopes}
    )
    html = as_html(dossier, around=Surroundings(_POLICY, _STYLESHEET, bar, quote_address))
    return File(
        html, "text/html", {"content-security-policy": f"{_POLICY}; form-action 'self'; frame-ancestors 'none'"}
    )


def show_dossier_file(visit: Visit, request: FileRequest) -> File:
    if not (output := OUTPUTS.get(request.name)):
        raise NotFoundError(f"a dossier has no such file, only {', '.join(OUTPUTS)}")
    dossier = dossier_of(visit.reader, request.q, request.max_trials or USUAL_TRIALS, request.since)
    stem = "-".join([*re.findall("[a-z0-9]+", request.q.lower()[:_NAME_CHARACTERS]), request.name])
    if output.write is as_html:
        content = as_html(dossier, pictures_of(visit.home, visit.reader.snapshot, dossier, visit.reader.access))
    else:
        content = output.write(dossier)
    return File(content, output.media_type, {"content-disposition": f'attachment; filename="{stem}"'})


PAGES = (page(show_dossier, "/dossier"), page(show_dossier_file, "/dossier/{name}"))
