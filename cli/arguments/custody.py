from cli.arguments.commands import Commands
from cli.arguments.values import count


def declare(commands: Commands) -> None:
    purge = commands.add("purge", "remove documents and all that came from them; keep them out")
    purge.add_argument("doc_ids", nargs="*", metavar="DOC_ID", help="or the version_id of a dead letter that has none")
    purge.add_argument("--reason", metavar="TEXT", help="kept in the record of the purge")
    action = purge.add_mutually_exclusive_group()
    action.add_argument("--yes", action="store_true", help="do it; without this, show what would go")
    action.add_argument("--lift", action="store_true", help="let purged documents be stored again")
    action.add_argument("--resume", action="store_true", help="finish the purges that were cut short")
    action.add_argument("--list", action="store_true", help="show the record of purges")

    backup = commands.add("backup", "copy a consistent state of the home, while runs go on")
    backup.add_argument("place", metavar="PLACE", help="a folder or s3:// prefix; only what it lacks is copied")
    backup.add_argument("--keep", type=count, metavar="N", help="then delete all but its newest N backups")

    restore = commands.add("restore", "make an empty home from a backup")
    restore.add_argument("place", metavar="PLACE", help="as given to `med backup`")
    which = restore.add_mutually_exclusive_group()
    which.add_argument("--backup", metavar="NAME", help="not the newest, but this one")
    which.add_argument("--list", action="store_true", help="show the backups there, and restore nothing")

    rebuild = commands.add("rebuild", "make the compiled catalog, the snapshot and the graph again")
    rebuild.add_argument(
        "--only", action="append", default=[], choices=("catalog", "snapshot", "graph"), help="make just this part"
    )

    commands.add("runs", "list the runs that `med sql --as-of` can go back to")
