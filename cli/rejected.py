from argparse import Namespace

from cli.printing import print_json, printable, warn
from jobs.letters.listing import Choice, Letter, dismiss, list_letters
from lakehouse.store import Lakehouse
from schemas.errors import MedkgError
from schemas.home import Home
from schemas.pdfs import READ_STAGE, RELEASE_STAGE

_TAKEN_UP_BY = {READ_STAGE: "`med pdf-text-run` or `med mineru-run`", RELEASE_STAGE: "`med postpdf-start`"}


def main(home: Home, options: Namespace) -> int:
    action = {"explain": _explain, "retry": _retry, "dismiss": _dismiss}.get(options.action, _list)
    return action(home, options, Choice(options.ids, options.stage, options.since, options.open))


def _list(home: Home, options: Namespace, choice: Choice) -> int:
    found = list_letters(Lakehouse(home.lakehouse_uri), choice, options.limit)
    if options.json:
        print_json(found)
    elif not found.count:
        print("No dead letter is open." if options.open else "Nothing was rejected.")
    else:
        print("\n".join(map(_line, found.latest)))
        if unlisted := found.count - len(found.latest):
            print(f'And {unlisted:,} more: med sql "SELECT origin, stage, reason FROM dead_letters"')
        print(f"Open: {found.open:,}" + (". See `med rejected explain ID` and `med rejected retry`" * bool(found.open)))
        print(f"Rejected: {found.count:,}")
    return 1 if found.count else 0


def _explain(home: Home, options: Namespace, _: Choice) -> int:
    from jobs.letters.explaining import explain

    found, content = explain(Lakehouse(home.lakehouse_uri), options.id)
    letter, latest = found.letter, found.tries[-1]
    if options.save:
        if not content:
            raise MedkgError(f"no bytes of {printable(letter.origin)} are kept: it was empty, unreadable or too large")
        with options.save.open("xb") as file:
            file.write(content)
    if options.json:
        print_json(found)
        return 0
    lines = {
        "letter": f"{letter.letter_id}, {letter.state}",
        "origin": letter.origin,
        "document": letter.doc_id,
        "failed": f"at {letter.stage}, {letter.finished_at:%Y-%m-%d %H:%M} UTC, try {len(found.tries)}",
        "by": f"{latest.software}: {latest.recipe}",
        "reason": letter.reason,
        "missing": found.missing,
        "kept": content and f"{len(content):,} bytes; --save FILE writes them",
        "next": found.next_step,
    }
    print("\n".join(f"{name:<9} {printable(str(value))}" for name, value in lines.items() if value))
    return 0


def _retry(home: Home, options: Namespace, choice: Choice) -> int:
    from jobs.letters.retrying import retry

    result = retry(home, choice, options.skip, options.queue_only)
    if options.json:
        print_json(result)
    elif not result.tried:
        print("No dead letter is open.")
    else:
        for letter in result.open[: options.limit]:
            print(_line(letter))
        for stage, count in result.queued.items():
            print(f"Queued at {stage}: {count:,}, for {_TAKEN_UP_BY.get(stage, 'the next run')}")
        print(f"Tried: {result.tried:,}. Still open: {len(result.open):,}")
    for error in result.errors:
        warn(error)
    return 1 if result.open or result.errors else 0


def _dismiss(home: Home, options: Namespace, choice: Choice) -> int:
    count = dismiss(Lakehouse(home.lakehouse_uri), choice)
    if options.json:
        print_json({"dismissed": count})
    else:
        print(f"Dismissed: {count:,}")
    return 0


def _line(letter: Letter) -> str:
    return printable(f"{letter.origin}, at {letter.stage}: {letter.reason} [{letter.letter_id}, {letter.state}]")
