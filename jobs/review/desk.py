"""Taking decisions: each is checked against its document, and then appended."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import TypedDict

import msgspec
from msgspec import structs

from jobs.catalog import open_catalog
from jobs.review.cases import Case, Order
from jobs.review.corrections import settled
from jobs.review.documents import Source, live_versions, read_sources
from jobs.review.finding import Address
from jobs.review.matching import lookalikes, rulings
from jobs.review.stage import decisions_on
from lakehouse.ledger import new_attempt_id
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import FACT_VIEWS, TABLES, to_arrow
from lakehouse.turns import writing
from ontology.catalog import Catalog
from schemas.errors import MedkgError, UsageError
from schemas.facts import Fact
from schemas.home import Home
from schemas.links import MentionRow
from schemas.review import Decision, Verdict

LONGEST_TEXT = 2000  # characters of a note, a name or a corrected value
_DOCUMENTS_AT_ONCE = 200
_SAME_WORDING = """
    SELECT DISTINCT doc_id FROM mentions
    WHERE lower(quote) = lower(?) AND concept_id IS NOT DISTINCT FROM ? AND candidates = ?::VARCHAR[] ORDER BY doc_id
"""


class Desk:
    """One reviewer's. Not for several threads at once."""

    def __init__(self, home: Home, author: str) -> None:
        self.home, self._author = home, author.strip()
        self.lake = Lakehouse(home.lakehouse_uri)
        if not self.lake.exists:
            raise MedkgError(
                f"{home.location} holds nothing to review; name the home with --home, or run `med run PATH`"
            )
        self._recent: dict[str, Source] = {}

    @cached_property
    def catalog(self) -> Catalog:
        return open_catalog(self.home)

    def cases(self, addresses: Sequence[Address]) -> list[Case]:
        doc_ids = {address.doc_id for address in addresses}
        sources, decisions = self._sources(sorted(doc_ids)), decisions_on(self.lake, doc_ids)
        ruled = {doc_id: rulings(source, decisions[doc_id]) for doc_id, source in sources.items()}
        found = []
        for view, fact_id, doc_id in addresses:
            facts = sources[doc_id].extracted(FACT_VIEWS[view]) if doc_id in sources and view in FACT_VIEWS else ()
            if not (fact := next((fact for fact in facts if fact.fact_id == fact_id), None)):
                raise UsageError(f"{doc_id} has changed, and no longer has the fact {fact_id}; open the queue again")
            found.append(Case(sources[doc_id], fact, ruled[doc_id], decisions[doc_id]))
        return found

    def decide(self, cases: Sequence[Case], order: Order) -> list[Decision]:
        """All are stored, or none."""
        if (order.verdict == "correct") != bool(order.changes):
            raise UsageError("a correction, and only a correction, names columns and their new values")
        if any(len(text) > LONGEST_TEXT for text in (order.note or "", *order.changes.values())):
            raise UsageError(f"a note or a value may have {LONGEST_TEXT:,} characters at most")
        decided = {
            each.fact.fact_id: self._decision(each, order) for case in cases for each in self._within(order, case)
        }
        return self._append(list(decided.values()))

    def decide_seen(self, address: Address, seen: str, order: Order) -> list[Decision]:
        with writing(self.home.location):
            (case,) = self.cases([address])
            if case.seen != seen:
                raise UsageError("this fact, its source or the decision on it changed after it was shown; look again")
            return self.decide([case], order)

    def undo(self, taken: Sequence[Decision]) -> list[Decision]:
        """Each fact goes back to the decision before, or to none."""
        with writing(self.home.location):
            return self._append(self._restored(taken))

    def _restored(self, taken: Sequence[Decision]) -> list[Decision]:
        restored = []
        addresses = [Address(each.fact_view, each.fact_id, each.doc_id) for each in taken]
        for decision, case in zip(taken, self.cases(addresses), strict=True):
            earlier = (each for each in case.decisions if each.decision_id < decision.decision_id)
            if before := rulings(case.source, earlier).get(decision.fact_id):
                note = f"Restores the decision of {before.decision.author}. {before.decision.note or ''}".strip()
                restored.append(structs.replace(before.decision, **self._signature(), note=note))
            else:
                restored.append(
                    structs.replace(decision, **self._signature(), verdict="reopen", changes="{}", note=None)
                )
        return restored

    def judged(self, case: Case, order: Order) -> tuple[Verdict, Fact, dict[str, str]]:
        """The verdict, the row that it is about and all the changes to it. Raises if it could not stand."""
        if order.verdict not in ("accept", "correct"):
            return order.verdict, case.fact, {}
        # The reviewer is looking at the row as an earlier decision left it.
        earlier = case.standing if case.standing and case.standing.decision.verdict in ("accept", "correct") else None
        fact, changes = (earlier.judged, earlier.changes) if earlier else (case.fact, {})
        changes |= order.changes
        if isinstance(fact, MentionRow) and "concept_id" not in changes:
            changes["concept_id"] = fact.concept_id or next(iter(fact.candidates), "")
        settled(case.fact, fact, changes, case.source, self.catalog)
        return "correct" if earlier and earlier.decision.verdict == "correct" else order.verdict, fact, changes

    def _decision(self, case: Case, order: Order) -> Decision:
        try:
            verdict, fact, changes = self.judged(case, order)
        except UsageError as error:
            raise UsageError(f"{case.fact.fact_id}: {error}") from error
        passage = case.source.passage(case.fact)
        return Decision(
            **self._signature(),
            verdict=verdict,
            note=order.note or None,
            fact_view=TABLES[type(fact)].name,
            fact_id=case.fact.fact_id,
            doc_id=case.source.version.doc_id,
            version_id=case.source.version.version_id,
            fact=msgspec.json.encode(fact).decode(),
            changes=msgspec.json.encode(changes).decode(),
            passage_hash=passage.hash,
            passage_offset=passage.offset,
            lookalikes=lookalikes(case.fact, case.source),
        )

    def _within(self, order: Order, case: Case) -> Iterator[Case]:
        yield case
        if order.scope == "fact":
            return
        if (
            not isinstance(like := case.fact, MentionRow)
            or order.verdict == "reopen"
            or order.changes.keys() - {"concept_id"}
        ):
            raise UsageError(f"only a decision on a mention's concept can have the scope {order.scope}")
        if order.scope == "document":
            yield from case.same_wording(like)
            return
        views = Views(self.lake)
        found = views.query(_SAME_WORDING, [like.quote, like.concept_id, list(like.candidates)]).fetchall()
        for first in range(0, len(found), _DOCUMENTS_AT_ONCE):
            doc_ids = [doc_id for (doc_id,) in found[first : first + _DOCUMENTS_AT_ONCE]]
            decisions = decisions_on(self.lake, doc_ids)
            for source in read_sources(self.lake, live_versions(views, doc_ids)):
                own = decisions[source.version.doc_id]
                yield from Case(source, like, rulings(source, own), own).same_wording(like)

    def _sources(self, doc_ids: Sequence[str]) -> dict[str, Source]:
        """The ledger is read each time, so a document that was changed or purged is never judged from memory."""
        versions = live_versions(Views(self.lake), doc_ids)
        kept = {
            doc_id: each for doc_id, each in self._recent.items() if doc_id not in doc_ids or each.version in versions
        }
        fresh = read_sources(self.lake, [version for version in versions if version.doc_id not in kept])
        known = kept | {source.version.doc_id: source for source in fresh}
        wanted = {version.doc_id: known.pop(version.doc_id) for version in versions}
        self._recent = dict(list((known | wanted).items())[-8:])
        return wanted

    def _signature(self) -> "_Signature":
        if not 0 < len(self._author) <= LONGEST_TEXT:
            raise UsageError("a decision needs its author's name; give it with --author")
        return {"decision_id": new_attempt_id(), "decided_at": datetime.now(UTC), "author": self._author}

    def _append(self, decisions: list[Decision]) -> list[Decision]:
        self.lake.append(Decision, to_arrow(Decision, decisions))
        return decisions


class _Signature(TypedDict):
    decision_id: str
    decided_at: datetime
    author: str
