from argparse import Namespace

from cli.printing import counted, print_json
from jobs.rebuild import rebuild
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    made = rebuild(home, options.only)
    if options.json:
        print_json(made)
    else:
        print("\n".join(f"{part:<9} {counted(counts)}" for part, counts in made.items()))
    return 0
