from retrieval.access import owner_access
from retrieval.opening import open_snapshot
from retrieval.request import SearchRequest
from retrieval.search import search
from schemas.home import find_home
from schemas.settings import Settings
from tests.records import citation, citations

ANIMALS = ["zebrafish", "otters", "herons", "lizards", "beetles"]
DELETION = "<DeleteCitation><PMID>{}</PMID></DeleteCitation>"


def papers(numbers):
    return citations(*(citation(number, f"We counted {ANIMALS[number % 5]} on day {number}.") for number in numbers))


def opened(med):
    return open_snapshot(find_home(str(med.home)))


def found(snapshot, query):
    return search(snapshot, Settings(), SearchRequest(query, 100), owner_access(())).hits
