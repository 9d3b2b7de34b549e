"""The questions that warnings, adverse events and exclusions raise."""

import re
from collections.abc import Iterator

from briefing import phrases
from briefing.citations import Statement
from briefing.dossier import Dossier
from briefing.grouping import firsts, grouped
from briefing.questions.asking import Candidate, ask, quoted
from briefing.scope import Scope
from briefing.sources.literature import label_part

_CERTAIN = 6.0  # standard errors between arms
_TRIALS = 8
_LABELS = 2
# A hazard's name is in title case, and its text follows with no stop.
_HAZARD = re.compile(
    r"[\d. ]*((?:(?:[A-Z][a-z][\w/'’-]*,?|and|of|in|with|to|or) ){0,9}[A-Z][a-z][\w/'’-]*)(?= [A-Z]|$)"
)
_SAYINGS = {
    "provisional": ("indications", re.compile(r"accelerated approval")),
    "unstudied": ("populations", re.compile(r"(?:safety|effectiveness)[^.]{0,160} not been established")),
}


def of_warnings(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    for label in dossier.safety.labels:
        if label.boxed:
            yield ask("boxed", [quoted(label.boxed[0])], label=label.name)
    for rank, label in enumerate(dossier.safety.labels[:_LABELS], 1):
        for row in label.warnings[:3]:
            yield ask("warning", [quoted(row)], 1 / rank, label=label.name, warning=_hazard(row["quote"]))
        for cause, (part, cue) in _SAYINGS.items():
            yield ask(cause, map(quoted, list(_sentences(scope, label.doc_id, part, cue))[:2]), label=label.name)


def of_events(dossier: Dossier) -> Iterator[Candidate]:
    tables = dossier.safety.trials[:_TRIALS]
    uneven = [(table, row) for table in tables for row in table.rows if row.selection == "more"]
    for same_term in grouped(uneven, lambda each: each[1].term.casefold()).values():
        own = firsts(same_term, lambda each: each[0].doc_id)[:3]
        cited = [
            quoted(cell, f"{phrases.affected(cell)} with {cell['arm']} · {row.term} ({row.kind})")
            for table, row in own
            for cell in (max((row.cells[at] for at in table.treated), key=_share), row.cells[-1])
            if cell
        ]
        share = min(sum(row.unevenness for _, row in own) / _CERTAIN + 0.3, 1)
        yield ask("uneven", cited, share, term=own[0][1].term, trials=phrases.listed([table.name for table, _ in own]))


def of_exclusions(dossier: Dossier) -> Iterator[Candidate]:
    found = dossier.eligibility

    def trials(some: int) -> str:
        return f"{some} of {found.trials} trials" if found.trials > 1 else "the only trial"

    for limit in [limit for limit in found.limits if limit.kind == "exclusion"][:3]:
        rows = (each.examples[0] for each in limit.variants[:3])
        cited = (quoted(row, f"excluded {row['subject']} {row['limit_text']}") for row in rows)
        share = (1 + limit.trials / found.trials) / 2
        yield ask("limit", cited, share, subject=limit.subject, trials=trials(limit.trials))
    for each in found.exclusions[:4]:
        cited = (quoted(row) for row in each.examples[:2])
        share = (1 + each.sources / found.trials) / 2
        yield ask("exclusion", cited, share, condition=each.name, trials=trials(each.sources))


def _hazard(warning: str) -> str:
    if not (found := _HAZARD.match(warning)):
        return phrases.opening(warning, 70)
    return f"{found[1]} …" if found.end() < len(warning) else found[1]


def _sentences(scope: Scope, doc_id: str, part: str, cue: re.Pattern[str]) -> Iterator[Statement]:
    for block in label_part(scope.cite, doc_id, part):
        if cue.search(scope.cite.block(block)["quote"]):
            yield from [sentence for sentence in scope.cite.sentences(block) if cue.search(sentence["quote"])][:1]


def _share(cell: Statement | None) -> float:
    return float((cell["affected"] or 0) / cell["at_risk"]) if cell and cell["at_risk"] else -1
