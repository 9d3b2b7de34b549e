"""What each page of the workspace costs, on records drawn at random from a home and on its largest.

    python benchmarks/workspace.py HOME [--pages 60]

Times are CPU milliseconds of this process, which holds the service and its client. No address is asked for twice, so
nothing comes from a cache of replies. Any reply but a 200 stops the run. It needs `chromium` for the last lines.
"""

import logging
import random
import shutil
import statistics
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urlsplit

from litestar.testing import TestClient
from playwright.sync_api import Route, sync_playwright

from api.app import create_app
from api.workspace.addresses import address, quote_address
from retrieval.snapshot import Snapshot
from schemas.home import Home
from schemas.settings import Settings

SERVICE = "http://127.0.0.1"


def addresses(snapshot: Snapshot, count: int) -> dict[str, list[str]]:
    draw = random.Random(1)

    def some(items: Iterable[str], most: int = count) -> list[str]:
        distinct = sorted(set(items))
        return draw.sample(distinct, min(most, len(distinct)))

    documents, studies = snapshot.rows("documents"), snapshot.rows("studies", has_results=True)
    largest = sorted(documents, key=lambda row: -row["characters"])[:5]
    tested = snapshot.rows("study_interventions", role="tested", study_id=[row["study_id"] for row in studies])
    drugs = some(row["concept_id"] for row in tested if row["concept_id"])
    names = [concept.label for concept in map(snapshot.catalog.get, drugs) if concept]
    conditions = [row["concept_id"] for row in snapshot.rows("study_conditions") if row["concept_id"]]
    broadest = sorted({above for each in conditions for above in snapshot.ancestors(each)})
    broadest = sorted(broadest, key=lambda each: len(snapshot.ancestors(each)))[:5]
    queries = some((" ".join(row["title"].split()[:5]) for row in documents if row["title"]), 2 * count)
    read = some(row["doc_id"] for row in documents if row["source"] != "gudid")
    return {
        "First page, coverage": ["/", "/coverage"],
        "Search": [address("/search", q=query) for query in queries[:count]],
        "Search, narrowed": [address("/search", q=query, kind="label") for query in queries[count:]],
        "Answers": [address("/ask", q=f"What are the side effects of {name}?") for name in names],
        "Document": [address("/documents", doc_id) for doc_id in read],
        "Document, the 5 largest, at a quote": [
            quote_address(row["doc_id"], row["characters"] - 9000, row["characters"] - 8900) for row in largest
        ],
        "Document, the 5 largest, whole": [address("/documents", row["doc_id"], part="all") for row in largest],
        "Study with results": [address("/studies", each) for each in some(row["study_id"] for row in studies)],
        "Study, the largest": [address("/studies", row["source_id"]) for row in largest if row["source"] == "ctgov"],
        "Concept": [address("/concepts", each) for each in some([*drugs, *conditions])],
        "Concept, the 5 broadest": [address("/concepts", each) for each in broadest],
        "Dossier": [address("/dossier", q=name) for name in names[: count // 6]],
        "Dossier, the 3 commonest conditions": [
            address("/dossier", q=concept.label)
            for each, _ in Counter(conditions).most_common(3)
            if (concept := snapshot.catalog.get(each))
        ],
    }


def report(name: str, paths: list[str], cost: Callable[[str], float]) -> None:
    times = [cost(path) for path in paths]
    print(f"| {name} | {len(times)} | {statistics.median(times):,.0f} | {max(times):,.0f} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--pages", type=int, default=60)
    options = parser.parse_args()
    with TestClient(create_app(Home(options.home, Settings())), base_url=SERVICE) as client:
        logging.disable()

        def served(path: str) -> float:
            started = time.process_time()
            client.get(path).raise_for_status()
            return 1000 * (time.process_time() - started)

        groups = addresses(client.app.state.live.snapshot, options.pages)
        print("| Page | Pages | Median, CPU ms | Most |\n|---|---|---|---|")
        for name, paths in groups.items():
            report(name, paths, served)

        def answer(route: Route) -> None:
            reply = client.get(urlsplit(route.request.url)._replace(scheme="", netloc="").geturl())
            route.fulfill(body=reply.content, content_type=reply.headers["content-type"])

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

            def drawn(path: str) -> float:
                with browser.new_page() as page:
                    page.route("**", answer)
                    session = page.context.new_cdp_session(page)
                    session.send("Performance.enable", {"timeDomain": "threadTicks"})
                    page.goto(SERVICE + path)
                    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
                    metrics = session.send("Performance.getMetrics")["metrics"]
                    return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

            for name in (name for name in groups if name.startswith("Document, ")):
                report(f"Chromium's main thread: {name}", groups[name], drawn)


if __name__ == "__main__":
    main()
