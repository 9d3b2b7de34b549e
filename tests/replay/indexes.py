"""The indexes of papers. Each holds `papers` by DOI, in its own form, and a search finds them all."""

import json
import re

from tests.replay.server import Refusal, Response, Service, bounded, route


class Index(Service):
    key = "test-key-5f3a9c"
    missing = "not found"

    def __init__(self):
        self.papers = {}
        super().__init__()

    def paper(self, doi):
        if doi not in self.papers:
            raise Refusal(404, self.missing)
        return self.papers[doi]

    def page(self, start, size):
        return list(self.papers.values())[start : start + size]


class OpenAlex(Index):
    shared_parameters = frozenset({"api_key", "select"})

    def admit(self, request):
        if request.parameters.get("api_key") != self.key:
            raise Refusal(401, {"error": f"the key {request.parameters.get('api_key')} is not valid"})

    @route("/works/https://doi.org/(.+)")
    def work(self, request, doi):
        paper = self.paper(doi)
        return Response({name: paper.get(name) for name in request.parameters["select"].split(",")}, gave=[doi])

    @route("/works", "search", "filter", "cursor", "per_page")
    def search(self, request):
        start = 0 if request.parameters["cursor"] == "*" else int(request.parameters["cursor"])
        page = self.page(start, bounded(request, "per_page", 25, 100))
        return {
            "meta": {"count": len(self.papers), "next_cursor": str(start + len(page)) if page else None},
            "results": page,
        }


class Crossref(Index):
    shared_parameters = frozenset({"mailto"})
    missing = "Resource not found."

    @route("/works/([^/]+)")
    def work(self, request, doi):
        return Response({"status": "ok", "message": self.paper(doi)}, gave=[doi])

    @route("/works", "query", "filter", "cursor", "rows")
    def search(self, request):
        """The cursor is the same for every page: the server remembers the place."""
        start = 0 if request.parameters["cursor"] == "*" else self._place
        page = self.page(start, bounded(request, "rows", 20, 1000))
        self._place = start + len(page)
        return {"message": {"total-results": len(self.papers), "next-cursor": "DnF1ZXJ5", "items": page}}


class Unpaywall(Index):
    prefix = "/v2"

    @route("/(.+)", "email")
    def work(self, request, doi):
        if request.parameters.get("email", "example.com").endswith("example.com"):
            raise Refusal(422, {"error": True, "message": "Please use your own email address"})
        return Response(self.paper(doi), gave=[doi])


class Core(Index):
    prefix = "/v3"

    def admit(self, request):
        if request.headers.get("authorization") != f"Bearer {self.key}":
            raise Refusal(401)

    @route("/search/works", "q", "limit", "offset")
    def search(self, request):
        dois = re.findall(r'doi:"([^"]+)"', request.parameters["q"])
        found = [paper for doi, paper in self.papers.items() if doi in dois or not dois]
        start = bounded(request, "offset", 0, 10_000)
        return {"totalHits": len(found), "results": found[start : start + bounded(request, "limit", 10, 100)]}


class SemanticScholar(Index):
    prefix = "/graph/v1"
    shared_parameters = frozenset({"fields"})

    def admit(self, request):
        if request.headers.get("x-api-key") != self.key:
            raise Refusal(403, {"message": "Forbidden"})

    @route("/paper/batch", methods=("POST",))
    def batch(self, request):
        ids = json.loads(request.body)["ids"]
        assert len(ids) <= 500 and all(each.startswith("DOI:") for each in ids)
        return Response(
            [self.papers.get(each[4:]) for each in ids], gave=[each for each in ids if each[4:] in self.papers]
        )

    @route("/paper/search", "query", "offset", "limit")
    def search(self, request):
        start, size = int(request.parameters.get("offset", 0)), bounded(request, "limit", 100, 100)
        assert start + size <= 1000
        return {"total": len(self.papers), "offset": start, "data": self.page(start, size)}
