"""Trains extraction/pico/lexicon.tsv.gz: python -m scripts.train_pico ../shared/data

It reads only the training parts of sets with an open licence (TrialSieve, CC0; EvidenceOutcomes, MIT; Evidence
Inference, MIT; Chia, CC BY 4.0) and the fields of ClinicalTrials.gov records. The same input gives the same file.
"""

import gzip
import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from evaluation.gold_files import archived_texts, gold_rows, gold_text
from extraction.pico.lexicon import WEIGHTS, features, softmax
from extraction.pico.phrases import content_words, noun_phrases
from extraction.pico.words import split_words
from extraction.registry.record import read_study
from jobs.ingest.files import read_paths
from jobs.ingest.inputs import Record
from schemas.settings import Limits

TREATMENT, OUTCOME, OTHER = range(3)
Example = tuple[str, int]

TRIALSIEVE = {
    "Drug Intervention": TREATMENT,
    "Non-Pharmaceutical Intervention": TREATMENT,
    "Outcome (Study Endpoint)": OUTCOME,
    "Side Effects": OUTCOME,
    "Disease/Condition of Interest": OTHER,
}
CHIA = {"Drug": TREATMENT, "Procedure": TREATMENT, "Device": TREATMENT, "Measurement": OUTCOME, "Person": OTHER}
EPOCHS, STEP, DECAY = 8, 0.1, 0.002
SMALLEST_WEIGHT = 0.05  # a feature with no larger one is left out


def trialsieve(gold: Path) -> Iterator[Example]:
    for abstract in map(json.loads, gold_text(gold / "trialsieve/train.jsonl.gz").strip().split("\n")):
        yield from {(span["text"], TRIALSIEVE[span["tag"]]) for span in abstract["spans"] if span["tag"] in TRIALSIEVE}


def evidence_inference(gold: Path) -> Iterator[Example]:
    for prompt in gold_rows(gold / "evidence-inference/train_prompts.csv.gz"):
        yield from ((prompt[column], TREATMENT) for column in ("Intervention", "Comparator"))
        yield prompt["Outcome"], OUTCOME


def brat_spans(archive: Path, classes: dict[str, int]) -> Iterator[Example]:
    for annotations in archived_texts(archive, ".ann").values():
        for line in annotations.splitlines():
            match line.split("\t"):
                case [_, place, text] if place.split()[0] in classes:
                    yield text, classes[place.split()[0]]


def registry(folder: Path) -> Iterator[Example]:
    for found in read_paths([folder], Limits(), Path()):
        if isinstance(found, Record) and found.format == "ctgov":
            protocol = read_study(found.content)[0].protocol_section
            outcomes = protocol.outcomes_module
            yield from ((given.name, TREATMENT) for given in protocol.arms_interventions_module.interventions)
            yield from ((name, OTHER) for name in protocol.conditions_module.conditions)
            yield from (
                (one.measure or "", OUTCOME) for one in (*outcomes.primary_outcomes, *outcomes.secondary_outcomes)
            )


def phrases(text: str) -> list[tuple[str, ...]]:
    words = split_words(text)
    return [tuple(content) for span in noun_phrases(words) if (content := content_words(words, span))]


def examples(data: Path) -> list[tuple[tuple[str, ...], int]]:
    gold = data / "gold"
    spans = [
        *trialsieve(gold),
        *evidence_inference(gold),
        *brat_spans(gold / "evidence-outcomes/train.tar.xz", {"Outcome": OUTCOME}),
        *brat_spans(gold / "chia/train.tar.xz", CHIA),
        *registry(data / "sources/ctgov"),
    ]
    # The first two phrases of a span name it; later ones give a time or a place.
    labelled = {(phrase, label) for text, label in spans for phrase in phrases(text)[:2]}
    # The sets leave many mentions unlabelled, so a phrase of an abstract is "other" only if no span ends as it does.
    heads = Counter(phrase[-1] for phrase, label in labelled if label != OTHER)
    abstracts = archived_texts(gold / "evidence-outcomes/train.tar.xz", ".txt").values()
    prose = Counter(phrase for text in abstracts for phrase in phrases(text))
    prose_heads = Counter(phrase[-1] for phrase in prose)
    others = {(phrase, OTHER) for phrase in prose if heads[phrase[-1]] * 2 < prose_heads[phrase[-1]] > 1}
    return sorted(labelled | others)


def train(cases: list[tuple[tuple[str, ...], int]]) -> dict[str, list[float]]:
    """Logistic regression by stochastic gradient descent."""
    weights: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    shuffler = random.Random(0)
    for epoch in range(EPOCHS):
        shuffler.shuffle(cases)
        step = STEP / (1 + epoch / 2)
        for phrase, label in cases:
            rows = [weights[feature] for feature in features(phrase)]
            for column, chance in enumerate(softmax([sum(column) for column in zip(*rows, strict=True)])):
                for row in rows:
                    row[column] += step * ((column == label) - chance - DECAY * row[column])
    return weights


def main(data: Path) -> None:
    cases = examples(data)
    lines = [
        "\t".join([feature, *(f"{weight:.2f}" for weight in row)])
        for feature, row in sorted(train(cases).items())
        if max(map(abs, row)) >= SMALLEST_WEIGHT
    ]
    WEIGHTS.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
    print(f"{sorted(Counter(label for _, label in cases).items())} phrases by class, {len(lines)} features")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
