from argparse import Namespace

from cli.printing import print_json, printable
from jobs.backup.taking import back_up
from schemas.home import Home
from schemas.settings import MEGABYTE


def main(home: Home, options: Namespace) -> int:
    made = back_up(home, options.place, options.keep)
    if options.json:
        print_json(made)
        return 0
    sizes = f"{made.bytes / MEGABYTE:,.1f} MB, of which {made.bytes_copied / MEGABYTE:,.1f} MB were new"
    print(printable(f"Backup {made.name} in {made.location}: {made.documents:,} documents, {sizes}"))
    if made.removed:
        print(f"Deleted: {', '.join(made.removed)}")
    if made.holding_purged:
        print(f"From before a purge, and holding its text: {', '.join(made.holding_purged)}")
    return 0
