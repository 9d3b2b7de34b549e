"""What `linking.near_names` offers on PubTator gold sets, with the home's catalog and encoder.

python -m benchmarks.near_names --home DIR GOLD...
"""

import argparse
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from evaluation.link_verdicts import FAMILIES, is_right, link_gold_spans
from evaluation.pubtator import read_pubtator
from inference.encoder import open_encoder
from jobs.catalog import open_catalog
from jobs.link.concept_vectors import concept_vectors
from ontology.linking.near_names import Name, near_mentions
from schemas.home import find_home


def measure(gold_set, catalog, encode, concepts):
    def place(lead, gold):
        """Of the first right candidate, from 1, or 0."""
        each = (replace(lead, candidates=(candidate,)) for candidate in lead.candidates)
        return next((number for number, one in enumerate(each, 1) if is_right(one, gold, catalog)), 0)

    counts = Counter()
    for document in read_pubtator(gold_set):
        text = document.text
        for gold, found in zip(document.mentions, link_gold_spans(document, catalog), strict=True):
            if gold.codes and found is None:
                counts["gold names in which the dictionary finds nothing"] += 1
                name = Name(gold.start_char, gold.end_char, FAMILIES[gold.kind])
                for lead in near_mentions(text, [name], encode, concepts):
                    counts["  linked"] += bool(lead.concept_id or lead.codes)
                    counts["  the first is right"] += place(lead, gold) == 1
                    counts["  one of five is right"] += place(lead, gold) > 0
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", required=True)
    parser.add_argument("gold", type=Path, nargs="+")
    options = parser.parse_args()
    home = find_home(options.home)
    catalog = open_catalog(home)
    concepts = concept_vectors(home, catalog)
    for gold_set in options.gold:
        print(gold_set)
        for what, count in measure(gold_set, catalog, open_encoder(home.settings.encoder).encode, concepts).items():
            print(f"{count:7,}  {what}")


if __name__ == "__main__":
    main()
