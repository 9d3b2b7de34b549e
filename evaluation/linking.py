"""Scores entity linking from raw text and on gold spans."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from evaluation.figures import Figure, ratio
from evaluation.link_verdicts import FAMILIES, annotated_kinds, is_coded, is_right, judge, link_gold_spans, overlap
from evaluation.pubtator import GoldDocument, GoldMention, Kind, read_pubtator
from ontology.catalog import Catalog
from ontology.linking.linker import link
from schemas.concepts import Mention

_BINS = 10


class KindScores(Struct, frozen=True):
    gold_mentions: int
    our_mentions: int
    found: float  # of gold mentions, those that a linked mention overlaps
    found_exactly: float  # the same, with equal offsets
    right_concept: float  # of those found that have a gold concept, those linked to it
    # The same two, counting only links to concepts that MeSH or OMIM has, as the annotators could use no others.
    found_in_mesh: float
    right_in_mesh: float
    overlap_gold: float  # of our linked mentions, those that overlap a gold one
    gold_span_accuracy: float  # given a gold span with a concept, the best candidate is right


class CalibrationBin(Struct, frozen=True):
    mentions: int
    mean_confidence: float
    right: float


class LinkingScores(Struct, frozen=True):
    documents: int
    overall: KindScores
    by_kind: dict[Kind, KindScores]
    calibration: list[CalibrationBin]
    calibration_error: float  # the gap between confidence and the share right, averaged over mentions


class _Counts(Struct):
    gold: int = 0
    coded: int = 0
    ours: int = 0
    found: int = 0
    found_exactly: int = 0
    found_coded: int = 0
    right: int = 0
    found_in_mesh: int = 0
    coded_in_mesh: int = 0
    right_in_mesh: int = 0
    overlapping: int = 0
    right_on_span: int = 0

    def scores(self) -> KindScores:
        return KindScores(
            self.gold,
            self.ours,
            ratio(self.found, self.gold),
            ratio(self.found_exactly, self.gold),
            ratio(self.right, self.found_coded),
            ratio(self.found_in_mesh, self.gold),
            ratio(self.right_in_mesh, self.coded_in_mesh),
            ratio(self.overlapping, self.ours),
            ratio(self.right_on_span, self.coded),
        )


def score_linking(documents: Sequence[GoldDocument], catalog: Catalog) -> LinkingScores:
    """Only the kinds that the file annotates are scored: NCBI Disease marks no chemicals."""
    kinds = annotated_kinds(documents)
    overall, by_kind = _Counts(), {kind: _Counts() for kind in kinds}
    judged: list[tuple[float, bool]] = []
    for document in documents:
        mentions = link(document.text, catalog)
        judged += ((mention.confidence, right) for mention, right in judge(document, mentions, kinds, catalog))
        for gold, best in zip(document.mentions, link_gold_spans(document, catalog), strict=True):
            linked = [m for m in mentions if m.concept_id and m.family in FAMILIES[gold.kind] and overlap(m, gold)]
            answer = _answer(linked, gold)
            coded = _answer([m for m in linked if is_coded(m) or is_right(m, gold, catalog)], gold)
            for counts in (overall, by_kind[gold.kind]):
                counts.gold += 1
                counts.coded += bool(gold.codes)
                counts.right_on_span += best is not None and is_right(best, gold, catalog)
                if answer:
                    counts.found += 1
                    counts.found_exactly += (answer.start_char, answer.end_char) == (gold.start_char, gold.end_char)
                    counts.found_coded += bool(gold.codes)
                    counts.right += is_right(answer, gold, catalog)
                if coded:
                    counts.found_in_mesh += 1
                    counts.coded_in_mesh += bool(gold.codes)
                    counts.right_in_mesh += is_right(coded, gold, catalog)
        for kind in kinds:
            for mention in mentions:
                # A laboratory test may stand for a gold chemical, but is not a claim to be one.
                if mention.concept_id and mention.family in FAMILIES[kind] and mention.family != "lab":
                    for counts in (overall, by_kind[kind]):
                        counts.ours += 1
                        counts.overlapping += any(overlap(mention, gold) for gold in document.mentions)
    bins = _calibration(judged)
    error = sum(bin_.mentions * abs(bin_.mean_confidence - bin_.right) for bin_ in bins)
    scores = {kind: counts.scores() for kind, counts in by_kind.items()}
    return LinkingScores(len(documents), overall.scores(), scores, bins, ratio(error, len(judged)))


def _answer(mentions: list[Mention], gold: GoldMention) -> Mention | None:
    """One for each gold mention: the one that covers most of it, and of those the shortest."""
    return max(mentions, key=lambda mention: (overlap(mention, gold), -len(mention.quote)), default=None)


def _calibration(judged: list[tuple[float, bool]]) -> list[CalibrationBin]:
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(_BINS)]
    for confidence, right in judged:
        bins[min(int(confidence * _BINS), _BINS - 1)].append((confidence, right))
    return [
        CalibrationBin(len(held), ratio(sum(c for c, _ in held), len(held)), ratio(sum(r for _, r in held), len(held)))
        for held in bins
        if held
    ]


def score(path: Path, catalog: Catalog) -> list[Figure]:
    scores = score_linking(read_pubtator(path), catalog)
    figures, judged = [], sum(held.mentions for held in scores.calibration)
    for kind, of_kind in (
        {"all": scores.overall} | dict(scores.by_kind) if len(scores.by_kind) > 1 else scores.by_kind
    ).items():
        gold = of_kind.gold_mentions
        found = round(of_kind.found * gold)
        figures += [
            Figure(f"{kind}: gold mentions found and linked", of_kind.found, gold),
            Figure(f"{kind}: found with the same offsets", of_kind.found_exactly, gold),
            Figure(f"{kind}: of those found, right concept", of_kind.right_concept, found),
            Figure(f"{kind}: found with a MeSH or OMIM code", of_kind.found_in_mesh, gold),
            Figure(f"{kind}: of those, right code", of_kind.right_in_mesh, round(of_kind.found_in_mesh * gold)),
            Figure(f"{kind}: our mentions that overlap a gold one", of_kind.overlap_gold, of_kind.our_mentions),
            Figure(f"{kind}: accuracy on gold spans", of_kind.gold_span_accuracy, gold),
        ]
    return [
        *figures,
        Figure("calibration error", scores.calibration_error, judged, lower_is_better=True),
    ]
