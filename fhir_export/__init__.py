"""FHIR R5 resources from rows."""
