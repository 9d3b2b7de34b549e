"""A dossier as a page: its opening and its sections, in the order that they are read."""

from typing import NamedTuple

from briefing import phrases
from briefing.dossier import Dossier
from briefing.layout import Block, Fold, Heading, Section, note, say
from briefing.sections import (
    accounts,
    changes,
    coverage,
    cross_checks,
    devices,
    dosing,
    eligibility,
    evidence_map,
    guidelines,
    headlines,
    interview,
    pending,
    pico,
    plots,
    results,
    safety,
)

_TRIALS_LISTED = 8


class Page(NamedTuple):
    title: str
    subtitle: str
    opening: list[Block]
    sections: list[Section]
    closing: str


def lay_out(dossier: Dossier) -> Page:
    boxed = [label.name for label in dossier.safety.labels if label.boxed]
    names = phrases.listed([*boxed[:3], f"{len(boxed) - 3} more"] if len(boxed) > 3 else boxed)
    warned = f" A boxed warning stands in the {names}." if boxed else ""
    opening = [
        say(*coverage.summary(dossier.coverage), warned),
        *headlines.lay_out(dossier.headlines, dossier.trials, dossier.accounts),
    ]
    stance = [row for row in dossier.guidelines.recommendations[:1] if row["is_direct"]]
    opening += (guidelines.in_brief(row, dossier.guidelines) for row in stance)
    records = dossier.devices and devices.lay_out(dossier.devices)
    sections = [
        None if dossier.headlines else records,
        dossier.changes and changes.lay_out(dossier.changes),
        pico.lay_out(dossier.pico),
        _endpoints(dossier),
        safety.lay_out(dossier.safety),
        dosing.lay_out(dossier.dosing),
        eligibility.lay_out(dossier.eligibility),
        guidelines.lay_out(dossier.guidelines, dossier.topic),
        pending.lay_out_ongoing(dossier.pending),
        records if dossier.headlines else None,
        Section(
            "checks",
            "Cross-checks",
            [*cross_checks.lay_out(dossier.cross_checks), *pending.lay_out_unreported(dossier.pending)],
        ),
        evidence_map.lay_out(dossier.evidence_map),
        interview.lay_out(dossier.questions),
        coverage.lay_out(dossier.coverage, dossier.read_as, dossier.trials),
    ]
    narrower = phrases.listed(dossier.coverage.takes_in)
    reading = coverage.reading(dossier.read_as) + (f", which takes in {narrower}" if narrower else "")
    subtitle = f"Read as {reading}. Corpus of {dossier.published_at[:10]}. {dossier.notice}"
    return Page(dossier.topic, subtitle, opening, [section for section in sections if section], terms_of_use(dossier))


def terms_of_use(dossier: Dossier) -> str:
    quoted = {key.rpartition("@")[0] for key in dossier.passages}
    limited = sum(dossier.sources[doc_id].text_terms != "open" for doc_id in quoted)
    terms = f"{dossier.notice} Quotes stay under their sources' licences."
    if limited:
        sources = phrases.counted(limited, "source")
        terms += f" It quotes {sources} under non-commercial, restricted or unknown terms: check before passing it on."
    return terms


def _endpoints(dossier: Dossier) -> Section:
    blocks: list[Block] = plots.lay_out(dossier.plots)
    if trials := [results.lay_out(trial) for trial in dossier.trials]:
        rest = trials[_TRIALS_LISTED:]
        blocks += [Heading("Primary results, trial by trial"), *trials[:_TRIALS_LISTED]]
        blocks += [Fold(phrases.counted(len(rest), "smaller trial"), [*rest])] if rest else []
    if dossier.trials_not_shown:
        blocks.append(note(f"{phrases.counted(dossier.trials_not_shown, 'smaller trial')} with results: see Coverage."))
    if dossier.accounts:
        blocks += [
            Heading("Results in labels and papers"),
            note(
                "Rules extracted these, and some are wrong or lack their context: read the quote before you repeat one."
            ),
            *map(accounts.lay_out, dossier.accounts),
        ]
    if not (dossier.trials or dossier.accounts):
        blocks = [say(headlines.NO_RESULT)]
    return Section("endpoints", "Endpoints", blocks)
