"""A fact that is before a reviewer, and what the reviewer may order for it."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from jobs.review.documents import Source
from jobs.review.matching import Ruling
from schemas.facts import Fact
from schemas.identity import digest
from schemas.links import MentionRow
from schemas.review import Decision, Verdict

Scope = Literal["fact", "document", "everywhere"]


class Order(Struct, frozen=True):
    verdict: Verdict
    changes: Mapping[str, str] = {}
    note: str | None = None
    scope: Scope = "fact"  # of a mention: also the others with its wording and candidates that have no decision


class Case(NamedTuple):
    """A fact, with all that is needed to judge it."""

    source: Source
    fact: Fact  # as extracted
    ruled: dict[str, Ruling]  # all of its document's
    decisions: list[Decision]  # likewise

    @property
    def standing(self) -> Ruling | None:
        ruling = self.ruled.get(self.fact.fact_id)
        return ruling if ruling and ruling.holds and ruling.decision.verdict != "reopen" else None

    @property
    def seen(self) -> str:
        """Changes with what a reviewer would be shown."""
        latest = self.standing and self.standing.decision.decision_id
        return digest(self.source.passage(self.fact).hash, msgspec.json.encode(self.fact), latest)

    def same_wording(self, like: MentionRow) -> Iterator["Case"]:
        wording = like.quote.lower(), like.concept_id, list(like.candidates)
        for mention in self.source.extracted(MentionRow):
            if (mention.quote.lower(), mention.concept_id, list(mention.candidates)) == wording:
                case = self._replace(fact=mention)
                if mention.fact_id != like.fact_id and not case.standing:
                    yield case
