"""The page's files, and the few calls that it makes."""

from importlib import resources
from threading import Lock
from typing import Any

from litestar import Litestar, Request, Response, Router, get, post
from litestar.exceptions import HTTPException
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromQuery, JSONBody
from msgspec import Struct

from jobs.review.cards import Candidate, Card, card_of, described
from jobs.review.cases import Order
from jobs.review.desk import Desk
from jobs.review.finding import Address, find_facts
from jobs.review.page.guard import HEADERS, place_guard, token_guard
from jobs.review.page.printed_pages import printed_quote
from jobs.review.page.updating import Updater
from jobs.review.queues import read_queues
from jobs.review.queues.items import Queue
from lakehouse.sql import Views, explained
from retrieval.pdf_pages import Excerpt
from schemas.errors import MedkgError, UsageError
from schemas.review import Decision

_ITEMS = 500  # of each queue; the page asks again when they are done
_LARGEST_REQUEST = 100_000  # bytes
_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}


class Submission(Struct):
    address: Address
    seen: str
    order: Order


class Progress(Struct):
    is_behind: bool
    failure: str | None


def review_app(desk: Desk, token: str, stylesheet: bytes, updater: Updater) -> Litestar:
    turn = Lock()
    taken: list[list[Decision]] = []

    @get("/queues", sync_to_thread=True)
    def queues() -> list[Queue]:
        with explained():
            return read_queues(desk.home, limit=_ITEMS)

    @get("/find", sync_to_thread=True)
    def find(fact: FromQuery[str]) -> Address:
        with explained():
            return find_facts(Views(desk.lake), [fact])[0]

    @post("/cards", status_code=200, sync_to_thread=True)
    def cards(data: JSONBody[list[Address]]) -> list[Card]:
        with turn, explained():
            return [card_of(case, desk) for case in desk.cases(data)]

    @post("/printed", status_code=200, sync_to_thread=True)
    def printed(data: JSONBody[Address]) -> list[Excerpt]:
        with turn, explained():
            (case,) = desk.cases([data])
        return printed_quote(desk.home, case)

    @get("/concepts", sync_to_thread=True)
    def concepts(words: FromQuery[str]) -> list[Candidate]:
        with turn:
            return described([concept.concept_id for concept in desk.catalog.search(words[:200])], desk)

    @post("/decisions", sync_to_thread=True)
    def decide(data: JSONBody[Submission]) -> list[str]:
        with turn, explained():
            taken.append(desk.decide_seen(data.address, data.seen, data.order))
            updater.note_decision()
            return [decision.fact_id for decision in taken[-1]]

    @post("/undo", sync_to_thread=True)
    def undo(data: JSONBody[str]) -> list[str]:
        """`data` is the fact whose decision is meant, since another tab may have decided since."""
        with turn, explained():
            if not (last := next((each for each in reversed(taken) if each[0].fact_id == data), None)):
                raise UsageError("no decision on that fact was taken on this page")
            restored = desk.undo(last)
            taken.remove(last)
            updater.note_decision()
            return [decision.fact_id for decision in restored]

    @get("/progress", sync_to_thread=False)
    def progress() -> Progress:
        return Progress(updater.is_behind, updater.failure)

    files = {file.name: file.read_bytes() for file in resources.files(__package__).joinpath("static").iterdir()}
    return Litestar(
        [
            Router(
                "/calls",
                route_handlers=[queues, find, cards, printed, concepts, decide, undo, progress],
                guards=[token_guard(token)],
            ),
            *(_file(name, content) for name, content in (files | {"workspace.css": stylesheet}).items()),
        ],
        guards=[place_guard],
        exception_handlers={MedkgError: _refusal, HTTPException: _refusal},
        response_headers=HEADERS,
        request_max_body_size=_LARGEST_REQUEST,
        openapi_config=None,
    )


def _file(name: str, content: bytes) -> HTTPRouteHandler:
    def send() -> Response[bytes]:
        return Response(content, media_type=_TYPES[name.rpartition(".")[2]])

    return get("/" if name == "index.html" else f"/{name}", name=name, sync_to_thread=False)(send)


def _refusal(_: Request[Any, Any, Any], error: Exception) -> Response[dict[str, str]]:
    if isinstance(error, HTTPException):
        return Response({"detail": error.detail}, status_code=error.status_code, headers=HEADERS)
    return Response({"detail": str(error)}, status_code=400 if isinstance(error, UsageError) else 503, headers=HEADERS)
