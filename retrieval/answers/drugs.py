"""Which labels a question is about. A label that only mentions the drug, or holds it among others, is not its label."""

import re
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

from ontology.word_lists import english_words, words
from ontology.words import name_key
from retrieval.access import Access
from retrieval.answers.question import Span, concept_named, lower_case
from retrieval.answers.vocabulary import TOKEN, fillers, plain, routes, synonyms
from retrieval.rows import Row, SnapshotRows
from schemas.concepts import Concept

_LONGEST_NAME = 6  # words
_MOST_LABELS = 4  # of one drug
_SHORTEST_MISSPELLING = 5
_TWO_ERRORS_FROM = 8  # letters
_RELEASE = frozenset({"er", "xr", "xl", "sr", "cr", "la"})


class Drug(NamedTuple):
    start: int
    end: int
    name: str
    rows: list[Row]  # of `label_names`
    concept: Concept | None = None
    is_corrected: bool = False


class Label(NamedTuple):
    document: Row
    names: Row
    spans: list[Span]  # where the question names it
    place: int  # 0 for the drug that is named first


def drugs_in(text: str, snapshot: SnapshotRows, access: Access) -> list[Drug]:
    tokens = list(TOKEN.finditer(lower_case(text)))
    runs = {
        (first, last): " ".join(token[0] for token in tokens[first : last + 1])
        for first in range(len(tokens))
        for last in range(first, min(first + _LONGEST_NAME, len(tokens)))
        if tokens[first][0] not in fillers() and tokens[last][0] not in fillers()
    }
    labels = snapshot.rows("label_names", names=set(runs.values()))
    drugs, taken = [], set[int]()
    for (first, last), name in sorted(runs.items(), key=lambda run: run[0][0] - run[0][1]):
        if taken.isdisjoint(range(first, last + 1)):
            start, end = tokens[first].start(), tokens[last].end()
            rows = [row for row in labels if name in row["names"]]
            concept = (
                None
                if name in english_words() and not rows
                else concept_named(text[start:end], snapshot.catalog, access)
            )
            concept = concept if concept and concept.family == "drug" else None
            if rows or concept:
                drugs.append(Drug(start, end, name, rows, concept))
                taken.update(range(first, last + 1))
    if not any(drug.rows for drug in drugs):
        unknown = (token for at, token in enumerate(tokens) if at not in taken)
        drugs += _corrected([token for token in unknown if _may_be_misspelled(token[0], snapshot)], snapshot)
    return sorted(drugs, key=lambda drug: drug.start)


def labels_for(text: str, drugs: list[Drug], snapshot: SnapshotRows) -> tuple[list[Label], list[str]]:
    """The labels to read, and for each drug that has none, why."""
    lower = lower_case(text)
    drugs = [drug._replace(rows=drug.rows or _under_other_names(drug, snapshot)) for drug in drugs]
    labels: list[Label] = []
    reasons = []
    branded = [row for drug in drugs for row in drug.rows if _is_brand(drug, row)]
    for drug in drugs:
        rows, spans = drug.rows, [(drug.start, drug.end)]
        if own := [row for row in rows if _is_brand(drug, row)]:
            rows = [row for row in own if drug.name in row["brands"]] or own
            spans += (
                (other.start, other.end) for other in drugs if len(rows[0]["substances"]) == 1 and rows[0] in other.rows
            )
        elif any(row in branded for row in rows):
            continue  # "quinidine in Nuedexta"
        elif combined := _combinations(drug, drugs):
            rows, spans = combined, [(other.start, other.end) for other in drugs if combined[0] in other.rows]
        elif any(lower[min(drug.end, other.end) : max(drug.start, other.start)] in ("/", "-") for other in drugs):
            rows = []  # a combination that has no label
        else:
            single = [row for row in rows if len(row["substances"]) <= 1]
            rows = [row for row in single if drug.name in row["substances"]] or single
        rows, form = _in_form(rows, drug, lower)
        for document, row in _documents(rows, snapshot):
            if all(document["work_id"] != label.document["work_id"] for label in labels):
                labels.append(Label(document, row, [*spans, *form], drugs.index(drug)))
        if not rows:
            reasons.append(_no_label(text, drug, form, snapshot))
    return labels, reasons


def _is_brand(drug: Drug, row: Row) -> bool:
    return any(drug.name in (brand, brand.split()[0]) for brand in row["brands"])


def _under_other_names(drug: Drug, snapshot: SnapshotRows) -> list[Row]:
    """Two brands of one substance can differ in dose and use, so a brand leads only to unbranded labels."""
    if not drug.concept:
        return []
    rows = snapshot.rows("label_names", names=drug.concept.concept_id)
    is_brand = any(name.kind == "brand" and plain(name.text) == drug.name for name in drug.concept.synonyms)
    return [row for row in rows if not (is_brand and row["brands"])]


def _combinations(drug: Drug, drugs: list[Drug]) -> list[Row]:
    """Of the products that hold this drug and another that is named, those with the fewest left unnamed."""
    named = [(row, len({other.name for other in drugs if row in other.rows})) for row in drug.rows]
    lacking = [
        (len(row["substances"]) - count, row) for row, count in named if count > 1 and len(row["substances"]) > 1
    ]
    fewest = min((left for left, _ in lacking), default=0)
    return [row for left, row in lacking if left == fewest and (left <= 0 or len(row["substances"]) > 3)]


def _in_form(rows: list[Row], drug: Drug, lower: str) -> tuple[list[Row], list[Span]]:
    """A salt or a route beside the name must be the label's. Elsewhere in the question, a route only chooses."""
    before = list(TOKEN.finditer(lower, 0, drug.start))[-1:]
    after = list(TOKEN.finditer(lower, drug.end))[:2]
    beside = [*before, *after[:1]] + (after[1:] if after[:1] and after[0][0] in routes().keys() | _RELEASE else [])
    if dose_of := re.search(r"(\w+) dos\w+ of $", lower[: drug.start]):
        beside += TOKEN.finditer(lower, *dose_of.span(1))
    spans = []
    salts = [word for word in drug.name.split()[1:] if word in words("salts.txt") - {"hcl"}]
    rows = [row for row in rows if all(salt in row["wording"] for salt in salts)]
    for token in beside:
        is_finding = re.match(
            r" (?:problem|toxicit|exam|pain|infect|disorder|damage|mucos|candid|site|contracep|congest|bleed|bioavail)",
            lower[token.end() :],
        )
        if token[0] in routes() and not is_finding:
            fitting = [row for row in rows if routes()[token[0]] in row["routes"] or not row["routes"]]
            rows = fitting or [
                row for row in rows if _is_brand(drug, row) and token[0] not in ("tablets", "tablet", "oral")
            ]
            spans.append(token.span())
        elif token[0] in _RELEASE or (
            token.start() > drug.start
            and any(f" {token[0]} " in f" {row['wording'][:80]} " for row in rows)
            and token[0] in words("salts.txt")
        ):
            rows = [row for row in rows if token[0] in row["wording"].split()] or rows
            spans += [token.span()] if all(token[0] in row["wording"].split() for row in rows) else []
    asked = {routes()[word] for word in TOKEN.findall(lower) if word in routes()}
    return [row for row in rows if asked.intersection(row["routes"])] or rows, spans


def _documents(rows: list[Row], snapshot: SnapshotRows) -> list[tuple[Row, Row]]:
    """The newest of each work."""
    names = {row["doc_id"]: row for row in rows}
    documents = sorted(snapshot.rows("documents", doc_id=list(names)), key=lambda document: -(document["year"] or 0))
    works: dict[str, Row] = {}
    for document in documents:
        works.setdefault(document["work_id"], document)
    return [(document, names[document["doc_id"]]) for document in works.values()][:_MOST_LABELS]


def _no_label(text: str, drug: Drug, form: list[Span], snapshot: SnapshotRows) -> str:
    edges = [drug.start, drug.end, *(edge for span in form for edge in span)]
    others = drug.rows or (snapshot.rows("label_names", names=drug.concept.concept_id) if drug.concept else [])
    titles = "; ".join(document["title"] for document, _ in _documents(others, snapshot))
    reason = f"There is no label for {text[min(edges) : max(edges)]} in this corpus."
    return f"{reason} Other products with that substance: {titles}." if titles else reason


def _may_be_misspelled(word: str, snapshot: SnapshotRows) -> bool:
    is_known = word in english_words() or word in fillers() or word in synonyms()
    return (
        len(word) >= _SHORTEST_MISSPELLING
        and word.isalpha()
        and not is_known
        and not snapshot.catalog.with_key(name_key(word))
    )


def _corrected(tokens: list[re.Match[str]], snapshot: SnapshotRows) -> Iterator[Drug]:
    """A word is corrected only if one drug is nearer to it than any other, whether that other has a label or not."""
    if not tokens:
        return
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    rows = snapshot.rows("label_names")
    names = sorted({name for row in rows for name in row["names"] if name.isalpha()})
    for token in tokens:
        word = token[0]
        near = process.extract(word, names, scorer=OSA.distance, score_cutoff=1 + (len(word) >= _TWO_ERRORS_FROM))
        nearest = {name for name, distance, _ in near if distance == near[0][1]}
        if len(nearest) != 1:
            continue
        (name,) = nearest
        meant = {concept.concept_id for concept in snapshot.catalog.with_key(name_key(name))}
        rivals = (concept for other in _one_error_away(word) for concept in snapshot.catalog.with_key(name_key(other)))
        if all(rival.concept_id in meant for rival in rivals):
            yield Drug(*token.span(), name, [row for row in rows if name in row["names"]], None, True)


def _one_error_away(word: str) -> set[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    changed = {
        f"{head}{letter}{tail[skip:]}" for head, tail in cuts for letter in ["", *ascii_lowercase] for skip in (0, 1)
    }
    return changed | {f"{head}{tail[1]}{tail[0]}{tail[2:]}" for head, tail in cuts if len(tail) > 1}
