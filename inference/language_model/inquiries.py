"""Runs many inquiries at once, from a cache where it can and within a budget of tokens.

An inquiry is a generator that yields questions and is sent each one's reply. All of them run in the caller's thread,
and only the requests in others, so neither they nor the budget need a lock.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, MutableMapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct

from inference.language_model.client import Question, Reply, Request
from inference.server import RequestRefusedError, ServerDownError
from schemas.language_model import LanguageModelSettings

Inquiry = Generator[Question, Any, list[Struct]]
_FAILURES_IN_A_ROW = 3  # documents; fewer may be ones that the server chokes on


@dataclass(eq=False)
class Case:
    """One document's inquiries. It ends failed, unfinished for lack of tokens, or with each inquiry's rows."""

    inquiries: Sequence[Inquiry]
    cache: MutableMapping[str, str] = field(default_factory=dict)  # replies by call id
    keep: Callable[[Request, Reply], None] = lambda request, reply: None
    failure: Exception | None = None
    results: dict[Inquiry, list[Struct]] = field(default_factory=dict)

    @property
    def is_finished(self) -> bool:
        return len(self.results) == len(self.inquiries)

    @property
    def rows(self) -> list[Struct]:
        """In an order that owes nothing to when the replies came."""
        return [row for inquiry in self.inquiries for row in self.results[inquiry]]


class UnusableReplyError(RequestRefusedError):
    pass


class Inquirer:
    def __init__(self, settings: LanguageModelSettings, budget: int) -> None:
        self.counts: Counter[str] = Counter()
        self.lacked: int | None = None  # the tokens that the first call which was not made might have taken
        self.down: ServerDownError | None = None
        self._settings, self._left = settings, budget
        self._failed_in_a_row: set[Case] = set()
        self._under_way: dict[Future[Reply], tuple[Case, Inquiry, Request]] = {}
        self._waiting: list[tuple[Case, Inquiry, Request]] = []

    def run(self, cases: Iterable[Case]) -> None:
        """In their order, so that a small budget finishes some documents and does not start on all."""
        unstarted = ((case, inquiry) for case in cases for inquiry in case.inquiries if not case.failure)
        pool = ThreadPoolExecutor(self._settings.server.connections)
        try:
            while True:
                if not self._waiting and (started := next(unstarted, None)):
                    self._advance(*started, None)
                elif self._waiting and (not self._under_way or self._has_room(self._waiting[-1][2])):
                    self._send(pool, *self._waiting.pop())
                elif self._under_way:
                    for future in wait(self._under_way, return_when=FIRST_COMPLETED).done:
                        self._receive(future, *self._under_way.pop(future))
                else:
                    return
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _advance(self, case: Case, inquiry: Inquiry, reply: Struct | None) -> None:
        """As far as the cache takes it."""
        try:
            while (request := Request(self._settings, inquiry.send(reply))).call_id in case.cache:
                reply = msgspec.json.decode(case.cache[request.call_id], type=request.question.shape)
                self.counts["cached replies"] += 1
            self._waiting.append((case, inquiry, request))
        except StopIteration as end:
            case.results[inquiry] = end.value
        except Exception as error:  # for the caller to judge, with the document in hand
            case.failure = error

    def _has_room(self, request: Request) -> bool:
        reserved = sum(other.most_tokens for *_, other in self._under_way.values())
        return len(self._under_way) < self._settings.server.connections and reserved + request.most_tokens <= self._left

    def _send(self, pool: ThreadPoolExecutor, case: Case, inquiry: Inquiry, request: Request) -> None:
        if case.failure or self.down:
            case.failure = case.failure or self.down
        elif self.lacked or not self._has_room(request):
            self.lacked = self.lacked or request.most_tokens
        else:
            self._under_way[pool.submit(request.send)] = case, inquiry, request

    def _receive(self, future: Future[Reply], case: Case, inquiry: Inquiry, request: Request) -> None:
        try:
            reply = future.result()
        except RequestRefusedError as error:
            case.failure = RequestRefusedError(f"{error}; if the request was too long, give the model a larger context")
            return
        except ServerDownError as error:
            case.failure = error
            self._failed_in_a_row.add(case)
            if len(self._failed_in_a_row) >= _FAILURES_IN_A_ROW:
                self.down = error
            return
        self._failed_in_a_row.clear()
        self._left -= reply.tokens
        self.counts.update(calls=1, tokens=reply.tokens)
        try:
            answer = msgspec.json.decode(reply.text, type=request.question.shape)
        except msgspec.DecodeError as error:
            self._repair(case, inquiry, request, reply, error)
        else:
            case.cache[request.call_id] = reply.text
            case.keep(request, reply)
            self._advance(case, inquiry, answer)

    def _repair(self, case: Case, inquiry: Inquiry, request: Request, reply: Reply, error: Exception) -> None:
        # msgspec's message may repeat the reply, which is no text to put among the instructions or in the ledger.
        place = str(error).rpartition(" - at ")[2] if " - at `$" in str(error) else "the top"
        fault = "it was too long" if reply.is_cut else f"it broke the schema at {place}"
        if not request.fault:
            self._waiting.append((case, inquiry, Request(self._settings, request.question, fault)))
            return
        remedy = "raise language_model.reply_tokens" if reply.is_cut else "use a server that enforces `json_schema`"
        case.failure = UnusableReplyError(
            f"the model twice gave no usable reply: {fault} (prompt {request.question.prompt}); {remedy}"
        )
