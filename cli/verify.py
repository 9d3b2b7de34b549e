from argparse import Namespace

from cli.printing import counted, print_json, printable
from jobs.verify import verify
from lakehouse.sql import explained
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    with explained():
        result = verify(home)
    if options.json:
        print_json(result)
    else:
        print(f"Checked: {counted(result.checked)}")
        for problem in result.problems:
            print(printable(problem))
        print("Every quote is exact." if result.ok else f"Problems: {result.problem_count:,}")
    return 0 if result.ok else 1
