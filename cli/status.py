from argparse import Namespace

from cli.pdf_gate import NEXT_STEPS
from cli.printing import counted, print_json, printable
from jobs.doctor.state import is_by_another_encoder
from jobs.status import status
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    found = status(home)
    if options.json:
        print_json(found)
        return 0
    print(f"home          {found.home}")
    if found.format_version is None:
        print("It is empty. Add records with: med run PATH")
        return 0
    print(f"format        {found.format_version}")
    print(f"documents     {counted(found.documents) or 'none'}")
    print(f"rows          {counted({view: count for view, count in found.rows.items() if count}) or 'none'}")
    print(f"pending       {counted({stage: count for stage, count in found.pending.items() if count}) or 'nothing'}")
    print(f"dead letters  {found.dead_letters:,}" + (f", {found.open_letters:,} open" if found.dead_letters else ""))
    for state, count in found.pdfs.items():
        print(f"PDFs          {count:,} {state}" + (f": {NEXT_STEPS[state]}" if state in NEXT_STEPS else ""))
    if found.saved_requests:
        print(f"kept current  {found.saved_requests:,} topics and requests; `med sources saved` lists them")
    for source, error in found.failed_fetches.items():
        print(printable(f"fetch failed  {source}: {error}"))
    if snapshot := found.snapshot:
        state = "current" if found.snapshot_is_current else "behind the lakehouse"
        print(f"snapshot      {state}; published {snapshot.published_at}")
        stale = ", by another encoder; `med run` embeds them again" if is_by_another_encoder(snapshot, home) else ""
        print(f"embedded      {snapshot.vectors:,} of {snapshot.chunks:,} chunks{stale}")
    else:
        print("snapshot      none; `med run` publishes one")
    return 0
