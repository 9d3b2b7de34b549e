"""Cosines of neighbouring sentences within and across paragraphs, by which to choose `chunking.prose_cosine`.

python -m benchmarks.coherence --home DIR
"""

import argparse
from itertools import pairwise

import numpy as np

from extraction.sentences import split_sentences
from inference.encoder import open_encoder
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.documents import Block
from schemas.home import find_home

PARAGRAPHS = """
    SELECT blocks.* FROM blocks JOIN documents USING (doc_id)
    WHERE source = 'pmc' AND block_type = 'paragraph' ORDER BY doc_id, start_char LIMIT ?
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("--paragraphs", type=int, default=300)
    options = parser.parse_args()
    home, sentences = find_home(options.home), []
    for row in Views(Lakehouse(home.lakehouse_uri)).stream(PARAGRAPHS, [options.paragraphs]):
        block = Block(**{name: row[name] for name in Block.__struct_fields__})
        sentences += (((row["doc_id"], block.path), block.start_char, each.text) for each in split_sentences(block))
    encode = open_encoder(home.settings.encoder).prepare(text for *_, text in sentences)
    pairs = [(encode(a[2]) @ encode(b[2]), a[1] != b[1]) for a, b in pairwise(sentences) if a[0] == b[0]]
    cosines, across = map(np.array, zip(*pairs, strict=True))
    print(f"{np.sum(~across):,} pairs within a paragraph and {np.sum(across):,} across. The shares that fall below:")
    for least in np.arange(0.3, 0.91, 0.05):
        below = cosines < least
        print(f"{least:.2f}  within {np.mean(below[~across]):.2f}  across {np.mean(below[across]):.2f}")


if __name__ == "__main__":
    main()
