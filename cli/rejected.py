from argparse import Namespace

from cli.printing import print_json, printable
from jobs.rejections import find_rejections
from lakehouse.sql import explained
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    with explained():
        found = find_rejections(home, options.since)
    if options.json:
        print_json(found)
    else:
        for each in found.latest:
            print(printable(f"{each.origin}, at {each.stage}: {each.reason}"))
        if unlisted := found.count - len(found.latest):
            print(f'And {unlisted:,} more: med sql "SELECT origin, stage, reason FROM dead_letters"')
        print(f"Rejected: {found.count:,}" if found.count else "Nothing was rejected.")
    return 1 if found.count else 0
