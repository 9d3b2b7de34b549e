"""Every speed target beside its measured figure, and the time of each command, source, stage and route.

    python -m benchmarks.table SOURCES [--parts PART...] [--every N] [--vocabulary KIND PATH] [--txtai PYTHON ABSTRACTS]

SOURCES holds ctgov/, pmc/, pubmed/, spl/ and openfda/. Results are printed as they come, and the table at the end.
A part that fails is reported, and the others go on. Homes are made in TMPDIR, and each is removed once it has served.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from benchmarks.copies import MOST_COPIES, templates, write_copy
from benchmarks.waits import command_seconds, print_commands, print_routes
from benchmarks.whole_run import NO_EMBEDDING, SOURCES, measure, print_sources

Figures = Iterator[tuple[str, str]]  # a key of `TARGETS`, and what was measured

TARGETS = {
    "JATS": ("Parsing JATS", "2 times pubmed_parser"),
    "PubMed": ("Parsing PubMed", "1.5 times pubmed_parser"),
    "indexing": ("Files to searchable", "5 times txtai"),
    "query": ("Fused query, p95", "A quarter of LanceDB hybrid"),
    "pipeline": ("The pipeline without embedding", "200 documents a second"),
    "service": ("Search API", "250 a second, p95 under 450 ms"),
    "time": ("Ten times the corpus: time", "At most 11 times"),
    "memory": ("Ten times the corpus: peak memory", "At most 1.5 times"),
    "changed": ("Ten changed records in that home", "At most twice an empty home"),
    "--help": ("`med --help`", "0.2 s"),
    "sql": ("`med sql`", "1 s"),
    "search": ("`med search`", "1.5 s"),
}
_EXAMPLES = Path(__file__).parent.parent / "examples"
_PARSING = re.compile(r"(?m)^(JATS|PubMed): .*\n +medkg +(.*)")


def small(options: Namespace, scratch: Path) -> Figures:
    """examples/, really embedded"""
    measure(scratch / "first", _EXAMPLES)  # downloads the encoder and compiles the catalog, once for each machine
    print(f"  {'all':<12}", measure(home := scratch / "home", _EXAMPLES), flush=True)
    print_commands(home)
    print_routes(home)
    if options.vocabulary:
        seconds = command_seconds(home, "catalog", "load", *options.vocabulary)
        print(f"  med catalog load {' '.join(options.vocabulary)}: {seconds:.1f} s")
    yield from ()


def parsing(options: Namespace, scratch: Path) -> Figures:
    """beside pubmed_parser"""
    for name, figure in _PARSING.findall(_benchmark("parsing", options.sources)):
        yield name, " ".join(figure.replace("second ", "second; ").split())


def sources(options: Namespace, scratch: Path) -> Figures:
    """each alone in an empty home, without embedding; the stages' seconds follow"""
    print_sources(options.sources, *NO_EMBEDDING)
    yield from ()


def corpus(options: Namespace, scratch: Path) -> Figures:
    """all sources without embedding; then, with random vectors, commands, routes, search and the service"""
    run = measure(home := scratch / "home", *NO_EMBEDDING, *(options.sources / name for name in SOURCES))
    print(f"  {'all':<12}", run, flush=True)
    yield "pipeline", f"{run.records / run.seconds:.0f} a second: {run.records:,} records in {run.seconds:.1f} s"
    _benchmark("random_vectors", home)
    seconds = print_commands(home)
    yield from ((name, f"{seconds[name]:.2f} s") for name in ("--help", "sql", "search"))
    print_routes(home)
    if "search" in options.parts:
        yield "query", _benchmark("searching", home).splitlines()[-1]
    if "service" in options.parts:
        yield (
            "service",
            _benchmark("load", home, "--rates", "150", "250", "--seconds", "8", "--workers", "2").splitlines()[-1],
        )


def indexing(options: Namespace, scratch: Path) -> Figures:
    """beside txtai, really embedded"""
    if options.txtai:
        python, abstracts = options.txtai
        yield "indexing", _benchmark("indexing", abstracts, python, "--abstracts", "1000").splitlines()[-1]
    else:
        print("  left out: it needs --txtai")


def tenfold(options: Namespace, scratch: Path) -> Figures:
    """one copy of the corpus with changed ids and text, and ten, without embedding"""
    base = "the whole corpus" if options.every == 1 else f"one record in {options.every}"
    print(f"  The base is {base}.", flush=True)
    records = templates([options.sources / name for name in SOURCES], options.every)
    copies = [write_copy(records, number, scratch / f"{number}.tar") for number in range(MOST_COPIES)]
    by_format = [list(group) for _, group in groupby(records, lambda record: record.format)]
    ten = [group[len(group) * at // 10] for at, group in zip(range(10), by_format * 10, strict=False)]
    del records, by_format
    print(f"  {'one copy':<12}", one := measure(scratch / "one", *NO_EMBEDDING, copies[0]), flush=True)
    shutil.rmtree(scratch / "one")
    print(f"  {'ten copies':<12}", large := measure(home := scratch / "ten", *NO_EMBEDDING, *copies), flush=True)
    yield (
        "time",
        f"{large.seconds / one.seconds:.1f} times: {large.seconds:.0f} s against {one.seconds:.0f} s, on {base}",
    )
    yield (
        "memory",
        f"{large.megabytes / one.megabytes:.2f} times: {large.megabytes:,.0f} MB against {one.megabytes:,.0f}",
    )
    for file in copies:
        file.unlink()
    changed = write_copy(ten, 0, scratch / "changed.tar", edition=2)
    print(f"  {'ten, alone':<12}", empty := measure(scratch / "empty", *NO_EMBEDDING, changed), flush=True)
    print(f"  {'ten changed':<12}", full := measure(home, *NO_EMBEDDING, changed), flush=True)
    yield "changed", f"{full.seconds / empty.seconds:.2f} times: {full.seconds:.1f} s against {empty.seconds:.1f} s"
    print_commands(home, slow=False)
    print_routes(home)


def cluster(options: Namespace, scratch: Path) -> Figures:
    """OpenSearch and Neo4j, loaded with one record in 8 and random vectors"""
    records = templates([options.sources / name for name in SOURCES], 8)
    measure(home := scratch / "home", *NO_EMBEDDING, write_copy(records, 0, scratch / "records.tar"))
    _benchmark("random_vectors", home)
    _benchmark("cluster_loads", home)
    yield from ()


PARTS = {part.__name__: part for part in (small, parsing, corpus, tenfold, indexing, sources, cluster)}
_WITHIN_CORPUS = ("search", "service")


def _benchmark(name: str, *arguments: str | Path) -> str:
    """Runs another of the benchmarks, and shows and gives what it prints."""
    command, lines = [sys.executable, "-u", "-m", f"benchmarks.{name}", *arguments], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            print(f"  {line}", end="", flush=True)
            lines.append(line)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return "".join(lines)


def main() -> int:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=lambda name: Path(name).resolve())
    names = [*PARTS, *_WITHIN_CORPUS]
    parser.add_argument("--parts", nargs="+", choices=names, default=names, help="search and service need corpus")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="tenfold copies only every Nth record")
    parser.add_argument("--vocabulary", nargs=2, metavar=("KIND", "PATH"), help="to time `med catalog load`")
    parser.add_argument("--txtai", nargs=2, metavar=("PYTHON", "ABSTRACTS"), help="as for benchmarks.indexing")
    options, measured, failed = parser.parse_args(), {}, False
    started = time.perf_counter()
    print(f"{os.cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f} at the start")
    try:
        for name in filter(PARTS.__contains__, options.parts):
            print(f"\n[{time.perf_counter() - started:.0f} s] {name}: {PARTS[name].__doc__}", flush=True)
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    for key, figure in PARTS[name](options, Path(scratch)):
                        measured[key] = figure
            except Exception as error:
                failed = True
                traceback.print_exc()
                print((getattr(error, "stderr", None) or b"").decode(), file=sys.stderr)
    finally:  # also after Ctrl-C
        print(f"\n[{time.perf_counter() - started:.0f} s]\n\n| Work | Target | Measured |\n|---|---|---|")
        for key, (work, target) in TARGETS.items():
            print(f"| {work} | {target} | {measured.get(key, 'Not measured')} |")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
