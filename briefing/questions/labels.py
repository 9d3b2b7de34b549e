"""The questions that a label's own words raise."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from briefing.citations import Citations, Statement
from briefing.dossier import Dossier
from briefing.outcome_kinds import DATA
from briefing.phrases import excerpt
from briefing.questions.asking import Candidate, ask, quoted
from briefing.scope import Scope
from briefing.sources.literature import label_part
from ontology.word_lists import rows

_LABELS = 2
_HAZARDS = 3
_NAME_WORDS = 12
_NO_HAZARD = re.compile(r"REMS|Program|Monitoring|Laboratory Test|General")
_NUMBERED = re.compile(r"\d+\.\d+ ?(?=[A-Z])")


def of_labels(scope: Scope, dossier: Dossier) -> Iterator[Candidate]:
    # Where the topic is a condition, one product's small print is beside the point.
    share = 1 if scope.topic.treatments else 0.5
    for label in dossier.safety.labels:
        if label.boxed:
            yield ask("boxed", map(quoted, label.boxed[:2]), share, label=label.name)
    for rank, label in enumerate(dossier.safety.labels[: _LABELS if scope.topic.treatments else 0], 1):
        for name, warning in islice(_hazards(scope.cite, label.doc_id), _HAZARDS):
            yield ask("warning", [quoted(warning)], 1 / rank, label=label.name, warning=name)
        for cause, part, cue in _sayings():
            yield ask(cause, islice(_saying(scope.cite, label.doc_id, part, cue), 2), 1 / rank, label=label.name)


def _hazards(cite: Citations, doc_id: str) -> Iterator[tuple[str, Statement]]:
    for block in label_part(cite, doc_id, "warnings"):
        warning = cite.block(block)
        if block["block_type"] != "table" and (number := _NUMBERED.match(warning["quote"])):
            said = warning["quote"][number.end() :]
            name = said if block["block_type"] == "heading" else _name(said, cite.text(doc_id))
            if name and not _NO_HAZARD.search(name):
                yield name, warning


def _name(warning: str, label: str) -> str | None:
    """openFDA runs a heading into its text. The label's summary and its list of reactions give the name alone."""
    words = warning.split(maxsplit=_NAME_WORDS)[:_NAME_WORDS]
    openings = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    named = (name for name in openings if name[-1].isalnum() and ":" not in name and "[" not in name)
    return next((name for name in named if _stands_alone(name, label)), None)


def _stands_alone(name: str, label: str) -> bool:
    places = re.finditer(rf"{re.escape(name)} ?(?::|\[ ?see Warnings|\( ?5\.\d)", label)
    return any(not _NUMBERED.search(label, found.start() - 6, found.start() + 1) for found in places)


def _saying(cite: Citations, doc_id: str, part: str, cue: re.Pattern[str]) -> Iterator[Statement | None]:
    for block in label_part(cite, doc_id, part):
        if block["block_type"] not in ("table", "heading") and cue.search(cite.block(block)["quote"]):
            for sentence in cite.sentences(block):
                if found := cue.search(sentence["quote"]):
                    yield quoted(sentence, excerpt(sentence["quote"], *found.span(), 260))
                    break


@cache
def _sayings() -> list[tuple[str, str, re.Pattern[str]]]:
    return [(cause, part, re.compile(cue)) for cause, part, cue in rows("label_sayings.tsv", DATA)]
