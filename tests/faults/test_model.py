"""Random steps against a dictionary. `FAULT_STEPS` and `FAULT_SEED` make the walk longer, or another."""

import os
import random

from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from tests.faults.nights import deletion
from tests.records import citation, citations

STEPS, SEED = int(os.environ.get("FAULT_STEPS", 12)), int(os.environ.get("FAULT_SEED", 1))
PHASES = ("ingest", "parse", "chunk", "link", "extract", "publish", "maintain")
KINDS = ("add", "update", "delete", "stale", "edit", "crash", "compact", "run")
NUMBERS = {
    "documents": "SELECT doc_id, regexp_extract(text, 'HR 0.([0-9]+)', 1)::INT FROM documents",
    "chunks": "SELECT doc_id, regexp_extract(text, 'HR 0.([0-9]+)', 1)::INT FROM chunks WHERE text LIKE '%HR%'",
    "mentions": "SELECT doc_id, NULL FROM mentions WHERE quote = 'Aspirin'",
    "effects": "SELECT doc_id, round(value * 1000)::INT FROM effects",
}


def finding(number):
    return f"Aspirin reduced stroke (HR 0.{number}, 95% CI 0.05 to 0.99)."


class Walk:
    """Each version states a number of its own. The model holds the one that each document should show.

    Papers are dated long ago, since a deletion is dated today.
    """

    def __init__(self, med, victim):
        self.med, self.victim, self.draw = med, victim, random.Random(SEED)
        self.model, self.given, self.deleted, self.clock = {}, set(), set(), 100
        self.inputs = med.write("first.xml", citations(citation(1, finding(100), revised=1001))).parent
        self.states("pubmed:1", 100)

    def states(self, doc_id, number):
        self.model[doc_id] = number
        self.given.add((doc_id, number))

    def paper(self, pmid, revised):
        self.med.write(f"{self.clock}.xml", citations(citation(pmid, finding(self.clock), revised=revised)))

    def papers(self):
        return [doc_id for doc_id in self.model if doc_id.startswith("pubmed:")]

    def add(self):
        self.paper(self.clock, 1001)
        self.states(f"pubmed:{self.clock}", self.clock)

    def update(self):
        for doc_id in self.draw.sample(self.papers(), bool(self.papers())):
            self.paper(doc_id[7:], 1001 + self.clock)
            self.states(doc_id, self.clock)

    def stale(self):
        """An older version arrives late, perhaps of a paper that was deleted."""
        doc_id = self.draw.choice(sorted({*self.papers(), *self.deleted}))
        self.paper(doc_id[7:], 1000)
        self.given.add((doc_id, self.clock))

    def delete(self):
        for doc_id in self.draw.sample(self.papers(), bool(self.papers())):
            self.med.write(f"{self.clock}.xml", citations(deletion(doc_id[7:])))
            self.deleted.add(doc_id)
            del self.model[doc_id]

    def edit(self):
        """A note goes back and forth between two texts, so a superseded version becomes current again."""
        number = 901 + (self.model.get("text:note") == 901)
        self.med.write("note.jsonl", f'{{"id": "note", "text": "{finding(number)}"}}')
        self.states("text:note", number)

    def crash(self):
        fault = {"phase": self.draw.choice(PHASES), "after": self.draw.uniform(0, 0.06)}
        reply = self.victim(self.med, "run", "--skip=embed", self.inputs, **fault)
        assert reply["code"] in (0, -9), reply["output"]
        # Whatever is shown meanwhile is shown once, and is of the version that its document shows.
        found = self.numbers()
        assert set(found["documents"]) <= self.given
        for view, rows in found.items():
            assert len(dict(rows)) == len(rows), view
            assert view == "mentions" or set(rows) <= set(found["documents"]), view

    def compact(self):
        before = self.numbers()
        self.victim.done(self.med, "stage", "maintain")
        assert self.numbers() == before

    def run(self):
        self.victim.done(self.med, "run", "--skip=embed", self.inputs)
        expected = sorted(self.model.items())
        assert self.numbers() == dict.fromkeys(NUMBERS, expected) | {"mentions": [(key, None) for key, _ in expected]}
        hits = self.med("search", "aspirin stroke", "-k", "100", "--json").json()["hits"]
        assert sorted((hit["doc_id"], int(hit["quote"].split("HR 0.")[1][:3])) for hit in hits) == expected

    def numbers(self):
        views = Views(Lakehouse(str(self.med.home / "lakehouse")))
        return {view: sorted(views.query(sql).fetchall()) for view, sql in NUMBERS.items()}


def test_a_random_walk_shows_what_the_model_does(med, victim):
    walk, steps = Walk(med, victim), []
    while len(steps) < STEPS:  # in shuffled rounds, so that even a short walk takes every kind of step
        steps += walk.draw.sample([*KINDS, "add", "edit", "crash", "update"], len(KINDS) + 4)
    for step in ("run", *steps, "run"):
        walk.clock += 1
        getattr(walk, step)()
    assert med("verify").code == 0
