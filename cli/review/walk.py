"""The queues in a terminal: one fact, one line of answer."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from cli.printing import printable
from cli.review.cards import print_card
from jobs.review.cards import Card, card_of
from jobs.review.cases import Order, Scope
from jobs.review.desk import Desk
from jobs.review.outputs import update_outputs
from jobs.review.queues import read_queues
from jobs.review.queues.items import Item
from schemas.errors import UsageError
from schemas.review import Decision, Verdict

_AT_ONE_SITTING = 2000  # items of each queue
_VERDICTS: dict[str, Verdict] = {"a": "accept", "r": "reject", "k": "keep"}
_PROMPT = "a accept, c COLUMN=VALUE… correct, r reject, k keep as it is, Enter skip, u undo, q quit, ? more\n> "
_MORE = """  a, r or k may be followed by a note.   c outcome="death from any cause" ci_level= empties ci_level.
  s takes a model's suggestion.
  A link's decision covers the same wording in its document, and with ! (a!, 2!, r!) in all documents.
  1 to 9 choose among its candidates, and c concept_id=MESH:D006333 any other concept."""


def read_changes(assignments: Iterable[str]) -> dict[str, str]:
    changes = {}
    for assignment in assignments:
        column, sign, value = assignment.partition("=")
        if not sign or column.strip() in changes:
            raise UsageError(f"{assignment!r} is not COLUMN=VALUE for a further column; quote a value that has spaces")
        changes[column.strip()] = value
    return changes


def walk(desk: Desk, names: Sequence[str]) -> None:
    queues = read_queues(desk.home, names, _AT_ONE_SITTING)
    print("; ".join(f"{queue.name} {queue.waiting:,}" for queue in queues))
    items = [(queue.name, item) for queue in queues for item in queue.items]
    taken: list[tuple[int, list[Decision]]] = []
    place, has_written = 0, False
    try:
        with suppress(EOFError):
            while place < len(items):
                answer = _ask(desk, *items[place])
                if answer == "q":
                    break
                if answer == "u" and taken:
                    place, decisions = taken.pop()
                    desk.undo(decisions)
                elif answer != "u":
                    if isinstance(answer, list):
                        taken.append((place, answer))
                        has_written = True
                    place += 1
    finally:
        if has_written:
            print(f"\ndecided: {sum(len(each) for _, each in taken):,}; updating the outputs", file=sys.stderr)
            update_outputs(desk.home)


def _ask(desk: Desk, queue: str, item: Item) -> list[Decision] | str:
    """The decisions that were stored, or else the key that was given."""
    case, *others = desk.cases([item.address, *item.against])
    if case.standing:  # together with an earlier item, or by someone else
        return ""
    card = card_of(case, desk)
    print(f"\n{'─' * 20} {queue}: {printable(item.reason)}")
    for other in others:
        print_card(card_of(other, desk))
        print("\nAgainst that, to be judged:")
    print_card(card)
    while True:
        key, _, rest = input(_PROMPT).strip().partition(" ")
        if key in ("", "u", "q"):
            return key
        try:
            if order := _order(key, rest.strip(), card):
                return desk.decide_seen(item.address, card.seen, order)
            print(_MORE)
        except UsageError as error:
            print(printable(str(error)))


def _order(key: str, rest: str, card: Card) -> Order | None:
    is_link = card.fact_view == "mentions"
    scope: Scope = "everywhere" if key.endswith("!") else "document" if is_link else "fact"
    key = key.removesuffix("!")
    if key in _VERDICTS:
        return Order(_VERDICTS[key], note=rest, scope=scope)
    if key == "c":
        try:
            changes = read_changes(shlex.split(rest))
        except ValueError as error:
            raise UsageError(f"a quotation mark is not closed: {rest}") from error
        return Order("correct", changes, scope=scope if changes.keys() == {"concept_id"} else "fact")
    if key == "s" and card.suggested:
        return Order("correct", card.suggested, rest, scope)
    if is_link and key in map(str, range(1, len(card.candidates) + 1)):
        chosen = {"concept_id": card.candidates[int(key) - 1].concept_id}
        return Order("accept", note=rest, scope=scope) if key == "1" else Order("correct", chosen, rest, scope)
    return None
