"""No development figure may be more than two points worse than its file in baseline/. `make baseline` renews those."""

import os
from importlib import import_module
from pathlib import Path

import pytest

from evaluation import answers, beir, chunking, intent_queries
from evaluation.figures import TOLERATED_FALL, Figure, ratio
from evaluation.rankings import Method
from evaluation.tasks import gold_sets
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from retrieval.local import LocalSnapshot
from retrieval.search.weights import fitted_weights
from schemas.home import Home
from schemas.settings import Settings
from tests.conftest import ROOT, SHARED

BASELINE = Path(__file__).with_name("baseline")
GOLD = (SHARED / "gold").resolve()
SETS = {
    f"{task}-{path.relative_to(GOLD).parts[0]}": (task, path)
    for task, path in (gold_sets(GOLD, ()) if GOLD.is_dir() else ())
}
# However often the baseline is renewed, these must hold.
FLOORS = {
    "adverse_event_tables-adverse-event-tables": {"cell recall": 1},
    "adverse_event_terms-tac2017-adr": {"tuning terms F1": 0.85, "held-out terms F1": 0.88},
    "answers-label-questions": {"right among the first three": 0.9, "unanswerable, given no answer": 0.85},
    "arm_results-rct-numeric": {"both arms' values": 0.35, "both arms' values and sizes": 0.17},
    "chunks-coherence": {"articles: cosine within a chunk": 0.6, "eligibility: cosine within a chunk": 0.5},
    "chunks-structure": {
        "articles: chunks that begin a section": 0.7,
        "labels: chunks that begin a section": 0.7,
        "registry records: chunks that begin a section": 0.6,
        "of those, cut within a row or without the header": 0,
        "eligibility: chunks that cut a bullet": 0,
        "chunks over 1,200 tokens, unless of one table row": 0,
    },
    "doses-doses": {"amount and unit F1": 1, "frequency right": 1},
    "doses-trialsieve": {"marked amounts found": 0.95},
    "effects-effects-in-prose": {"effects F1": 1, "level accuracy": 1, "p-value accuracy": 1},
    "linking-bc5cdr": {
        "all: gold mentions found and linked": 0.84,
        "all: of those found, right concept": 0.85,
        "all: our mentions that overlap a gold one": 0.89,
        "calibration error": 0.04,
    },
    "pico-ebm-nlp-mod": {"token F1": 0.71, "population found": 0.86, "intervention found": 0.86, "outcome found": 0.86},
    "search-intents": {"all: Recall@20": 0.78, "all: Recall@20 of records": 0.95},
    "thresholds-chia": {
        "held-out comparisons found": 0.949,
        "held-out precision": 0.937,
        "held-out subject right": 0.931,
    },
    "thresholds-leaf-lct": {"held-out comparisons found": 0.96, "held-out precision": 0.984},
}


def falls(figures, earlier, tolerated):
    now = {figure.name: figure for figure in figures}
    return {
        name: f"{value} became {now[name].value if name in now else 'unmeasured'}"
        for name, value in earlier.items()
        if name not in now or now[name].fall_from(value) > tolerated
    }


def hold(name, figures):
    file = BASELINE / f"{name}.tsv"
    if os.environ.get("RENEW_BASELINE"):
        file.write_text("".join(f"{figure.name}\t{figure.value:.4f}\n" for figure in figures))
    baseline = {figure: float(value) for figure, value in (line.split("\t") for line in file.read_text().splitlines())}
    assert falls(figures, FLOORS.get(name, {}), 0) == {}
    assert falls(figures, baseline, TOLERATED_FALL) == {}, "if that is meant, run `make baseline` and commit the result"
    assert baseline.keys() == {figure.name for figure in figures}, "run `make baseline` for the new figures"


def test_a_fall_of_over_two_points_is_caught_whichever_way_is_worse():
    figures = [
        Figure("holds", 0.88, 9),
        Figure("falls", 0.879, 9),
        Figure("faults", 0.13, 9, True),
        Figure("fewer", 0, 9, True),
    ]
    earlier = {"holds": 0.9, "falls": 0.9, "faults": 0.1, "fewer": 0.1, "gone": 1}
    assert list(falls(figures, earlier, TOLERATED_FALL)) == ["falls", "faults", "gone"]


def test_every_baseline_and_floor_is_used(shared):
    others = {"answers-label-questions", "chunks-coherence", "chunks-structure", "search-intents", "search-nfcorpus"}
    assert {file.stem for file in BASELINE.iterdir()} | FLOORS.keys() <= SETS.keys() | others


@pytest.mark.parametrize("name", SETS)
def test_extraction_and_linking(name, catalog):
    task, gold = SETS[name]
    hold(name, import_module(f"evaluation.{task}").score(gold, catalog))


def test_answers(corpus, shared):
    hold("answers-label-questions", answers.score(shared / "gold" / "label-questions", Home(corpus.home)))


def test_search_of_the_real_records_by_words_and_concepts(corpus):
    snapshot, method = LocalSnapshot(corpus.home / "snapshot"), Method("fused", fitted_weights())
    queries = intent_queries.read_queries(ROOT / "evaluation" / "gold" / "intents" / "dev.jsonl")
    # The corpus has no guidelines.
    results = [
        intent_queries.judged(method, query, snapshot, Settings())
        for query in queries
        if query.intent != "guideline_strength"
    ]
    measured = zip(("Recall@20", "nDCG@10", "Recall@20 of records"), zip(*results, strict=True), strict=True)
    hold(
        "search-intents",
        [Figure(f"all: {name}", ratio(sum(values), len(results)), len(results)) for name, values in measured],
    )


def test_search_of_nfcorpus_by_words_and_concepts(med, shared):
    folder = shared / "gold" / "nfcorpus"
    assert med("run", "--skip=embed", "--skip=extract", *folder.glob("corpus.jsonl*")).code == 0
    queries, snapshot = beir.read_queries(folder, "dev"), LocalSnapshot(med.home / "snapshot")
    hold(
        "search-nfcorpus",
        [
            Figure(
                "dev nDCG@10",
                beir.mean_ndcg(Method("fused", fitted_weights()), queries, snapshot, Settings()),
                len(queries),
            )
        ],
    )


def test_chunks(corpus):
    home = Home(corpus.home)
    views = Views(Lakehouse(home.lakehouse_uri))
    hold("chunks-coherence", chunking.coherence(views, home))
    hold("chunks-structure", chunking.structure(views))
