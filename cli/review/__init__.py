import getpass
import sys
from argparse import Namespace
from importlib import resources

from cli.printing import print_json, printable, shortened
from cli.review.cards import print_card
from cli.review.walk import read_changes, walk
from jobs.review.cards import card_of
from jobs.review.cases import Order
from jobs.review.desk import Desk
from jobs.review.finding import SHORT_ID, find_facts
from jobs.review.outputs import update_outputs
from jobs.review.queues import read_queues
from jobs.review.queues.items import Queue
from lakehouse.sql import Views
from lakehouse.turns import writing
from schemas.home import Home
from schemas.review import QUEUES

_DONE = {"accept": "accepted", "correct": "corrected", "reject": "rejected", "keep": "kept", "reopen": "reopened"}
_WORDS_SHOWN = 70  # characters


def main(home: Home, options: Namespace) -> int:
    desk = Desk(home, options.author if "author" in options else _login_name())
    names = [options.queue] if "queue" in options else QUEUES
    match options.action:
        case None:
            walk(desk, names)
        case "page":
            from jobs.review.page.server import serve_page

            stylesheet = resources.files("api").joinpath("workspace", "static", "workspace.css").read_bytes()
            serve_page(desk, options.port, stylesheet, lambda address: print(address, flush=True))
        case "list":
            queues = read_queues(desk.home, names, options.limit)
            print_json(queues) if options.json else _print_queues(queues)
        case "show":
            (case,) = desk.cases(find_facts(Views(desk.lake), options.ids))
            print_json(card_of(case, desk)) if options.json else print_card(card_of(case, desk))
        case _:
            _decide(desk, options)
    return 0


def _decide(desk: Desk, options: Namespace) -> None:
    order = Order(options.action, read_changes(getattr(options, "changes", ())), options.note, options.scope)
    with writing(desk.home.location):
        taken = desk.decide(desk.cases(find_facts(Views(desk.lake), options.ids)), order)
        print(f"{_DONE[options.action]}: {len(taken):,}", file=sys.stderr)
        update_outputs(desk.home)
    if options.json:
        shown = ("decision_id", "decided_at", "author", "verdict", "fact_view", "fact_id", "doc_id")
        print_json([{name: getattr(decision, name) for name in shown} for decision in taken])


def _print_queues(queues: list[Queue]) -> None:
    for queue in queues:
        print(f"{queue.name}: {queue.waiting:,}")
        for item in queue.items:
            words = shortened(item.words, _WORDS_SHOWN)
            print(printable(f"  {item.fact_id[:SHORT_ID]}  {item.fact_view}  {item.doc_id}  {item.reason}: {words}"))


def _login_name() -> str:
    """A container's user may have none."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""
