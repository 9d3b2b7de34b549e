import sys
from argparse import Namespace

from cli.printing import counted, print_json, printable, warn
from jobs.purge.finding import Finding
from jobs.purge.steps import PurgeReport, lift, preview, purge
from lakehouse.purges import read_purges
from lakehouse.store import Lakehouse
from schemas.errors import UsageError
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    doc_ids = list(dict.fromkeys(options.doc_ids))
    if bool(doc_ids) == (options.list or options.resume):
        raise UsageError("--list and --resume take no DOC_ID" if doc_ids else "name a DOC_ID, as in ctgov:NCT03036124")
    if options.list:
        _list(home, options.json)
        return 0
    if options.lift:
        untold = lift(home, doc_ids)
        lines = (printable(f"{doc_id} may be stored again.") for doc_id in doc_ids)
        print_json({"lifted": doc_ids}) if options.json else print("\n".join(lines))
    else:
        report = purge(home, doc_ids, options.reason) if options.yes or options.resume else preview(home, doc_ids)
        print_json(report) if options.json else _describe(report)
        if not report.done:
            sys.stdout.flush()
            raise UsageError("nothing was removed; add --yes to purge, which cannot be undone")
        untold = report.backups_not_told
    for failure in untold:
        warn(f"not recorded beside the backups in {failure}; run `med backup` there")
    return 0


def _describe(report: PurgeReport) -> None:
    lines = [line for found in report.documents for line in _lines(found, report.done)] or ["No purge is unfinished."]
    lines += [f"Cleared from {place}" for place in report.projections]
    lines += [
        f"Earlier backups in {place} still hold purged text; delete them, or run: med backup {place} --keep 1"
        for place in report.backups
    ]
    print("\n".join(map(printable, lines)))


def _lines(found: Finding, done: bool) -> list[str]:
    held = found.purge
    if not held.rows:
        return [f"{held.doc_id} is purged." if held.finished_at else f"The purge of {held.doc_id} is unfinished."]
    # What is printed after a purge may be logged, so it has no title.
    lines = [f"Purged {held.doc_id}" if done else f"Would purge {held.doc_id}  {found.title or ''}".rstrip()]
    lines += [f"  stored records: {len(held.version_ids):,}", f"  rows: {counted(held.rows)}"]
    lines += [f"  rejected input, with all else that it holds: {origin}" for origin in found.rejected_inputs]
    if found.same_work:
        lines += [f"  The same work stays in {', '.join(found.same_work)}; purge those too if its text must go."]
    return lines


def _list(home: Home, as_json: bool) -> None:
    purges = read_purges(Lakehouse(home.lakehouse_uri).storage)
    if as_json:
        print_json(purges)
        return
    for each in purges:
        state = "lifted" if each.lifted_at else "purged" if each.finished_at else "unfinished"
        print(
            printable(f"{each.requested_at:%Y-%m-%d %H:%M}  {state:<10}  {each.doc_id}  {each.reason or ''}").rstrip()
        )
    if not purges:
        print("Nothing has been purged.")
