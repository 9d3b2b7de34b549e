"""Search and verbatim answers: the functions behind `med search` and `med ask`."""

from api.operations.operation import Reader, operation
from retrieval.answers import AnswerReply, AnswerRequest, answer
from retrieval.request import SearchRequest
from retrieval.search import SearchReply
from retrieval.search import search as search_snapshot


def search(reader: Reader, request: SearchRequest) -> SearchReply:
    return search_snapshot(reader.snapshot, reader.settings, request, reader.access)


def ask(reader: Reader, request: AnswerRequest) -> AnswerReply:
    return answer(reader.snapshot, reader.settings, request, reader.access)


OPERATIONS = (
    operation(
        search,
        "POST /v1/search",
        "Search trials, papers and labels. Takes words, a question, or an id such as an NCT number, and gives the best "
        "passage of each work with its offsets.",
        {"q": "examplamide hazard ratio for death", "topK": 3, "filters": {"year_from": 2015}},
    ),
    operation(
        ask,
        "POST /v1/answer",
        "Answer a question in the source's own words. Gives sentences and table rows from drug labels, trial records "
        "and papers, best first. With nothing that answers, `answers` is empty and `reason` says why.",
        {"q": "What is the dose of examplamide?"},
    ),
)
