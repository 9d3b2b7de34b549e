from argparse import SUPPRESS, ArgumentParser

from cli.arguments.commands import Commands
from cli.arguments.values import count, port
from schemas.review import QUEUES

_VERDICTS = {
    "accept": "let facts stand as plain fact",
    "reject": "take facts out of all outputs",
    "keep": "leave facts as they are, flags and all, and take them out of the queues",
    "reopen": "withdraw the decisions on facts",
}


def declare(commands: Commands) -> None:
    review = commands.add("review", "judge doubtful links, flagged facts and conflicts in turn", json=False)
    _add_author(review)
    _add_queue(review)
    actions = Commands(review, "action", required=False)

    page = actions.add("page", "do the same in a browser on this machine", json=False)
    page.add_argument("--port", type=port, default=0, metavar="N", help="default: any that is free")
    _add_author(page)

    listing = actions.add("list", "show what waits in each queue, the most useful first")
    listing.add_argument("--limit", type=count, default=10, metavar="N", help="items of each queue (default 10)")
    _add_queue(listing)

    actions.add("show", "show a fact in its context, with its decisions").add_argument(
        "ids", nargs=1, metavar="ID", help="a fact's fact_id"
    )

    correct = actions.add("correct", "give a fact other values, which its source must print")
    correct.add_argument("ids", nargs=1, metavar="ID", help="a fact's fact_id")
    correct.add_argument("changes", nargs="+", metavar="COLUMN=VALUE", help="with no value, the column is emptied")
    _add_decision(correct)
    for verdict, summary in _VERDICTS.items():
        action = actions.add(verdict, summary)
        action.add_argument("ids", nargs="+", metavar="ID", help="a fact_id, or its first 8 or more characters")
        _add_decision(action)


def _add_decision(action: ArgumentParser) -> None:
    action.add_argument("--note", metavar="TEXT", help="why")
    action.add_argument(
        "--scope",
        choices=("fact", "document", "everywhere"),
        default="fact",
        help="of a mention: decide the same wording in its document too, or in all that are stored",
    )
    _add_author(action)


# These two may stand before or after the action, so neither parser may set a default over the other's value.
def _add_author(parser: ArgumentParser) -> None:
    parser.add_argument("--author", default=SUPPRESS, metavar="NAME", help="default: your login name")


def _add_queue(parser: ArgumentParser) -> None:
    parser.add_argument("--queue", choices=QUEUES, default=SUPPRESS, help="only this one")
