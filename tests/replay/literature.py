"""PubMed's E-utilities and files, PMC's bucket, and Europe PMC."""

import gzip
import re
from collections import defaultdict
from datetime import date, timedelta
from hashlib import md5

from tests.records import citations
from tests.replay.queries import holding, matching, words
from tests.replay.server import Refusal, Response, Service, Site, encoded, route, unless_unchanged

_EITHER = ("GET", "POST")


class Eutils(Service):
    prefix = "/entrez/eutils"
    shared_parameters = frozenset({"db", "retmode", "tool", "email", "api_key"})

    def __init__(self):
        self.records, self.dates = {}, {"mdat": {}, "edat": {}}
        self._texts, self._types, self._trials = {}, {}, defaultdict(set)
        super().__init__()

    def add(self, *records):
        for record in records:
            self.records[pmid := re.search(r"<PMID[^>]*>(\d+)", record)[1]] = record
            revised = re.search(r"(?s)<DateRevised>(.*?)</DateRevised>", record)
            self.dates["mdat"][pmid] = "/".join(re.findall(r"\d+", revised[1])) if revised else "2000/01/01"
            self.dates["edat"][pmid] = f"{date(2000, 1, 1) + timedelta(days=int(pmid) % 7000):%Y/%m/%d}"
            self._texts[pmid] = words(
                " ".join(re.findall(r"<(?:ArticleTitle|AbstractText|DescriptorName)[^>]*>([^<]*)", record))
            )
            self._types[pmid] = words(" ".join(re.findall(r"<PublicationType\b[^>]*>([^<]*)", record)))
            for trial in re.findall(r"<AccessionNumber>(NCT\d+)", record):
                self._trials[trial].add(pmid)

    def admit(self, request):
        assert request.parameters["db"] == "pubmed"

    @route("/esearch.fcgi", "term", "retmax", "retstart", "datetype", "mindate", "maxdate", methods=_EITHER)
    def search(self, request):
        given = request.parameters
        assert given["retmode"] == "json"
        start, most = int(given.get("retstart", 0)), int(given.get("retmax", 20))
        if start > 9998:
            return {"esearchresult": {"ERROR": "'retstart' cannot be larger than 9998"}}
        found = matching(given["term"], self._find) & self.records.keys()
        if given.keys() & {"datetype", "mindate", "maxdate"}:
            days = self.dates[given["datetype"]]
            found = {pmid for pmid in found if given["mindate"] <= days[pmid] <= given["maxdate"]}
        ids = sorted(found, key=int, reverse=True)[:9999][start : start + most] if most else []
        return {"header": {"type": "esearch"}, "esearchresult": {"count": str(len(found)), "idlist": ids}}

    @route("/efetch.fcgi", "id", methods=_EITHER)
    def fetch(self, request):
        ids = request.parameters["id"].split(",")
        assert request.parameters["retmode"] == "xml"
        assert len(ids) < 200 or request.method == "POST"
        ids = [pmid for pmid in ids if pmid in self.records]
        return Response(citations(*map(self.records.get, ids)), gave=ids)

    def _find(self, tag, value):
        if tag == "uid":
            low, _, high = value.partition(":")
            return [pmid for pmid in self.records if int(low) <= int(pmid) <= int(high)] if high else [value]
        if tag in ("si", "sb"):
            return self._trials[value] if tag == "si" else self.records
        return holding({"pt": self._types, "tiab": self._texts, "mh": self._texts, None: self._texts}[tag], value)


class PubMedFiles(Site):
    def __init__(self):
        super().__init__()
        self.delete()
        self.publish("updatefiles")

    def delete(self, *pmids):
        self.files["/deleted.pmids.gz"] = gzip.compress("".join(f"{pmid}\n" for pmid in pmids).encode(), mtime=0)

    def publish(self, folder, **files):
        for name, text in files.items():
            self.files[f"/{folder}/{name}.xml.gz"] = content = gzip.compress(text.encode())
            self.files[f"/{folder}/{name}.xml.gz.md5"] = f"MD5({name}.xml.gz)= {md5(content).hexdigest()}\n"
        names = [path.split("/")[2] for path in self.files if path.startswith(f"/{folder}/pubmed")]
        links = "".join(f'<a href="{name}">{name}</a>\n' for name in names)
        self.files[f"/{folder}/"] = Response(f"<html><title>Index of /pubmed/{folder}</title><pre>{links}</pre></html>")


class PmcBucket(Service):
    def __init__(self):
        self.articles = {}
        super().__init__()

    def add(self, pmcid, xml, version=1, **metadata):
        name = f"{pmcid}.{version}"
        link = f"s3://pmc-oa-opendata/{name}/{name}.xml?md5={md5(encoded(xml)).hexdigest()}"
        known = {"pmcid": pmcid, "version": version, "license_code": "CC BY", "is_retracted": False, "xml_url": link}
        self.articles[name] = xml, known | metadata

    @route("/", "list-type", "prefix", "delimiter")
    def listing(self, request):
        assert (request.parameters["list-type"], request.parameters["delimiter"]) == ("2", "/")
        names = sorted(name for name in self.articles if name.startswith(request.parameters["prefix"]))
        prefixes = "".join(f"<CommonPrefixes><Prefix>{name}/</Prefix></CommonPrefixes>" for name in names)
        return f'<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/"><Prefix>{request.parameters["prefix"]}</Prefix>{prefixes}</ListBucketResult>'

    @route(r"/metadata/(PMC\d+\.\d+)\.json")
    def metadata(self, request, name):
        return unless_unchanged(request, self.articles[name][1], [])

    @route(r"/(PMC\d+\.\d+)/\1\.xml")
    def article(self, request, name):
        return Response(self.articles[name][0], gave=[name])


class EuropePmc(Service):
    prefix = "/europepmc/webservices/rest"

    def __init__(self):
        self.results, self.texts = [], {}
        super().__init__()

    @route("/search", "query", "format", "resultType", "cursorMark", "pageSize")
    def search(self, request):
        given = request.parameters
        size, mark = int(given.get("pageSize", 25)), given.get("cursorMark", "*")
        if size > 1000 or given["format"] != "json":
            return {"errCode": 404, "errMsg": "Invalid page size provided"}
        found, start = sorted(matching(given["query"], self._find)), 0 if mark == "*" else int(mark[3:])
        page = [self.results[number] for number in found[start : start + size]]
        # The last page's mark leads to an empty page, which gives the same mark again.
        return {"hitCount": len(found), "nextCursorMark": f"AoI{start + len(page)}", "resultList": {"result": page}}

    @route(r"/(PMC\d+)/fullTextXML")
    def text(self, request, pmcid):
        if pmcid not in self.texts:
            raise Refusal(404)
        return Response(self.texts[pmcid], gave=[pmcid])

    def _find(self, field, value):
        if field == "UPDATE_DATE":
            return [n for n, each in enumerate(self.results) if value[0] <= each["firstIndexDate"] <= value[1]]
        key = {"PMCID": "pmcid", None: "title"}[field]
        return holding({n: words(each.get(key)) for n, each in enumerate(self.results)}, value)
