from fhir_export.entries import TABLE, Entry
from fhir_export.indexing import document_entries
from jobs.publish.derived import DerivedTable

_INDEXED = ("id", "type", "study_id", "last_updated", "identifiers", "drugs", "conditions")

TABLES = [DerivedTable(TABLE, 1, Entry, _INDEXED, document_entries)]
