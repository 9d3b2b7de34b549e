"""Runs the HAPI validator on a sample of a home's FHIR resources and of the API's replies. It needs Java and Maven.

    python -m scripts.validate_fhir --home DIR [--warnings]

The sample has every element, and every code of HL7's or ours, that any resource has. Only Maven uses the network.
"""

import re
import subprocess
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import structlog
from litestar.testing import TestClient

from api.app import create_app
from api.fhir.definitions import DEFINITIONS
from fhir_export.codes import CODINGS
from fhir_export.elements import UCUM, encode
from fhir_export.entries import RESOURCE_TYPES
from fhir_export.resources import ndjson
from retrieval.access import Access, owner_access
from retrieval.opening import open_snapshot
from retrieval.snapshot import Snapshot
from schemas.home import Home, find_home

HAPI = Path(__file__).parent / "hapi"
REQUESTS = (
    "metadata",
    *DEFINITIONS,
    "Evidence?_count=2&_include=*&_revinclude=Provenance:target&unknown=1",
    "Evidence?_count=1&_elements=title",
    "Evidence?_summary=count",
    "Evidence/none",
    "Evidence?date=never",
    "$export",
)
# A validator that passes this one has checked nothing.
CONTROL = b'{"resourceType": "Evidence", "status": "banana", "variableDefinition": [{"variableRole": {"text": "x"}}]}'
_CHECKED_SYSTEMS = {UCUM, *(coding["system"] for coding in CODINGS.values())}
_CLOSED = ("status", "comparator", "exclude", "role", "type")


def features(value: Any, path: str) -> Iterator[str]:
    """Each element by its path, with its value where the validator knows which are allowed."""
    if isinstance(value, list):
        for item in value:
            yield from features(item, path)
    elif isinstance(value, dict):
        if "system" in value:
            yield f"{value['system']} {value.get('code') if value['system'] in _CHECKED_SYSTEMS else ''}"
        for name, member in value.items():
            yield from features(member, f"{path}.{name}")
    elif isinstance(value, float):
        yield f"{path} {'with an exponent' if 'e' in repr(value) else ''}"
    else:
        yield f"{path} {value if path.endswith(_CLOSED) else ''}"


def sample(snapshot: Snapshot, access: Access, seen: set[str]) -> Iterator[bytes]:
    """The smallest resource that has each feature not yet seen."""
    for resource_type in RESOURCE_TYPES:
        for line in sorted(ndjson(snapshot, access, resource_type), key=len):
            if new := set(features(msgspec.json.decode(line), resource_type)) - seen:
                seen |= new
                yield line.strip()


def replies(home: Home) -> list[bytes]:
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())  # the service's log is not the report
    with TestClient(create_app(Home(home.folder)), base_url="http://127.0.0.1") as client:
        found = [client.get(f"/fhir/{request}").content for request in REQUESTS]
        studies = client.get("/fhir/ResearchStudy?_count=20").json().get("entry", [])
        bundles = sorted((client.get(f"{study['fullUrl']}/$evidence").content for study in studies), key=len)
        return found + [bundle for bundle in bundles if b'"statistic"' in bundle][:1]


def validate(resources: list[bytes]) -> list[list[str]]:
    """A resource's number, a severity, a place and a message, for each finding."""
    with TemporaryDirectory() as folder:
        codes, given, report, jars = (Path(folder, name) for name in ("codes.json", "in.ndjson", "report.tsv", "jars"))
        codes.write_bytes(encode(DEFINITIONS["CodeSystem"][0]))
        given.write_bytes(b"\n".join(resources))
        maven = ["mvn", "-B", "-q", "-f", str(HAPI / "pom.xml"), "dependency:build-classpath"]
        subprocess.run([*maven, f"-Dmdep.outputFile={jars}"], check=True)
        java = [
            "java",
            "-Xms2g",
            "-Xmx3g",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dslf4j.internal.verbosity=ERROR",
        ]
        subprocess.run([*java, "-cp", jars.read_text(), HAPI / "Validate.java", codes, given, report], check=True)
        return [line.split("\t", 3) for line in report.read_text(encoding="utf-8").split("\n") if line]


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--home", required=True)
    parser.add_argument("--warnings", action="store_true", help="list the kinds of warning too")
    options = parser.parse_args()
    home, seen = find_home(options.home), set[str]()
    chosen = list(sample(open_snapshot(home), owner_access(home.settings.licences.held), seen))
    resources = [CONTROL, *chosen, *replies(home)]
    findings = validate(resources)
    errors = [finding for finding in findings if finding[1] in ("ERROR", "FATAL")]
    if not any(number == "0" for number, *_ in errors):
        sys.exit("the validator passed a resource whose status is 'banana', so it is not checking codes")
    errors = [finding for finding in errors if finding[0] != "0"]
    for number, _, place, message in errors:
        print(f"{resources[int(number)][:90].decode(errors='ignore')}…\n  {place}: {message}")
    kinds = Counter(
        re.sub(r" \(.*| for '.*| like \{.*", "", message) for _, level, _, message in findings if level == "WARNING"
    )
    for message, count in kinds.most_common() if options.warnings else ():
        print(f"{count:5} {message}")
    print(
        f"{len(chosen)} resources with {len(seen)} features, and {len(resources) - len(chosen) - 1} replies: "
        f"{len(errors)} errors, {kinds.total()} warnings"
    )
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
