"""Parsing speed beside pubmed_parser and a bare lxml parse, in records per CPU-second.

    python benchmarks/parsing.py FOLDER    # holds pmc/ and pubmed/

Every contender starts from the same files on disk. medkg's time covers finding the format, cutting out the records
and building the text, blocks, table cells and offsets.
"""

import gzip
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from datetime import UTC, datetime
from io import StringIO
from pathlib import Path

import pubmed_parser
from lxml import etree

from extraction.building.builder import DocumentBuilder
from extraction.xml_parser import parse_xml
from jobs.ingest.files import read_paths
from jobs.ingest.inputs import Record
from jobs.parse import parse_record
from schemas.ledger import RawRecord
from schemas.settings import Limits

ROUNDS = 5
POWER_OF_TEN = re.compile(rb"\b10<sup>([0-9]{1,2})</sup>")


def records(path: Path) -> list[Record]:
    return [found for found in read_paths([path], Limits(), Path()) if isinstance(found, Record)]


def medkg(file: Path) -> list[DocumentBuilder]:
    now = datetime.now(UTC)
    built = [parse_record(RawRecord(found.format, found.origin, "", found.content, now)) for found in records(file)]
    for builder in built:
        builder.finish()
    return built


def peer_jats(file: Path) -> tuple[list[dict], list[dict]]:
    """The four calls that give what medkg gives: metadata and abstract, paragraphs, captions and tables."""
    results = []
    for parse in (
        pubmed_parser.parse_pubmed_xml,
        lambda name: pubmed_parser.parse_pubmed_paragraph(name, all_paragraph=True),
        pubmed_parser.parse_pubmed_caption,
        lambda name: pubmed_parser.parse_pubmed_table(name, return_xml=False),
    ):
        results.append([])
        with suppress(Exception), redirect_stdout(StringIO()):  # it raises on some real articles
            results[-1] = parse(str(file)) or []
    return results[1], results[3]


def race(title: str, count: int, files: list[Path], contenders: dict[str, Callable[[Path], object]]) -> None:
    seconds = dict.fromkeys(contenders, float("inf"))
    for _ in range(ROUNDS):
        for name, parse in contenders.items():
            started = time.process_time()
            for file in files:
                parse(file)
            seconds[name] = min(seconds[name], time.process_time() - started)
    print(f"\n{title}: {count:,} records, best of {ROUNDS}")
    for name, spent in seconds.items():
        print(
            f"  {name:<14}{count / spent:>8,.0f} a CPU-second   {seconds['pubmed_parser'] / spent:.2f}× pubmed_parser"
        )


def compare_content(files: list[Path]) -> None:
    counts = {name: [0, 0, 0] for name in ("tables with cells", "powers of ten kept")}
    for file in files:
        (ours,), (paragraphs, tables) = medkg(file), peer_jats(file)
        content = file.read_bytes()
        in_source = len(parse_xml(content).xpath("//table[.//td]"))
        found = [in_source, sum(block.block_type == "table" for block in ours.blocks), len(tables)]
        counts["tables with cells"] = [
            total + more for total, more in zip(counts["tables with cells"], found, strict=True)
        ]
        if POWER_OF_TEN.search(content):
            texts = (ours.document.text, " ".join(paragraph["text"] for paragraph in paragraphs) + str(tables))
            found = [1, *(bool(re.search(r"10(\^|[⁰¹²³⁴-⁹])", text)) for text in texts)]
            counts["powers of ten kept"] = [
                total + more for total, more in zip(counts["powers of ten kept"], found, strict=True)
            ]
    for name, (in_source, by_medkg, by_peer) in counts.items():
        print(f"  {name}: {in_source:,} in the source, {by_medkg:,} by medkg, {by_peer:,} by pubmed_parser")
    print("  (powers of ten count the articles that have one)")


def main(sources: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        articles = []
        for number, record in enumerate(records(sources / "pmc")):
            articles.append(Path(scratch, f"{number}.nxml"))
            articles[-1].write_bytes(record.content)
        race("JATS", len(articles), articles, {"medkg": medkg, "pubmed_parser": peer_jats, "bare lxml": etree.parse})
        compare_content(articles)

        # One gzipped set, as NLM's baseline files are; pubmed_parser reads no other, and only <PubmedArticle>.
        found = (
            re.search(rb"(?s)<PubmedArticle>.*</PubmedArticle>", record.content)
            for record in records(sources / "pubmed")
        )
        citations = [citation[0] for citation in found if citation]
        baseline = Path(scratch, "baseline.xml.gz")
        baseline.write_bytes(gzip.compress(b"<PubmedArticleSet>%b</PubmedArticleSet>" % b"\n".join(citations)))
        contenders = {
            "medkg": medkg,
            "pubmed_parser": lambda file: list(pubmed_parser.parse_medline_xml(str(file))),
            "bare lxml": lambda file: etree.fromstring(gzip.decompress(file.read_bytes())),
        }
        race("PubMed", len(citations), [baseline], contenders)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
