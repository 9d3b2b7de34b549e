from argparse import Namespace

from msgspec import structs

from cli.printing import print_json
from lakehouse.history import list_runs
from lakehouse.retention import history_start
from lakehouse.store import Lakehouse
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    lake = Lakehouse(home.lakehouse_uri)
    start = history_start(lake)
    runs = [(number, run) for number, run in enumerate(list_runs(lake), 1) if not start or run.finished_at >= start]
    if options.json:
        print_json([{"run": number, **structs.asdict(run)} for number, run in runs])
    elif runs:
        print(f"{'run':>5}  {'finished (UTC)':<19}  {'records':>11}  {'results':>11}  command")
        for number, run in runs:
            counts = f"{run.records:>11,}  {run.results:>11,}"
            print(f"{number:>5}  {run.finished_at:%Y-%m-%d %H:%M:%S}  {counts}  {run.command}")
    else:
        print("No run is recorded in the history that is kept; `med sql --as-of` also takes a time.")
    return 0
