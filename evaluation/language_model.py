"""What the configured language model adds to the outcomes and arms of effects, against CTRO or Evidence Inference.

It is scored as the grammars are, on what they left empty. No reply is kept, so each run makes its calls again.
"""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from evaluation.effect_context import arms_are_right, labelled, outcome_is_right
from evaluation.effect_labels import Labels, Passage, read_passages
from evaluation.figures import Figure, share
from extraction.assisted import Known, inquiries
from extraction.assisted.concepts import Lookup
from extraction.assisted.passages import ModelReading, Refusal
from extraction.building.reading import read_text
from extraction.effects import effects
from inference.language_model.inquiries import Case, Inquirer, UnusableReplyError
from jobs.catalog import open_catalog
from jobs.chunk.packing import chunk_document
from ontology.catalog import Catalog
from schemas.assisted import Suggestion
from schemas.errors import UsageError
from schemas.facts import Effect
from schemas.home import Home

_ROLES = {"intervention", "comparator"}


def score(path: Path, home: Home) -> list[Figure]:
    settings = home.settings.language_model
    if not settings.server.url:
        raise UsageError("the task language_model needs a model; set language_model.server.url and .model")
    asked = list(_cases(read_passages(path), open_catalog(home)))
    inquirer = Inquirer(settings, settings.token_budget)
    inquirer.run(cases := [case for *_, case in asked])
    for case in cases:
        if case.failure and not isinstance(case.failure, UnusableReplyError):
            raise case.failure
    if inquirer.lacked:
        raise UsageError(f"language_model.token_budget ran out before all of {path} was scored; raise it")
    judged = [each for passage, rows, case in asked for each in _judged(passage, rows, case)]
    outcomes = [
        any(outcome_is_right(row, label) for label in labels) for row, labels, added in judged if "outcome" in added
    ]
    arms = [any(arms_are_right(row, label) for label in labels) for row, labels, added in judged if added & _ROLES]
    refused = [
        any(isinstance(row, Refusal) for row in case.rows) for case in cases if case.inquiries and not case.failure
    ]
    return [
        share("suggested outcome right", sum(outcomes), len(outcomes)),
        share("outcome attached", sum(bool(row.outcome) for row, *_ in judged), len(judged)),
        share("suggested arms right", sum(arms), len(arms)),
        share("arms attached", sum(len(row.arms) == 2 for row, *_ in judged), len(judged)),
        share("passages with a refused claim", sum(refused), len(refused)),
    ]


def _cases(passages: list[Passage], catalog: Catalog) -> Iterator[tuple[Passage, list[Effect], Case]]:
    for passage in passages:
        read = read_text(passage.text, catalog)
        rows = list(effects(read))
        with_labels = {row.fact_id for row, _ in labelled(passage, rows)}
        known = Known(effects=[row for row in rows if row.fact_id in with_labels])
        reading, chunks = ModelReading(read.document, read.blocks), chunk_document(read.document, read.blocks)
        yield passage, rows, Case(list(inquiries(reading, chunks, known, Lookup(catalog, ()), ["effect_context"])))


def _judged(passage: Passage, rows: list[Effect], case: Case) -> Iterator[tuple[Effect, list[Labels], set[str]]]:
    """Each labelled effect as it would be if its suggestion were taken, and the columns that this adds."""
    suggestions = (row for row in ([] if case.failure else case.rows) if isinstance(row, Suggestion))
    changes = {row.fact_id: msgspec.json.decode(row.changes) for row in suggestions}
    changed = [msgspec.structs.replace(row, **changes.get(row.fact_id, {})) for row in rows]
    return ((row, labels, set(changes.get(row.fact_id, ()))) for row, labels in labelled(passage, changed))
