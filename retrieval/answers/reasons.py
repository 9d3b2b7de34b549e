"""Why there is no answer. We can say what was not found, and never that the source does not say it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from retrieval.answers.question import Question
from retrieval.answers.ranking import Ranking
from retrieval.rows import Row

if TYPE_CHECKING:
    from retrieval.search.hits import Hit


def silence_of_labels(rankings: Sequence[Ranking]) -> str:
    titles: dict[str, list[str]] = {}
    for ranking in rankings:
        unstated, absent = ranking.matches.unstated, ranking.matches.absent
        lacking = [topic.name for topic in unstated] or [f"“{term.words}”" for term in absent]
        what = f"Nothing on {' or '.join(lacking)}" if lacking else "No sentence that answers this"
        titles.setdefault(what, []).append(ranking.label.document["title"])
    return " ".join(f"{what} was found in the label of {'; '.join(names)}." for what, names in titles.items())


def silence_of_document(document: Row, studies: Sequence[Row], question: Question) -> str:
    name = document["source_id"]
    study = next((study for study in studies if study["doc_id"] == document["doc_id"]), None)
    views = {view for topic in question.topics for view in topic.sections}
    if document["retracted"]:
        return f"{name} is retracted, so it is not quoted."
    if study and not study["has_results"] and views & {"effects", "adverse_events"}:
        return f"{name} has no posted results, and no report of it here answers this."
    if study and "adverse_events" in views:
        return f"No such event is listed in {name}. It may have been under the reporting threshold."
    return f"Nothing that answers this was found in {name}."


def silence_of_search(hits: Sequence["Hit"], unknown_trials: Sequence[str]) -> str:
    reasons = [f"No registry record here is called {name}." for name in unknown_trials]
    reasons += [
        f"The best match, {hit.doc_id}, is retracted, so it is not quoted." for hit in hits[:1] if hit.retracted
    ]
    if not hits:
        return " ".join([*reasons, "A search finds nothing."])
    return " ".join([*reasons, "No sentence among the best hits of a search answers this; `med search` shows them."])
