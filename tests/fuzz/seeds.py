"""Small records to mutate, cut from whole ones: a mutation then meets a fact, and a round takes milliseconds."""

import json
import re

from lxml import etree

from jobs.ingest.files import read_paths
from jobs.ingest.inputs import Record
from schemas.settings import Limits
from tests.records import article

_SUFFIXES = {"guideline_page": "html", "markdown": "md", "text": "txt"}
_HOLDS_FACTS = re.compile(rb"95%|\d ?mg|[Pp] ?[<=]|\d%|recommend|[Ee]ligible|randomi[sz]ed")
_LARGEST = 40_000  # bytes


def _shortened(value, random):
    if isinstance(value, dict):
        return {key: _shortened(inner, random) for key, inner in value.items() if key != "contactsLocationsModule"}
    if isinstance(value, list):
        start = random.randrange(len(value) - 3) if len(value) > 6 else 0
        return [_shortened(inner, random) for inner in value[start : start + 4]]
    return value


def _pieces(record, random):
    if record.content.startswith(b"{"):
        whole = json.loads(record.content)
        if record.format == "openfda":
            names = [name for name in whole if name.startswith(("adverse", "dosage_and", "clinical_st"))]
            whole = {name: whole[name] for name in ["set_id", *random.sample(names, min(2, len(names)))]}
        yield "record.json", json.dumps(_shortened(whole, random)).encode()
    elif record.format == "jats" and len(record.content) > _LARGEST:
        root = etree.fromstring(record.content, etree.XMLParser(resolve_entities=False))
        for tag in ("table-wrap", "p", "abstract"):
            parts = [part for part in map(etree.tostring, root.iter(tag)) if _HOLDS_FACTS.search(part)]
            chosen = b"".join(random.sample(parts, min(len(parts), 3 if tag == "p" else 1))).decode()
            if chosen and not re.search(r"&(?!lt;|gt;|amp;|#)", chosen):
                body = f"<sec><title>Results</title>{chosen}</sec>"
                yield "record.xml", (article(meta=chosen) if tag == "abstract" else article(body)).encode()
    else:
        yield f"record.{_SUFFIXES.get(record.format, 'xml')}", record.content


def seeds(folders, random, most_of_a_format):
    """By format, lists of file names and contents."""
    records = [found for found in read_paths(folders, Limits(), folders[0] / "no home") if isinstance(found, Record)]
    random.shuffle(records)
    by_format = {}
    for record in records:
        held = by_format.setdefault(record.format, [])
        if len(held) < most_of_a_format:
            held += [piece for piece in _pieces(record, random) if len(piece[1]) < _LARGEST or len(held) < 3]
    return by_format
