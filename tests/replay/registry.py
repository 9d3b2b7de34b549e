"""ClinicalTrials.gov, API v2."""

import json
import re

from tests.replay.queries import holding, matching, words
from tests.replay.server import Refusal, Response, Service, route

_AREAS = {
    "ConditionSearch": ("conditionsModule", "identificationModule"),
    "InterventionSearch": ("armsInterventionsModule", "identificationModule"),
    None: ("conditionsModule", "armsInterventionsModule", "identificationModule"),
}
_PAGING = ("countTotal", "pageSize", "pageToken")


class Registry(Service):
    prefix = "/api/v2"

    def __init__(self):
        self.studies, self.aliases, self.tokens = {}, {}, {}
        self.most = 1000
        self._texts = {area: {} for area in _AREAS}
        super().__init__()

    def add(self, *studies):
        for study in studies:
            protocol = study["protocolSection"]
            self.studies[nct := protocol["identificationModule"]["nctId"]] = study
            for area, modules in _AREAS.items():
                self._texts[area][nct] = words(json.dumps([protocol.get(module) for module in modules]))

    @route("/studies", "query.term", "filter.advanced", "filter.ids", "fields", *_PAGING)
    def search(self, request):
        given = request.parameters
        asked = {name: value for name, value in given.items() if name not in _PAGING}
        if "pageToken" in given:
            if given["pageToken"] not in self.tokens:
                raise Refusal(400, "Invalid pageToken")
            first, found = self.tokens[given["pageToken"]]
            assert first == asked, "the parameters changed between pages"
        else:
            found = set(given["filter.ids"].split(",")) if "filter.ids" in given else set(self.studies)
            assert all(re.fullmatch(r"NCT\d{8}", nct) for nct in found)
            for name in given.keys() & {"query.term", "filter.advanced"}:
                found &= matching(given[name], self._find)
            found = sorted(found & self.studies.keys())
        size = min(int(given.get("pageSize", 10)), self.most)
        page = {"studies": [self._fields(self.studies[nct], given.get("fields")) for nct in found[:size]]}
        if given.get("countTotal") == "true" and "pageToken" not in given:
            page["totalCount"] = len(found)
        if found[size:]:
            page["nextPageToken"] = self.token(asked, found[size:])
        return Response(page, gave=[] if "fields" in given else found[:size])

    @route(r"/studies/(NCT\d{8})")
    def study(self, request, nct):
        if nct in self.aliases:
            raise Refusal(301, Location=f"{self.prefix}/studies/{self.aliases[nct]}")
        if nct not in self.studies:
            raise Refusal(404, "not found")
        return Response(self.studies[nct], gave=[nct])

    def token(self, asked, rest):
        self.tokens[token := f"page{len(self.log)}-{len(self.tokens)}"] = asked, rest
        return token

    def _find(self, area, value):
        if area != "LastUpdatePostDate":
            return holding(self._texts[area], value)
        low, high = value
        return [nct for nct, study in self.studies.items() if low <= _updated(study)["date"] <= high]

    def _fields(self, study, fields):
        if not fields:
            return study
        assert fields == "NCTId,LastUpdatePostDate,ReferencePMID,ReferenceType"
        protocol = study["protocolSection"]
        references = protocol.get("referencesModule", {}).get("references", [])
        return {
            "protocolSection": {
                "identificationModule": {"nctId": protocol["identificationModule"]["nctId"]},
                "statusModule": {"lastUpdatePostDateStruct": _updated(study)},
                "referencesModule": {
                    "references": [{key: each[key] for key in each.keys() & {"pmid", "type"}} for each in references]
                },
            }
        }


def _updated(study):
    return study["protocolSection"]["statusModule"]["lastUpdatePostDateStruct"]
