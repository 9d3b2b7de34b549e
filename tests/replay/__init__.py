"""Stand-ins for every live source, on loopback."""

from tests.replay.indexes import Core, Crossref, Index, OpenAlex, SemanticScholar, Unpaywall
from tests.replay.labels import AccessGudid, DailyMed, OpenFda
from tests.replay.literature import EuropePmc, Eutils, PmcBucket, PubMedFiles
from tests.replay.registry import Registry
from tests.replay.server import Site
from tests.replay.terminologies import Chembl, Icd, RxNav

SERVICES = {
    "ctgov": Registry,
    "pubmed": Eutils,
    "pubmed_files": PubMedFiles,
    "pmc": PmcBucket,
    "europepmc": EuropePmc,
    "dailymed": DailyMed,
    "openfda": OpenFda,
    "gudid": AccessGudid,
    "openalex": OpenAlex,
    "crossref": Crossref,
    "unpaywall": Unpaywall,
    "core": Core,
    "semantic_scholar": SemanticScholar,
    "rxnav": RxNav,
    "chembl": Chembl,
    "icd11": Icd,
    **dict.fromkeys(("mondo", "hpo", "mesh", "unii", "ndc", "rxnorm"), Site),
}
KEYS = {
    **{f"{name}__key": Index.key for name in ("pubmed", "openfda", "openalex", "core", "semantic_scholar")},
    "icd11__client_id": Icd.client[0],
    "icd11__key": Icd.client[1],
    "all__email": "tests@medkg.invalid",
}


def variables(**settings):
    """`ctgov__key="k"` gives `MEDKG__SOURCES__CTGOV__KEY`."""
    return {f"MEDKG__SOURCES__{name.upper()}": str(value) for name, value in settings.items()}


class Replay:
    def __init__(self):
        self.services = {name: kind() for name, kind in SERVICES.items()}
        vars(self).update(self.services)
        addresses = {f"{name}__base_url": service.url for name, service in self.services.items()}
        self.variables = variables(
            **addresses, icd11__token_url=f"{self.icd11.url}/connect/token", all__other_hosts=False
        )

    @property
    def gave(self):
        return {name: service.gave for name, service in self.services.items() if service.gave}

    @property
    def mistakes(self):
        return {name: service.mistakes for name, service in self.services.items() if service.mistakes}

    def clear_logs(self):
        for service in self.services.values():
            service.log.clear()

    def close(self):
        for service in self.services.values():
            service.close()
