from pathlib import Path

from cli.arguments.commands import Commands
from cli.arguments.values import count
from ontology.vocabularies import KINDS


def declare(commands: Commands) -> None:
    actions = Commands(
        commands.add("catalog", "load, update and look into the catalog of concepts", json=False), "action"
    )
    load = actions.add("load", "add a vocabulary, or a newer release of one")
    load.add_argument("kind", choices=KINDS, metavar="KIND", help=", ".join(KINDS))
    load.add_argument("path", type=Path, metavar="PATH", help="the publisher's file, folder or archive")
    actions.add("unload", "take a vocabulary out again").add_argument(
        "name", metavar="KIND_OR_PATH", help="as `med catalog list` shows it"
    )
    update = actions.add("update", "refresh the fetched vocabularies, and add the names that the stored records state")
    network = update.add_mutually_exclusive_group()
    network.add_argument(
        "--fetch", nargs="*", metavar="NAME", help="fetch these open vocabularies, or all, from now on"
    )
    network.add_argument("--offline", action="store_true", help="fetch nothing this time")
    actions.add("list", "show the release and what was loaded")
    concepts = actions.add("search", "find concepts by name or code")
    concepts.add_argument("query", nargs="+", metavar="QUERY", help="a name, part of one, or a code")
    concepts.add_argument("-k", "--top-k", type=count, default=10, metavar="N", help="how many (default 10)")
    actions.add("show", "show one concept").add_argument(
        "concept", nargs="+", metavar="CODE_OR_NAME", help="such as MONDO:0005252"
    )
