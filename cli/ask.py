import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby

from cli.printing import print_json, printable, warn
from retrieval.access import owner_access
from retrieval.answers import AnswerRequest, answer
from retrieval.answers.reply import Answer, Interpretation
from retrieval.opening import open_snapshot
from schemas.documents import is_registry_record
from schemas.home import Home

_WIDEST = 110
_LONGEST_ASIDE = 160  # characters
_INDENT = "   "


def main(home: Home, options: Namespace) -> int:
    request = AnswerRequest(" ".join(options.question), options.top_k)
    reply = answer(open_snapshot(home), home.settings, request, owner_access(home.settings.licences.held))
    if options.json:
        print_json(reply)
        return 0
    for word, name in reply.interpretation.corrections.items():
        print(f"Taking “{word}” for {name}.\n")
    if not reply.answers:
        print(_wrapped(f"No answer. {reply.reason}"))
    for _, answers in groupby(enumerate(reply.answers, 1), lambda numbered: numbered[1].doc_id):
        shown: list[str] = []
        for place, (number, found) in enumerate(answers):
            if not place:
                print(
                    _wrapped(" · ".join(str(part) for part in (found.title, found.year, found.doc_id) if part)),
                    end="\n\n",
                )
            words, above, below = _parts(found)
            print(*_lines(number, found, words, above * (above != shown), below), sep="\n", end="\n\n")
            shown = above
    if read_as := _read_as(reply.interpretation):
        print(_wrapped(f"Read as: {read_as}"))
    for warning in reply.warnings:
        warn(warning)
    return 0


def _lines(number: int, found: Answer, words: str, above: list[str], below: list[str]) -> Iterator[str]:
    """The answer stands out; what frames it is above, unless just shown; cautions and the place are below."""
    yield from (_styled(_wrapped(line, _INDENT), "2") for line in above)
    yield _styled(_wrapped(words, _INDENT, f"{number}."), "1")
    yield from (_wrapped(line, _INDENT) for line in below)
    yield from (_wrapped(f"Note: {note}", _INDENT) for note in found.notes)
    section = found.path.partition(":")[0] if found.outcome else found.path
    page = f"page {found.page} · " if found.page else ""
    yield _styled(
        _wrapped(f"[{section or 'Text'} · {page}characters {found.start_char}–{found.end_char}]", _INDENT), "2"
    )


def _parts(found: Answer) -> tuple[str, list[str], list[str]]:
    words, above, below = found.quote, list[str](), list[str]()
    for part in found.context:
        if part.role in ("item", "footnote"):
            below.append(f"• {part.quote}" if part.role == "item" else part.quote)
        else:
            above += part.quote.split("\n")
    if outcome := found.outcome:
        names = {f"{outcome.type or ''} outcome".strip().capitalize(): outcome.name}
        names["Analysis"] = textwrap.shorten(outcome.analysis or "", _LONGEST_ASIDE, placeholder=" …")
        above[:0] = (f"{kind}: {name}" for kind, name in names.items() if name)
        below += (f"{kind}: {said}" for kind, said in (("In", found.population), ("Over", outcome.time_frame)) if said)
    if found.effect:
        from briefing.phrases import comparison, estimate

        (row,) = found.facts
        result = f"{estimate(row)}: {comparison(row)}" if row["arms"] else estimate(row)
        if is_registry_record(found.doc_id):  # whose quote says the same at length
            return result, above, below
        below.insert(0, f"As extracted: {result}")
    return words, above, below


def _read_as(read: Interpretation) -> str:
    parts = {"drug": read.drugs, "trial": read.trials, "about": read.topics, "words": read.terms}
    return "; ".join(f"{name} {', '.join(dict.fromkeys(values))}" for name, values in parts.items() if values)


def _wrapped(text: str, indent: str = "", mark: str = "") -> str:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    opening = f"{mark} ".ljust(len(indent)) if mark else indent
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=opening,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _styled(text: str, code: str) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if sys.stdout.isatty() else text
