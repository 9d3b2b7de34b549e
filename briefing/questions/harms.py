"""The questions that adverse events and exclusions raise."""

from collections.abc import Iterator

from briefing import phrases
from briefing.citations import Statement
from briefing.dossier import Dossier
from briefing.grouping import firsts, grouped
from briefing.questions.asking import Candidate, ask, quoted
from briefing.sections.exclusions import USUAL

_CERTAIN = 6.0  # standard errors between arms
_TRIALS = 8
_COMMON = 0.15  # of the trials


def of_events(dossier: Dossier) -> Iterator[Candidate]:
    tables = [table for table in dossier.safety.trials[:_TRIALS] if not table.is_combination]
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
        arms = (max((row.cells[at] for at in table.treated), key=_share) for table, row in own)
        where = [f"{phrases.opening(cell['arm'], 50)} in {cell['source_name']}" for cell in arms if cell]
        yield ask("uneven", cited, share, term=own[0][1].term, trials=phrases.listed(where))


def of_exclusions(dossier: Dossier) -> Iterator[Candidate]:
    found = dossier.eligibility

    def trials(some: int) -> str:
        return f"{some} of {found.trials} trials" if found.trials > 1 else "the only trial"

    # What one trial of many excludes is no gap in the evidence.
    fewest = 1 if found.trials == 1 else max(2, found.trials * _COMMON)
    for limit in [limit for limit in found.limits if limit.kind == "exclusion" and limit.trials >= fewest][:3]:
        rows = (each.examples[0] for each in limit.variants[:3])
        cited = (quoted(row, f"excluded {row['subject']} {row['limit_text']}") for row in rows)
        share = (1 + limit.trials / found.trials) / 2
        yield ask("limit", cited, share, subject=limit.subject, trials=trials(limit.trials))
    for each in [each for each in found.exclusions if each.sources >= fewest][:4]:
        cited = (quoted(row, row["excerpt"]) for row in each.examples[:2])
        share = (1 + each.sources / found.trials) / (5 if each.name in USUAL else 2)
        yield ask("exclusion", cited, share, condition=each.name, trials=trials(each.sources))


def _share(cell: Statement | None) -> float:
    return float((cell["affected"] or 0) / cell["at_risk"]) if cell and cell["at_risk"] else -1
