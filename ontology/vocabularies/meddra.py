"""MedDRA's ASCII distribution: preferred terms, named by their lowest level terms, under the three levels above."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ontology.vocabularies.delimited import read_records
from ontology.vocabularies.files import cut_short, require_member, require_release
from ontology.vocabularies.terms import names, prefixed
from schemas.concepts import Term

EXPECTED = "the English MedDRA release, or its MedAscii folder"
FIELDS = {"soc": 10, "hlgt": 9, "hlt": 9, "pt": 11, "llt": 11, "soc_hlgt": 2, "hlgt_hlt": 2, "hlt_pt": 2}
LLT_CURRENCY = 9


def read(path: Path) -> Iterator[Term]:
    require_release(path, rf"({'|'.join(FIELDS)})\.asc", EXPECTED)
    labels = {level: {code: name for code, name, *_ in _records(path, level)} for level in ("soc", "hlgt", "hlt", "pt")}
    parents: defaultdict[str, list[str]] = defaultdict(list)
    for upper, lower in (("soc", "hlgt"), ("hlgt", "hlt"), ("hlt", "pt")):
        for parent, child, _ in _records(path, f"{upper}_{lower}"):
            if parent not in labels[upper] or child not in labels[lower]:
                raise cut_short(path, f"{upper}_{lower}.asc links {parent} and {child}, which are not both listed")
            parents[child].append(parent)
        if orphans := labels[lower].keys() - parents.keys():
            raise cut_short(path, f"{upper}_{lower}.asc gives {min(orphans)} no parent")

    current: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for record in _records(path, "llt"):
        code, name, preferred = record[:3]
        if record[LLT_CURRENCY] == "N" and code != preferred:
            yield Term(f"MEDDRA:{code}", "adverse_event", name, retired=True, replaced_by=f"MEDDRA:{preferred}")
        else:
            current[preferred][code] = name
    # Every preferred term is also a lowest level term, under the same code.
    if unlisted := [code for code in labels["pt"] if code not in current[code]]:
        raise cut_short(path, f"llt.asc lacks the preferred term {unlisted[0]}")

    for level in labels.values():
        for code, label in level.items():
            yield Term(
                f"MEDDRA:{code}",
                "adverse_event",
                label,
                names(current[code].values(), label),
                prefixed("MEDDRA", parents[code]),
                cross_references=prefixed("MEDDRA", current[code].keys() - {code}),
            )


def _records(path: Path, table: str) -> Iterator[list[str]]:
    file = require_member(path, rf"{table}\.asc", EXPECTED)
    # The English release is "extended ASCII", not UTF-8.
    return read_records(file, EXPECTED, FIELDS[table], terminator="$", encoding="cp1252")
