"""DailyMed, openFDA and AccessGUDID."""

import json
import re
from urllib.parse import urlencode

from tests.replay.queries import holding, matching, words
from tests.replay.server import Refusal, Response, Service, bounded, route


class DailyMed(Service):
    prefix = "/dailymed/services/v2"

    def __init__(self):
        self.labels = {}
        super().__init__()

    def add(self, xml, title, published="2024-01-01"):
        set_id = re.search(r'<setId root="([^"]+)"', xml)[1]
        version = int(re.search(r'<versionNumber value="(\d+)"', xml)[1])
        self.labels[set_id] = xml, published, {"setid": set_id, "spl_version": version, "title": title.upper()}

    @route("/spls.json", "drug_name", "setid", "published_date", "published_date_comparison", "page", "pagesize")
    def listing(self, request):
        given = request.parameters
        assert "published_date" not in given or given["published_date_comparison"] == "gte"
        found = [
            listed
            for set_id, (_, published, listed) in sorted(self.labels.items())
            if given.get("drug_name", "").upper() in listed["title"]
            and given.get("setid", set_id) == set_id
            and published >= given.get("published_date", "")
        ]
        size, page = bounded(request, "pagesize", 100, 100), int(given.get("page", 1))
        assert page >= 1
        metadata = {"total_elements": len(found), "total_pages": -(-len(found) // size), "next_page": "null"}
        return {"data": found[(page - 1) * size : page * size], "metadata": metadata}

    @route(r"/spls/([0-9a-f-]+)\.xml")
    def label(self, request, set_id):
        if set_id not in self.labels:
            raise Refusal(404)
        return Response(self.labels[set_id][0], gave=[set_id])


class OpenFda(Service):
    shared_parameters = frozenset({"api_key"})

    def __init__(self):
        self.records = {"drug/label": [], "drug/event": [], "device/udi": []}
        super().__init__()

    @route(r"/(drug/label|drug/event|device/udi)\.json", "search", "sort", "limit", "skip", "search_after")
    def search(self, request, endpoint):
        given, records = request.parameters, self.records[endpoint]

        def find(field, value):
            texts = {number: _values(record, field) for number, record in enumerate(records)}
            if isinstance(value, tuple):
                return [number for number, text in texts.items() if value[0] <= text.strip('"') <= value[1]]
            return holding({number: words(text) for number, text in texts.items()}, value)

        found = sorted(matching(given["search"], find)) if "search" in given else list(range(len(records)))
        limit, skip = bounded(request, "limit", 1, 1000), bounded(request, "skip", 0, 25_000)
        assert not (skip and "search_after" in given)
        rest = [number for number in found if number > int(given.get("search_after", -1))][skip:]
        if not rest:
            raise Refusal(404, {"error": {"code": "NOT_FOUND", "message": "No matches found!"}})
        # The link repeats every parameter, the key among them.
        link = f"{self.url}/{endpoint}.json?{urlencode(given | {'skip': 0, 'search_after': rest[:limit][-1]})}"
        page = {"meta": {"results": {"total": len(found)}}, "results": [records[number] for number in rest[:limit]]}
        return Response(page, headers={"Link": f'<{link}>; rel="next"'} if rest[limit:] else {}, gave=rest[:limit])


def _values(record, field):
    return json.dumps(record.get(field.partition(".")[0], "") if field else record)


class AccessGudid(Service):
    prefix = "/api/v3"

    def __init__(self):
        self.devices = {}
        super().__init__()

    @route("/devices/lookup.json", "di")
    def lookup(self, request):
        if (di := request.parameters["di"]) not in self.devices:
            raise Refusal(404, {"error": "No device found"})
        return Response(self.devices[di], gave=[di])
