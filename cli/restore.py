from argparse import Namespace
from functools import partial

from cli.printing import print_json, printable
from jobs.backup.restoring import restore
from jobs.backup.sets import BackupSet, missed_purges
from lakehouse.purges import read_purges
from schemas.home import Home, find_home


def main(home: Home, options: Namespace) -> int:
    if options.list:
        _list(BackupSet(options.place), options.json)
        return 0
    reopen = partial(find_home, home.location, getattr(options, "config", None))
    made = restore(home, options.place, options.backup, reopen)
    if options.json:
        print_json(made)
        return 0
    print(printable(f"Restored {made.name}, a backup of {made.documents:,} documents, to {made.home}"))
    if made.purged_again:
        print(printable(f"Purged since that backup, and so purged again: {', '.join(made.purged_again)}"))
    return 0


def _list(place: BackupSet, as_json: bool) -> None:
    purges = read_purges(place.storage)
    rows = [
        {
            "name": each.name,
            "taken_at": each.taken_at,
            "documents": each.documents,
            "later_purges": len(missed_purges(each, purges)),
        }
        for each in place.backups()
    ]
    if as_json:
        print_json(rows)
        return
    for row in rows:
        print(f"{row['name']}  {row['documents']:>11,} documents" + ("  before a purge" if row["later_purges"] else ""))
    if not rows:
        print(printable(f"{place.location} holds no backup."))
