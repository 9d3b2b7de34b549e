"""Checks of FHIR resources, from HL7's own files and apart from the code that writes them."""

import gzip
import json
from base64 import b64decode
from decimal import Decimal
from functools import cache
from hashlib import sha1

import jsonschema_rs
import msgspec
from fhir.resources import get_fhir_model_class

from api.fhir.definitions import DEFINITIONS
from ontology.units import is_ucum

EXTENSIONS = "http://hl7.org/fhir/StructureDefinition/"
DEFINITION_KINDS = ("Reference", "Canonical", "CodeableConcept", "Id", "ByTypeAndValue", "ByCombination")
decode = msgspec.json.Decoder(float_hook=Decimal).decode


def read_export(folder):
    """Resources by `Type/id`. Decimals keep their digits."""
    found = {}
    for file in sorted(folder.glob("*.ndjson")):
        for line in file.read_bytes().splitlines():
            resource = decode(line)
            assert resource["resourceType"] == file.stem
            assert found.setdefault(f"{file.stem}/{resource['id']}", resource) is resource, "an id is used twice"
    return found


def objects(value, name=""):
    """Every object within, with the name of its element."""
    if isinstance(value, list):
        for item in value:
            yield from objects(item, name)
    elif isinstance(value, dict):
        yield name, value
        for member, inner in value.items():
            if isinstance(inner, list | dict):
                yield from objects(inner, member)


def references(resource):
    return {found["reference"] for _, found in objects(resource) if isinstance(found.get("reference"), str)}


def quotes(resource):
    """Each quote's DocumentReference, offset, length and words."""
    for _, found in objects(resource):
        given = {extension["url"].removeprefix(EXTENSIONS): extension for extension in found.get("extension", ())}
        if "derivation-reference" in given:
            place = {part["url"]: part for part in given["derivation-reference"]["extension"]}
            offset, length = (place[name]["valueInteger"] for name in ("offset", "length"))
            yield (
                place["reference"]["valueReference"]["reference"],
                offset,
                length,
                given["originalText"]["valueString"],
            )


def text_of(document_reference):
    attachment = document_reference["content"][0]["attachment"]
    data = b64decode(attachment.get("data", ""))
    assert (int(attachment["size"]), b64decode(attachment["hash"])) == (len(data), sha1(data).digest())
    return data.decode()


def assert_closed(resources):
    """Every reference resolves, and every quote is where it says."""
    texts = {at: text_of(resource) for at, resource in resources.items() if at.startswith("DocumentReference/")}
    for at, resource in resources.items():
        assert not [each for each in references(resource) if each not in resources], at
        for document, offset, length, words in quotes(resource):
            assert texts[document][offset : offset + length] == words, at


@cache
def _schema(folder, resource_type):
    published = gzip.decompress((folder / "fhir.schema.json.gz").read_bytes())
    # Its pattern for decimals has a stray brace, which other regex engines take for a letter.
    schema = json.loads(published.replace(b"{1,9}})", b"{1,9}[}])"))
    return jsonschema_rs.Draft6Validator(
        {"definitions": schema["definitions"], "$ref": f"#/definitions/{resource_type}"}
    )


@cache
def _displays(folder):
    def flat(concepts):
        for concept in concepts:
            yield concept["code"], concept.get("display")
            yield from flat(concept.get("concept", ()))

    systems = [json.loads(file.read_bytes()) for file in (folder / "terminology").iterdir()]
    return {system["url"]: dict(flat(system["concept"])) for system in systems + DEFINITIONS["CodeSystem"]}


def faults(resource, folder):
    """What the schema and the models both let through: codes, and the invariants of the types that we use."""
    displays = _displays(folder)

    def codes(name):
        return displays[f"http://hl7.org/fhir/{name}"]

    statuses = {"current"} if resource["resourceType"] == "DocumentReference" else codes("publication-status")
    if resource.get("status", "active") not in statuses:
        yield "status"
    for name, found in objects(resource):
        if not found or any(
            value in (None, "", []) or (isinstance(value, str) and value != value.strip()) for value in found.values()
        ):
            yield f"ele-1 in {name}"
        if (known := displays.get(found.get("system"))) and known.get(found["code"], "") != found.get("display"):
            yield f"code {found['code']}"
        if found.get("system") == "http://unitsofmeasure.org" and not is_ucum(found["code"]):
            yield f"UCUM {found['code']}"
        if "value" in found and "code" in found and name != "modelCharacteristic" and "system" not in found:
            yield "qty-3"
        if found.get("comparator", "<") not in codes("quantity-comparator") or (
            name in ("low", "high") and "comparator" in found
        ):
            yield "comparator"
        if "low" in found and "high" in found and found["low"]["value"] > found["high"]["value"]:
            yield "rng-2"
        if sum(f"definition{kind}" in found for kind in DEFINITION_KINDS) > 1:
            yield "evv-1"
        if name == "definitionByCombination" and found["code"] not in codes("characteristic-combination"):
            yield "combination"
        if name == "relatedArtifact" and found["type"] not in codes("related-artifact-type"):
            yield "related artifact"
        if name == "entity" and found["role"] not in codes("provenance-entity-role"):
            yield "entity role"
        if "level" in found and not 0 < found["level"] < 1:
            yield "level"


def assert_valid(resource, folder):
    _schema(folder, resource["resourceType"]).validate(resource)
    get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    assert not list(faults(resource, folder)), resource.get("id")
