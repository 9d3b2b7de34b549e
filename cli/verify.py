from argparse import Namespace

from cli.printing import counted, print_json, printable
from jobs.verify import verify
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    result = verify(home, options.only)
    if options.json:
        print_json(result)
    else:
        print(f"Checked: {counted(result.checked) or 'nothing'}")
        for problem in result.problems:
            print(printable(problem))
        passed = "Every quote is exact." if not options.only or "lakehouse" in options.only else "Nothing differs."
        print(passed if result.ok else f"Problems: {result.problem_count:,}")
    return 0 if result.ok else 1
