"""Which labels a question is about. A label that only mentions the drug, or holds it among others, is not its label."""

import re
from typing import NamedTuple

from retrieval.access import Access
from retrieval.answers.forms import in_form
from retrieval.answers.question import Span, concept_named, is_medicine, renamed
from retrieval.phrasing import lower_case, plain, word_runs
from retrieval.rows import Row, SnapshotRows
from schemas.concepts import Concept

_MOST_TITLES = 4
_EACH_OF = re.compile(r"\b(?:of|for) (?:_,? )+(?:and|or|vs\.?|versus) _\W*$")  # the half-life of A and B


class Drug(NamedTuple):
    start: int
    end: int
    name: str
    rows: list[Row]  # of `label_names`
    concept: Concept | None = None


class Label(NamedTuple):
    document: Row
    names: Row
    spans: list[Span]  # where the question names it
    place: int  # 0 for the drug that is named first


def drugs_in(text: str, snapshot: SnapshotRows, access: Access) -> list[Drug]:
    runs = word_runs(text)
    labels = snapshot.rows("label_names", names={name for _, name in runs})
    drugs: list[Drug] = []
    for (start, end), name in runs:
        rows = [row for row in labels if name in row["names"]]
        if any(start < drug.end and drug.start < end for drug in drugs):
            continue
        if not rows and sum(any(word in row["substances"] for row in labels) for word in set(name.split())) > 1:
            continue  # the catalog's name for a combination, whose label is found by its parts
        concept = concept_named(text[start:end], snapshot.catalog, access)
        concept = concept if concept and is_medicine(concept, name) else None
        if rows or concept:
            drugs.append(Drug(start, end, name, rows, concept))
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
        rows, form = in_form(rows, lower, (drug.start, drug.end), bool(own))
        for document, row in _documents(rows, snapshot):
            if all(document["work_id"] != label.document["work_id"] for label in labels):
                labels.append(Label(document, row, [*spans, *form], drugs.index(drug)))
        if not rows:
            reasons.append(_no_label(text, drug, form, snapshot))
    names = [span for label in labels for span in label.spans]
    if _EACH_OF.search(renamed(lower, names, "_")) and not re.search("interact|combin|together", lower):
        labels = [label._replace(spans=names, place=0) for label in labels]
    return labels, reasons


def _is_brand(drug: Drug, row: Row) -> bool:
    return any(drug.name in (brand, brand.split()[0]) for brand in row["brands"])


def _under_other_names(drug: Drug, snapshot: SnapshotRows) -> list[Row]:
    """Products of one substance differ in dose and use, as Lopressor and Toprol do, so a brand leads to no other."""
    if not drug.concept or any(
        name.kind == "brand" and plain(name.text) == drug.name for name in drug.concept.synonyms
    ):
        return []
    return snapshot.rows("label_names", names=drug.concept.concept_id)


def _combinations(drug: Drug, drugs: list[Drug]) -> list[Row]:
    """Of the products that hold this drug and another that is named, those with the fewest left unnamed."""
    named = [(row, len({other.name for other in drugs if row in other.rows})) for row in drug.rows]
    lacking = [
        (len(row["substances"]) - count, row) for row, count in named if count > 1 and len(row["substances"]) > 1
    ]
    fewest = min((left for left, _ in lacking), default=0)
    return [row for left, row in lacking if left == fewest and (left <= 0 or len(row["substances"]) > 3)]


def _documents(rows: list[Row], snapshot: SnapshotRows) -> list[tuple[Row, Row]]:
    """The newest of each work."""
    names = {row["doc_id"]: row for row in rows}
    documents = sorted(snapshot.rows("documents", doc_id=list(names)), key=lambda document: -(document["year"] or 0))
    works: dict[str, Row] = {}
    for document in documents:
        works.setdefault(document["work_id"], document)
    return [(document, names[document["doc_id"]]) for document in works.values()]


def _no_label(text: str, drug: Drug, form: list[Span], snapshot: SnapshotRows) -> str:
    edges = [drug.start, drug.end, *(edge for span in form for edge in span)]
    others = drug.rows or (snapshot.rows("label_names", names=drug.concept.concept_id) if drug.concept else [])
    titles = "; ".join(document["title"] for document, _ in _documents(others, snapshot)[:_MOST_TITLES])
    reason = f"There is no label for {text[min(edges) : max(edges)]} in this corpus."
    return f"{reason} Other products with that substance: {titles}." if titles else reason
