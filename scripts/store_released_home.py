"""Makes the home that every later version must open whole: python scripts/store_released_home.py COMMIT VERSION

That commit's own code stores its examples. The default catalog is first cut down to the concepts that they mention,
which keeps the archive small. Run it once for each release, and never again for an archive that is committed.
"""

import io
import json
import os
import re
import subprocess
import sys
import tarfile
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

ARCHIVES = Path(__file__).resolve().parents[1] / "tests" / "released"
_INTERNAL = ("stored_", "live_", "current_", "winning_", "held_")
_QUERIES = ("examplamide heart failure hazard ratio", "pretendol dose", "hyperkalaemia")
_INPUTS = {
    "more/first.jsonl": '{"_id": "memo", "text": "Take 5 mg of examplamide daily."}\n',
    "more/second.jsonl": '{"_id": "memo", "text": "Take 10 mg of examplamide daily."}\n',
    "more/cut.json": '{"protocolSection": {"identificationModule": {"nctId": "NCT999',
    "lexicon.csv": "code,family,label,synonyms\nLOCAL:1,drug,Examplamide,EX-101\n",
}


def med(home: str, *arguments: str, code: int = 0) -> Any:
    from cli.main import main

    with redirect_stdout(out := io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)):
        assert main(["--home", str(Path.cwd() / home), *arguments]) == code, arguments
    return json.loads(out.buffer.getvalue()) if "json" in arguments[-1].strip("-").split() else None


def rows(home: str, query: str) -> Any:
    return med(home, "sql", query, "--format", "json")


def cut_catalog() -> None:
    from ontology.default import DEFAULT_TABLE, default_concepts, write_table

    med("trial", "run", "--skip", "embed", "--skip", "publish", "examples")
    used = "SELECT ancestor_id FROM concept_ancestors WHERE concept_id IN (SELECT concept_id FROM mentions)"
    kept = {row["ancestor_id"] for row in rows("trial", used)}
    write_table([concept for concept in default_concepts() if concept.concept_id in kept], DEFAULT_TABLE)


def fill_home() -> None:
    for name, content in _INPUTS.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)
    # Inputs keep their relative names, so that no path of this machine is stored.
    with mock.patch.object(Path, "resolve", lambda path: path):
        med("home", "catalog", "load", "table", "lexicon.csv")
        med("home", "run", "examples", "more/first.jsonl")
        med("home", "catalog", "update")
        os.utime("more/second.jsonl")
        med("home", "run", "more", code=1)
    names = [row["name"] for row in rows("home", "SHOW TABLES") if not row["name"].startswith(_INTERNAL)]
    expected = {
        "views": {name: rows("home", f"SELECT * FROM {name}") for name in names},
        "first_hits": {query: med("home", "search", query, "--json")["hits"][0]["doc_id"] for query in _QUERIES},
    }
    Path("expected.json").write_text(json.dumps(expected))
    for log in Path("home").glob("lakehouse/*/_delta_log/*.json"):
        log.write_text(re.sub(r'"location":"[^"]*"', '"location":""', log.read_text()))


def _ownerless(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uname="", gname="", deep=False)


def store(commit: str, version: str) -> None:
    with TemporaryDirectory() as folder:
        source = subprocess.run(["git", "archive", commit], check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(source)) as tree:
            tree.extractall(folder, filter="data")
        for step in (cut_catalog, fill_home):
            command = [sys.executable, str(Path(__file__).resolve()), step.__name__]
            subprocess.run(command, check=True, cwd=folder, env=os.environ | {"PYTHONPATH": folder})
        ARCHIVES.mkdir(exist_ok=True)
        with tarfile.open(ARCHIVES / f"home-{version}.tar.xz", "w:xz") as archive:
            for name in ("expected.json", "home"):
                archive.add(Path(folder, name), name, filter=_ownerless)


if __name__ == "__main__":
    store(*sys.argv[1:]) if len(sys.argv) == 3 else globals()[sys.argv[1]]()
