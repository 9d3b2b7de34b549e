"""The records that the nightly run fetches, and a deployment as its users reach it."""

import gzip
import json
import os
import re
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.cluster.servers.processes import answers, free_port, running

MED = Path(sys.executable).with_name("med")
# EMPEROR-Preserved, DELIVER and PRESERVED-HF have results. The other trials are the registry's shortest.
WITH_RESULTS = ("NCT03057951", "NCT03619213", "NCT03030235")
TRIALS, PAPERS = 100, 120
SAVED = (("ctgov", "--all"), ("pubmed", "--all"), ("dailymed", "--query", "haloperidol"))


def stock(sources, shared):
    with tarfile.open(shared / "sources/ctgov/studies.tar.xz") as archive:
        studies = {each.name: archive.extractfile(each).read() for each in archive if each.name.endswith(".json")}
    chosen = sorted(studies, key=lambda name: (not any(nct in name for nct in WITH_RESULTS), len(studies[name]), name))
    sources.ctgov.add(*(json.loads(studies[name]) for name in chosen[:TRIALS]))
    with tarfile.open(shared / "sources/pubmed/pubmed.tar.xz") as archive:
        (file,) = (each for each in archive if each.name.endswith("pubmed20n1015.xml.gz"))
        baseline = gzip.decompress(archive.extractfile(file).read()).decode()
    sources.pubmed.add(*re.findall(r"(?s)<PubmedArticle>.*?</PubmedArticle>", baseline)[:PAPERS])
    (label,) = (shared / "sources/spl").glob("haloperidol_*.xml")
    sources.dailymed.add(label.read_text(), "Haloperidol tablet")


class Deployment:
    """`med` with one profile's variables."""

    def __init__(self, variables, folder):
        self.variables, self._folder = variables, folder

    def __call__(self, *arguments, code=0):
        done = subprocess.run([MED, *arguments], env=os.environ | self.variables, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def sql(self, query, *options):
        return json.loads(self("sql", query, "--format", "json", *options))

    @contextmanager
    def serving(self):
        url = f"http://127.0.0.1:{(port := free_port())}"
        log = self._folder / f"serve-{port}.log"
        with (
            running([MED, "serve", "--port", port], log, answers(f"{url}/v1/health"), env=self.variables),
            httpx.Client(base_url=url, trust_env=False, timeout=120) as client,
        ):
            yield Service(client)


class Service:
    def __init__(self, client):
        self.client = client

    def get(self, path, **parameters):
        reply = self.client.get(path, params=parameters or None)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def post(self, path, **body):
        reply = self.client.post(path, json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def listed(self, path, **parameters):
        rows, cursor = [], ""
        while cursor is not None:
            page = self.get(path, limit=1000, cursor=cursor, **parameters)
            rows, cursor = rows + page["items"], page["next_cursor"]
        return rows

    def resources(self, kind):
        found, link = [], f"/fhir/{kind}?_count=200"
        while link:
            bundle = self.get(link)
            found += [entry["resource"] for entry in bundle.get("entry", ())]
            link = next((each["url"] for each in bundle["link"] if each["relation"] == "next"), None)
        return found


def in_any_order(rows, *ignored):
    """Comparable whatever the order, while a doubled row still shows. A graph stores no null, so none counts."""
    kept = ({name: value for name, value in row.items() if value is not None and name not in ignored} for row in rows)
    return sorted(kept, key=lambda row: json.dumps(row, sort_keys=True))
