"""What the server says of itself: its CapabilityStatement, and the definitions that are its own."""

from importlib.metadata import version

from api.fhir.parameters import OWN_PARAMETERS, PARAMETERS, Parameter
from api.fhir.responses import FHIR_JSON
from fhir_export.codes import CODINGS, OWN_CODES
from fhir_export.elements import Json, element
from fhir_export.entries import RESOURCE_TYPES
from fhir_export.source import PUBLISHER

DEFINITION_PARAMETERS = {"_id": ("id", "token"), "url": ("url", "uri")}  # each with its element and type
_DATE = "2027-01-02"  # when the capabilities last changed
_EVIDENCE_OPERATION = "urn:medkg:OperationDefinition:evidence"
_EXPORT_OPERATION = "http://hl7.org/fhir/uv/bulkdata/OperationDefinition/export"
_INTERACTIONS = [{"code": "read"}, {"code": "search-type"}]


def _definition(resource_type: str, name: str, url: str, **members: object) -> Json:
    computable = name.title().replace("-", "")
    return element(
        resourceType=resource_type, id=name, url=url, name=computable, status="active", publisher=PUBLISHER, **members
    )


def _search_parameter(parameter: Parameter) -> Json:
    modifiers = ["type" if each in parameter.targets else each for each in parameter.modifiers]
    return _definition(
        "SearchParameter",
        parameter.code,
        parameter.definition,
        description=parameter.description,
        code=parameter.code,
        base=parameter.bases,
        type=parameter.type,
        expression=parameter.expression,
        processingMode="other",
        target=parameter.targets,
        multipleOr=True,
        multipleAnd=True,
        modifier=list(dict.fromkeys(modifiers)),
    )


DEFINITIONS: dict[str, list[Json]] = {
    "SearchParameter": [_search_parameter(parameter) for parameter in OWN_PARAMETERS],
    "CodeSystem": [
        _definition(
            "CodeSystem",
            "medkg",
            OWN_CODES,
            title="medkg's own codes",
            experimental=False,
            description="What medkg's resources must say, and HL7's code systems have no code for.",
            caseSensitive=True,
            content="complete",
            concept=[
                {"code": coding["code"], "display": coding["display"]}
                for coding in CODINGS.values()
                if coding["system"] == OWN_CODES
            ],
        )
    ],
    "OperationDefinition": [
        _definition(
            "OperationDefinition",
            "evidence",
            _EVIDENCE_OPERATION,
            kind="operation",
            description="A study, its Evidence from every document, their Provenance, and all that these refer to.",
            affectsState=False,
            code="evidence",
            resource=["ResearchStudy"],
            system=False,
            type=False,
            instance=True,
            parameter=[{"name": "return", "use": "out", "min": 1, "max": "1", "type": "Bundle"}],
        )
    ],
}


def capability_statement(base: str) -> Json:
    searchable = [{"name": name, "type": kind} for name, (_, kind) in DEFINITION_PARAMETERS.items()]
    definitions = [{"type": kind, "interaction": _INTERACTIONS, "searchParam": searchable} for kind in DEFINITIONS]
    security = "Where authentication is set up, send an API key or OAuth2 token with the scope fhir:read as a Bearer."
    return {
        "resourceType": "CapabilityStatement",
        "status": "active",
        "date": _DATE,
        "publisher": PUBLISHER,
        "kind": "instance",
        "software": {"name": "medkg", "version": version("medkg")},
        "implementation": {"description": "Evidence from trial registries, papers and drug labels", "url": base},
        "fhirVersion": "5.0.0",
        "format": [FHIR_JSON, "json"],
        "rest": [
            {
                "mode": "server",
                "security": {"description": security},
                "resource": [*map(_capability, RESOURCE_TYPES), *definitions],
                "operation": [{"name": "export", "definition": _EXPORT_OPERATION}],
            }
        ],
    }


def _capability(resource_type: str) -> Json:
    own = [parameter for (base, _), parameter in PARAMETERS.items() if base == resource_type]
    referring = [f"{base}:{code}" for (base, code), each in PARAMETERS.items() if resource_type in each.targets]
    return element(
        type=resource_type,
        interaction=_INTERACTIONS,
        versioning="no-version",
        conditionalRead="not-match",
        searchInclude=[f"{resource_type}:{parameter.code}" for parameter in own if parameter.targets],
        searchRevInclude=referring,
        searchParam=[
            element(name=each.code, definition=each.definition, type=each.type, documentation=each.description)
            for each in own
        ],
        operation=[{"name": "evidence", "definition": _EVIDENCE_OPERATION}] * (resource_type == "ResearchStudy"),
    )
