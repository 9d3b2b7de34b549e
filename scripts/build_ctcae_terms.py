"""Derives the shipped table of CTCAE v5 terms from NCI's workbook, or its first sheet as TSV.

python -m scripts.build_ctcae_terms CTCAE_v5.0_2017-11-27.xlsx
"""

import argparse
from collections import defaultdict
from pathlib import Path

from extraction.arm_values.terms import CTCAE_TABLE
from ontology.vocabularies import ctcae
from schemas.errors import BadInputError

CREDIT = """\
# Common Terminology Criteria for Adverse Events (CTCAE) v5.0, 27 November 2017, U.S. National Cancer Institute.
# A US government work. MedDRA's codes and the "Other, specify" entries are left out.
# Each line is an organ class and then its terms. Written by scripts/build_ctcae_terms.py.
"""


def table_text(source: Path) -> str:
    terms = list(ctcae.read(source))
    organ_classes = {term.code: term.label for term in terms if not term.parents}
    members = defaultdict(list)
    for term in terms:
        if term.parents and not term.label.endswith(ctcae.CATCH_ALL):
            members[organ_classes[term.parents[0]]].append(term.label)
    return CREDIT + "".join("\t".join((organ_class, *names)) + "\n" for organ_class, names in members.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--out", type=Path, default=CTCAE_TABLE)
    arguments = parser.parse_args()
    try:
        arguments.out.write_text(table_text(arguments.source), encoding="utf-8")
    except (BadInputError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
