"""One batch's inquiries, and the cache of their replies."""

import time
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial

from extraction.assisted import Known, by_kind, inquiries
from extraction.assisted.concepts import Lookup
from extraction.assisted.passages import ModelReading, Refusal
from extraction.gates import check_quotes
from inference.language_model.client import Reply, Request
from inference.language_model.inquiries import Case, Inquirer
from inference.server import ServerError
from jobs.catalog import open_catalog
from jobs.extract import stored_reading
from jobs.stage import Batch
from lakehouse.ledger import Outcome, Rows, Version
from lakehouse.tables import to_arrow
from schemas.assisted import ModelCall
from schemas.documents import Chunk, Document
from schemas.eligibility import Criterion, Threshold
from schemas.errors import BadInputError
from schemas.facts import Effect
from schemas.links import MentionRow

_SAVE_EVERY = 60  # seconds: the most calls that a killed run loses


class _Cache:
    """A document's replies, from any of its versions. No other document's, so that a purge can remove them all."""

    def __init__(self, batch: Batch) -> None:
        self._lake, self._model = batch.lake, str(batch.home.settings.language_model.model)
        self._new: list[ModelCall] = []
        self._saved_at = time.monotonic()
        self.replies: dict[str, dict[str, str]] = defaultdict(dict)
        doc_ids = [str(version.doc_id) for version in batch.versions]
        with self._lake.explained(ModelCall, "read"):
            for call in self._lake.scan(ModelCall, doc_id=doc_ids, model=[self._model]).to_table().to_pylist():
                self.replies[call["doc_id"]][call["call_id"]] = call["reply"]

    def keep(self, version: Version, request: Request, reply: Reply) -> None:
        call = ModelCall(
            call_id=request.call_id,
            doc_id=str(version.doc_id),
            version_id=version.version_id,
            prompt=request.question.prompt,
            model=self._model,
            reply=reply.text,
            tokens=reply.tokens,
            called_at=datetime.now(UTC),
        )
        self._new.append(call)
        if time.monotonic() - self._saved_at > _SAVE_EVERY:
            self.save()

    def save(self) -> None:
        new, self._new, self._saved_at = self._new, [], time.monotonic()
        if new:
            self._lake.append(ModelCall, to_arrow(ModelCall, new))


def assist_batch(inquirer: Inquirer, batch: Batch) -> list[Outcome]:
    """A document that the budget did not cover has no outcome, and so stays pending."""
    stored, settings, cache = batch.stored, batch.home.settings, _Cache(batch)
    lookup = Lookup(open_catalog(batch.home), settings.licences.held)
    cases: dict[str, Case] = {}

    def prepare(version: Version) -> Rows:
        known = Known(
            stored.all(Effect, version),
            stored.all(Criterion, version),
            stored.all(Threshold, version),
            stored.all(MentionRow, version),
        )
        reading, chunks = stored_reading(stored, version, ModelReading), stored.all(Chunk, version)
        found = list(inquiries(reading, chunks, known, lookup, settings.language_model.tasks))
        cases[version.version_id] = Case(found, cache.replies[str(version.doc_id)], partial(cache.keep, version))
        return {}

    def collect(version: Version) -> Rows:
        case = cases.get(version.version_id) or Case([])
        if isinstance(case.failure, ServerError):
            raise BadInputError(f"stored without the language model's help: {case.failure}")
        if case.failure:
            raise case.failure
        if not case.is_finished:
            unfinished.add(version.version_id)
            return {}
        check_quotes(rows := case.rows, stored.one(Document, version).text)
        inquirer.counts.update(f"{row.what} refused" for row in rows if isinstance(row, Refusal))
        return by_kind(row for row in rows if not isinstance(row, Refusal))

    unfinished: set[str] = set()
    prepared = batch.each(prepare)
    try:
        inquirer.run(cases.values())
    finally:
        cache.save()
    return [
        before if before.failure else after
        for before, after in zip(prepared, batch.each(collect), strict=True)
        if after.version.version_id not in unfinished
    ]
