"""Copies of a corpus that nothing stored or remembered of another copy can answer for.

Each has its own trial, paper and label ids, which refer to each other as in the original, and its own made-up word
at the ends of sentences and in the titles of trials and papers.
"""

import re
import tarfile
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path

from jobs.ingest.files import read_paths
from jobs.ingest.inputs import Record
from schemas.settings import Limits

MOST_COPIES = 10  # a copy's number replaces the first digit of a registry id, which is 0 in all real ones
_SLOT = b"\0"  # no JSON or XML holds it
_WORD_SLOT = b"\1"
_CHANGES = [
    (re.compile(pattern), replacement.replace(b"#", _SLOT).replace(b"@", _WORD_SLOT))
    for pattern, replacement in (
        (rb"NCT0(?=[0-9]{7})", b"NCT#"),
        (rb"""(<PMID[^>]*>|="(?:pmid|pubmed|pmc|pmcid)">(?:PMC)?|"pmid": ?")(?=[0-9])""", rb"\g<1>1#"),
        (rb"(10\.[0-9]{4,9}/)", rb"\g<1>#."),  # a DOI
        (rb"(-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{11})[0-9a-fA-F]", rb"\g<1>#"),  # a set id
        (rb'(</ArticleTitle>|</article-title>|",\s*"officialTitle")', rb" @\g<1>"),
        (rb"\.(?<=[a-z]{3}\.)(?= [A-Z]|</)", b" @."),
    )
]


def templates(folders: Iterable[Path], every: int) -> list[Record]:
    """Every so-manyth record of each folder, with slots for what a copy changes."""
    records = []
    for folder in folders:
        found = (each for each in read_paths([folder], Limits(), Path()) if isinstance(each, Record))
        for record in islice(found, 0, None, every):
            content = record.content
            for pattern, replacement in _CHANGES:
                content = pattern.sub(replacement, content)
            records.append(record._replace(content=content))
    return records


def write_copy(records: Iterable[Record], number: int, file: Path, edition: int = 1) -> Path:
    """A later `edition` has the same ids and longer text, so it replaces the earlier."""
    with tarfile.open(file, "w") as archive:
        for name, content in _filled(records, number, edition):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, BytesIO(content))
    return file


def _filled(records: Iterable[Record], number: int, edition: int) -> Iterator[tuple[str, bytes]]:
    word = b"q" + b"bcdfghjklm"[number : number + 1] + b"u" * edition
    for place, record in enumerate(records):
        content = record.content.replace(_SLOT, b"%d" % number).replace(_WORD_SLOT, word)
        yield f"{place}.{'json' if content.lstrip().startswith(b'{') else 'xml'}", content
