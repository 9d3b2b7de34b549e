"""How each source is asked. Most need only their adapter file; the others add what is particular to them."""

from jobs.fetch.services.pmc import PmcBucket
from jobs.fetch.services.pubmed import PubMed
from jobs.fetch.services.pubmed_files import PubMedFiles
from jobs.fetch.services.release import VocabularyRelease
from jobs.fetch.services.rest import RestService
from jobs.fetch.services.web import WebDocuments
from jobs.fetch.sources import Source

_PARTICULAR: dict[str, type[RestService]] = {
    "pubmed": PubMed,
    "pubmed_files": PubMedFiles,
    "pmc": PmcBucket,
    "guideline": WebDocuments,
    "pdf": WebDocuments,
}


def open_service(source: Source) -> RestService:
    if source.adapter.release:
        return VocabularyRelease(source)
    return _PARTICULAR.get(source.name, RestService)(source)
