"""Linking speed beside gilda's, on the same texts and the same names, in one run.

    python -m benchmarks.linking GOLD.pubtator.gz

Needs `uv sync --group benchmarks`. Building either side's dictionary is not timed; medkg starts with cold caches.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence, Sized
from multiprocessing import Process
from pathlib import Path

from gilda import Grounder, Term  # type: ignore[import-not-found]
from gilda.ner import annotate  # type: ignore[import-not-found]
from gilda.process import normalize  # type: ignore[import-not-found]

from evaluation.pubtator import read_pubtator
from ontology.catalog import Catalog
from ontology.compilation import compile_catalog
from ontology.default import default_concepts
from ontology.linking.linker import link


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, nargs="+", help="PubTator files, of which only the text is used")
    texts = [document.text for path in parser.parse_args().gold for document in read_pubtator(path)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "default.catalog"
        # In a process of its own, or compiling would warm the caches that the linker uses.
        compiler = Process(target=_compile_default, args=(path,))
        compiler.start()
        compiler.join()
        catalog = Catalog.open(path)
        ours = _measure("medkg", texts, lambda text: link(text, catalog))
        grounder = _grounder(catalog)
        theirs = _measure("gilda", texts, lambda text: annotate(text, grounder=grounder))
    print(f"medkg is {ours / theirs:.1f} times as fast")


def _compile_default(path: Path) -> None:
    compile_catalog(default_concepts(), path)


def _grounder(catalog: Catalog) -> Grounder:
    terms = []
    for concept in catalog:
        system, _, code = concept.concept_id.partition(":")
        for name in concept.synonyms:
            if normalized := normalize(name.text).strip():
                status = "name" if name.kind == "label" else "synonym"
                terms.append(Term(normalized, name.text, system, code, concept.label, status, name.vocabulary))
    grounder = Grounder(terms)
    grounder.gilda_disambiguators = {}  # which it would download; without them it only runs faster
    annotate("Heart failure.", grounder=grounder)  # it builds an index on first use
    return grounder


def _measure(name: str, texts: Sequence[str], linker: Callable[[str], Sized]) -> float:
    started = time.process_time()
    mentions = sum(len(linker(text)) for text in texts)
    speed = sum(map(len, texts)) / (time.process_time() - started)
    print(f"{name}: {speed:,.0f} characters a CPU-second, {mentions:,} mentions in {len(texts):,} texts")
    return speed


if __name__ == "__main__":
    main()
